import { quoted } from '../../common/suggest';
import { parameterUses, serviceReferences, servicesUsedBy } from '../../flow/edit/usage';
import { extensionsOf } from '../../flow/extensions';
import type { FlowGraph, ParameterNode } from '../../flow/graph';
import { parametersOf } from '../../flow/parameters';
import type { FlowProblem } from '../../flow/problems';

/** Each parameter in use, once for each component that uses it. */
export function usedParameters(graph: FlowGraph): ParameterNode[] {
  return extensionsOf(graph).flatMap((node) =>
    parameterUses(node).flatMap(({ name }) => parametersOf(graph, node.groupId).get(name) ?? []),
  );
}

/** What affects the flow's behaviour, and has no words in the DSL. */
export function unsayable(graph: FlowGraph): FlowProblem[] {
  const problems = new Map<string, FlowProblem>();
  const add = (component: string, explanation: string): unknown =>
    problems.set(component + explanation, { component, explanation });
  const root = graph.groups[0]!;
  if (graph.origin?.dialect === 'minifi-cpp') add(root.name, 'is written in the names of MiNiFi C++');
  if (graph.components.length === 0) add(root.name, 'is empty');
  if (root.settings) add(root.name, `is the outermost group, and has ${quoted(Object.keys(root.settings))}`);
  for (const { name, settings } of graph.remoteGroups) if (settings?.proxyPassword) add(name, 'has a proxy password');
  for (const node of [...graph.components, ...graph.services]) {
    if (node.kind.endsWith('-port') && 'disabled' in node) add(node.name, 'is a disabled port');
    if ('implementation' in node) add(node.name, 'is written in TypeScript');
    if (node.kind !== 'service') continue;
    if (node.annotationData) add(node.name, 'is a service with annotation data');
    if (serviceReferences(node).length > 0 && servicesUsedBy(graph, [node]).has(node.id))
      add(node.name, 'needs itself');
  }
  const values = new Map<string, string | undefined>();
  for (const { name, value } of usedParameters(graph)) {
    if (values.has(name) && values.get(name) !== value) add(`#{${name}}`, 'has different values in different groups');
    values.set(name, value);
  }
  return [...problems.values()];
}
