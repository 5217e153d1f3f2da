import type { Catalog } from '../../catalog/catalog';
import { byId } from '../../common/collections';
import { defined } from '../../common/options';
import { mapExtensions } from '../../flow/extensions';
import type { FlowGraph, ParameterContextNode, ParameterNode } from '../../flow/graph';

/** The start of an expression and its subject, quoted or not. Each pair of `$` before it is one literal `$`. */
const SUBJECT = /(?<!\$)(\$+)\{\s*(?:'([^'{}]*)'|"([^"{}]*)"|([^\s'"${}():,]+))(?=\s*[:}])/g;

interface Variable {
  /** The variable's parameter, whose name differs from that of a like-named variable in another group. */
  readonly parameter: string;
  readonly value: string;
}

/**
 * NiFi 2 has no variables, so each one in use becomes a parameter. An attribute of the same name used to win over a
 * variable, and still does: `${host}` becomes `${host:replaceNull(#{variable.host})}`.
 */
export function upgradeVariables(graph: FlowGraph, catalog: Catalog): FlowGraph {
  if (graph.groups.every(({ variables }) => !variables)) return graph;
  const groups = byId(graph.groups);
  const names = new Set<string>();
  const variables = new Map(
    graph.groups.map(({ id, variables = {} }) => [
      id,
      new Map(
        Object.entries(variables).map(([name, value]): [string, Variable] => {
          const plain = `variable.${name.replace(/[^\w.-]/g, '_')}`;
          const parameter = names.has(plain) ? `${plain}.${names.size}` : plain;
          names.add(parameter);
          return [name, { parameter, value }];
        }),
      ),
    ]),
  );
  const find = (name: string, groupId: string | undefined): Variable | undefined =>
    groupId === undefined
      ? undefined
      : (variables.get(groupId)!.get(name) ?? find(name, groups.get(groupId)!.parentId));

  const used = new Map<string, Map<string, ParameterNode>>();
  const rewrite = (text: string, groupId: string): string =>
    text.replace(SUBJECT, (start, dollars: string, single?: string, double?: string, bare?: string) => {
      const variable = dollars.length % 2 === 1 ? find((single ?? double ?? bare)!, groupId) : undefined;
      if (!variable) return start;
      const { parameter: name, value } = variable;
      used.set(
        groupId,
        (used.get(groupId) ?? new Map<string, ParameterNode>()).set(name, { name, value, sensitive: false }),
      );
      return `${start}:replaceNull(#{${name}})`;
    });
  const rewritten = mapExtensions(graph, (node) => {
    const literal = catalog.typeOf(node)?.properties.filter(({ expressions, sensitive }) => !expressions || sensitive);
    const untouched = new Set([...(literal ?? []).map(({ name }) => name), ...(node.sensitiveProperties ?? [])]);
    const entries = Object.entries(node.properties).map(
      ([name, value]) => [name, value === null || untouched.has(name) ? value : rewrite(value, node.groupId)] as const,
    );
    const annotationData = node.annotationData && rewrite(node.annotationData, node.groupId);
    return defined({ ...node, properties: Object.fromEntries(entries), annotationData });
  });

  const added: ParameterContextNode[] = [];
  const upgraded = graph.groups.map((group) => {
    const parameters = [...(used.get(group.id)?.values() ?? [])];
    if (parameters.length === 0) return defined({ ...group, variables: undefined });
    const name = `Variables ${added.length + 1} (${group.name})`;
    added.push({ name, inherits: group.parameterContext === undefined ? [] : [group.parameterContext], parameters });
    return defined({ ...group, variables: undefined, parameterContext: name });
  });
  return { ...rewritten, groups: upgraded, parameterContexts: [...graph.parameterContexts, ...added] };
}
