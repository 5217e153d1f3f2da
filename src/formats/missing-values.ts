import type { Catalog } from '../catalog/catalog';
import { enabledExtensions, parameterProblems } from '../catalog/validate';
import { propertyProblems } from '../catalog/validate-properties';
import { adviceFirst } from '../common/advice';
import { isWithheld, parameterUses } from '../flow/edit/usage';
import type { FlowGraph, ParameterNode, ProcessorNode, ServiceNode } from '../flow/graph';
import { parametersOf } from '../flow/parameters';
import type { FlowProblem } from '../flow/problems';
import { gapProblems } from './read/gaps';

/** The parameters, sensitive values and parent's services that an export left out, of components that will run. */
export function missingValues(graph: FlowGraph, catalog: Catalog): FlowProblem[] {
  const held = new Set(graph.services.map(({ id }) => id));
  const external = new Map(Object.entries(graph.origin?.externalServices ?? {}));

  const missingIn = (node: ProcessorNode | ServiceNode): FlowProblem[] => {
    const declared = new Map(catalog.typeOf(node)?.properties.map((property) => [property.name, property]));
    // The catalog knows when a property does not count, because of another's value.
    const invalid = new Set(propertyProblems(node, graph, catalog).map(({ subject }) => subject));
    const properties = [...new Set([...Object.keys(node.properties), ...declared.keys()])].flatMap((subject) => {
      const value = node.properties[subject] ?? undefined;
      const property = declared.get(subject);
      if (isWithheld(value) || (value === undefined && property?.sensitive && invalid.has(subject))) {
        return { subject, explanation: `is sensitive, and the export left it out. ${adviceFirst('giveProperty')}.` };
      }
      const needsService = property
        ? property.service && invalid.has(subject)
        : node.serviceProperties?.includes(subject);
      if (!needsService || !value || held.has(value) || value.includes('#{')) return [];
      const name = external.get(value) ?? value;
      return { subject, explanation: `uses the service "${name}" of a parent group. ${adviceFirst('giveService')}.` };
    });
    const parameters = parameterUses(node).flatMap(({ name, subject }) => {
      const parameter = parametersOf(graph, node.groupId).get(name);
      if (!parameter || parameter.value !== undefined) return [];
      const isOptional =
        isUnset(parameter, node.properties[subject]) &&
        !(declared.get(subject)?.required && declared.get(subject)?.default === undefined);
      const kind = parameter.sensitive ? 'sensitive parameter' : 'parameter';
      return isOptional
        ? []
        : {
            subject,
            explanation: `the ${kind} "${name}" has no value. ${adviceFirst(parameter.sensitive ? 'giveSecret' : 'giveParameter', name)}.`,
          };
    });
    return [...properties, ...parameters].map((problem) => ({ component: node.name, ...problem }));
  };
  return [...gapProblems(graph), ...parameterProblems(graph), ...enabledExtensions(graph).flatMap(missingIn)];
}

/** NiFi lets a parameter have no value on purpose. A property that is only a reference to it then counts as not set. */
export function isUnset({ name, value, sensitive, provided }: ParameterNode, text: string | null | undefined): boolean {
  return value === undefined && !sensitive && !provided && (text === `#{${name}}` || text === `#{'${name}'}`);
}
