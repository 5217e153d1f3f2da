import type { Catalog } from '../catalog/catalog';
import { enabledExtensions, parameterProblems } from '../catalog/validate';
import { propertyProblems } from '../catalog/validate-properties';
import { adviceFirst } from '../common/advice';
import { isWithheld, parameterUses } from '../flow/edit/usage';
import type { FlowGraph, ParameterNode, ProcessorNode, ServiceNode } from '../flow/graph';
import { parametersOf } from '../flow/parameters';
import type { FlowProblem } from '../flow/problems';
import { gapProblems } from './read/gaps';

/** Something that an export left out, and that the property `subject` needs. */
export interface MissingValue {
  readonly kind: 'property' | 'service' | 'parameter';
  readonly name: string;
  readonly subject: string;
  readonly isSecret: boolean;
}

/** The parameters, sensitive values and parent's services that an export left out, of components that will run. */
export function missingValues(graph: FlowGraph, catalog: Catalog): FlowProblem[] {
  const missing = enabledExtensions(graph).flatMap((node) =>
    missingValuesOf(node, graph, catalog).map((each) => ({
      component: node.name,
      subject: each.subject,
      explanation: explain(each),
    })),
  );
  return [...gapProblems(graph), ...parameterProblems(graph), ...missing];
}

function explain({ kind, name, isSecret }: MissingValue): string {
  if (kind === 'property') return `is sensitive, and the export left it out. ${adviceFirst('giveProperty')}.`;
  if (kind === 'service') return `uses the service "${name}" of a parent group. ${adviceFirst('giveService')}.`;
  return `the ${isSecret ? 'sensitive ' : ''}parameter "${name}" has no value. ${adviceFirst(isSecret ? 'giveSecret' : 'giveParameter', name)}.`;
}

export function missingValuesOf(node: ProcessorNode | ServiceNode, graph: FlowGraph, catalog: Catalog): MissingValue[] {
  const external = graph.origin?.externalServices ?? {};
  const declared = new Map(catalog.typeOf(node)?.properties.map((property) => [property.name, property]));
  // The catalog knows when a property does not count, because of another's value.
  const invalid = new Set(propertyProblems(node, graph, catalog).map(({ subject }) => subject));
  const properties = [...new Set([...Object.keys(node.properties), ...declared.keys()])].flatMap(
    (subject): MissingValue | [] => {
      const value = node.properties[subject] ?? undefined;
      const property = declared.get(subject);
      if (isWithheld(value) || (value === undefined && property?.sensitive && invalid.has(subject)))
        return { kind: 'property', name: subject, subject, isSecret: true };
      const needsService = property
        ? property.service && invalid.has(subject)
        : node.serviceProperties?.includes(subject);
      if (!needsService || !value || graph.services.some(({ id }) => id === value) || value.includes('#{')) return [];
      return {
        kind: 'service',
        name: Object.hasOwn(external, value) ? external[value]! : value,
        subject,
        isSecret: false,
      };
    },
  );
  const parameters = parameterUses(node).flatMap(({ name, subject }): MissingValue | [] => {
    const parameter = parametersOf(graph, node.groupId).get(name);
    if (!parameter || parameter.value !== undefined) return [];
    const isOptional =
      isUnset(parameter, node.properties[subject]) &&
      !(declared.get(subject)?.required && declared.get(subject)?.default === undefined);
    return isOptional ? [] : { kind: 'parameter', name, subject, isSecret: parameter.sensitive };
  });
  return [...properties, ...parameters];
}

/** NiFi lets a parameter have no value on purpose. A property that is only a reference to it then counts as not set. */
export function isUnset({ name, value, sensitive, provided }: ParameterNode, text: string | null | undefined): boolean {
  return value === undefined && !sensitive && !provided && (text === `#{${name}}` || text === `#{'${name}'}`);
}
