import { nearest, quoted } from '../common/suggest';
import { simpleName, type FlowGraph, type ProcessorNode, type ServiceNode } from '../flow/graph';
import { withParameterValues } from '../flow/parameters';
import type { FlowProblem } from '../flow/problems';
import type { Catalog } from './catalog';
import { historyOf } from './property-history';
import { dynamicPropertiesOf } from './traits';
import type { ExtensionType, PropertyType } from './types';

type Node = ProcessorNode | ServiceNode;

/** Unknown names, missing values, values that are not allowed, and services of the wrong kind. */
export function propertyProblems(node: Node, graph: FlowGraph, catalog: Catalog): FlowProblem[] {
  const type = catalog.typeOf(node);
  if (!type) return [];
  const problems = activeProperties(node, graph, type).flatMap((property) => {
    const value = valueOf(node, graph, property);
    const explanation = valueProblem(property, value, graph, catalog);
    if (explanation === undefined) return [];
    const isShown = value !== undefined && !property.sensitive && !property.service;
    return [{ component: node.name, subject: property.name, ...(isShown && { input: value }), explanation }];
  });
  return [...nameProblems(node, type), ...problems];
}

/** The properties whose dependencies are met. */
export function activeProperties(node: Node, graph: FlowGraph, type: ExtensionType): PropertyType[] {
  const applies = (property: PropertyType): boolean =>
    (property.dependsOn ?? []).every(({ name, values }) => {
      const other = type.properties.find((each) => each.name === name);
      const value = other && applies(other) ? valueOf(node, graph, other) : undefined;
      return value !== undefined && (!values?.length || values.includes(value));
    });
  return type.properties.filter(applies);
}

function valueOf(node: Node, graph: FlowGraph, property: PropertyType): string | undefined {
  const text = node.properties[property.name] ?? property.default;
  return text === undefined ? undefined : withParameterValues(text, graph, node.groupId);
}

function valueProblem(
  property: PropertyType,
  value: string | undefined,
  graph: FlowGraph,
  catalog: Catalog,
): string | undefined {
  if (value === undefined)
    return property.required ? `${property.displayName ?? property.name} is required` : undefined;
  if (property.service) {
    const service = graph.services.find(({ id }) => id === value);
    const wanted = simpleName(property.service);
    if (!service) return `must be a controller service (${wanted}) of this flow`;
    if (service.disabled) return `the service "${service.name}" is disabled`;
    const fits = catalog.service(service)?.provides.includes(property.service) ?? true;
    return fits ? undefined : `the service "${service.name}" is no ${wanted}`;
  }
  return !property.allowed || property.allowed.includes(value)
    ? undefined
    : `must be one of ${quoted(property.allowed)}`;
}

/** Names that the engine would refuse, ignore, or take for dynamic properties although they look like its own. */
export function nameProblems(node: Pick<Node, 'name' | 'properties'>, type: ExtensionType): FlowProblem[] {
  const unknown = dynamicPropertiesOf(node.properties, type);
  if (unknown.length === 0) return [];
  const spellings = new Map(
    type.properties.flatMap(
      ({ name, displayName = name }) =>
        [
          [displayName, name],
          [name, name],
        ] as const,
    ),
  );
  return unknown.flatMap((subject) => {
    if (historyOf(type.type, subject)?.converted) {
      const explanation =
        'is a former property, of which only real NiFi can make its present settings when it imports a flow';
      return [{ component: node.name, subject, explanation }];
    }
    const meant = spellings.get(nearest(subject, [...spellings.keys()]) ?? '');
    // `mime.type` and `destination` are attributes' names, however near they are to `mime-type` and `Destination`.
    if (type.dynamicProperties && (meant === undefined || /^[a-z][\w.]*$/.test(subject))) return [];
    const verdict = type.dynamicProperties ? 'would be taken for a dynamic property' : 'is not a supported property';
    return [
      {
        component: node.name,
        subject,
        explanation: `${verdict}.${meant === undefined ? '' : ` Did you mean "${meant}"?`}`,
      },
    ];
  });
}
