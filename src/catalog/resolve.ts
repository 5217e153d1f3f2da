import { groupBy } from '../common/collections';
import {
  isProcessor,
  leavesEngine,
  type ComponentNode,
  type Extension,
  type FlowGraph,
  type ProcessorNode,
  type ServiceNode,
} from '../flow/graph';
import type { Outlet } from '../flow/runtime';
import type { Catalog } from './catalog';
import { historyOf } from './property-history';
import { mainRelationship, predictRelationships } from './traits';
import type { ExtensionType } from './types';
import { unterminatedOf } from './wiring';

export interface ResolvedFlow {
  readonly graph: FlowGraph;
  /** By processor id. A processor of an unknown type has no entry. */
  readonly relationships: ReadonlyMap<string, readonly string[]>;
  /** By processor id: the relationships that `graph` auto-terminates although its file did not. */
  readonly unterminated: ReadonlyMap<string, readonly string[]>;
}

/**
 * Fills in what a flow leaves to the catalog: full type names, bundles, main relationships, auto-termination, and which
 * properties are services or secrets. It refuses nothing: what it cannot resolve stays as it is, for `findProblems`.
 * `actual` has the relationships of processors for which an engine knows better than the catalog.
 */
export function resolveFlow(
  graph: FlowGraph,
  catalog: Catalog,
  actual: ReadonlyMap<string, readonly string[]> = new Map(),
): ResolvedFlow {
  const relationships = new Map<string, readonly string[]>();
  const processors = new Map<string, ProcessorNode>();
  for (const processor of graph.components.filter(isProcessor)) {
    const type = catalog.processor(processor);
    if (type) relationships.set(processor.id, actual.get(processor.id) ?? predictRelationships(processor, type));
    const routes = relationships
      .get(processor.id)
      ?.filter((name) => Object.hasOwn(processor.properties, name) && !type!.relationships.includes(name));
    processors.set(processor.id, routes?.length ? { ...processor, routes } : processor);
  }

  const connections = graph.connections.map((connection) => {
    const source = processors.get(connection.sourceId);
    if (!source || connection.relationships.length > 0) return connection;
    const main = mainRelationship(source, relationships.get(source.id) ?? ['success']);
    return main === undefined ? connection : { ...connection, relationships: [main] };
  });

  const outgoing = groupBy(connections, ({ sourceId }) => sourceId);
  const unterminated = new Map<string, readonly string[]>();
  const components = graph.components.map((component): ComponentNode => {
    const type = isProcessor(component) && catalog.processor(component);
    if (!type) return component;
    const connected = new Set(outgoing.get(component.id)?.flatMap((connection) => connection.relationships));
    const autoTerminated = relationships.get(component.id)!.filter((name) => !connected.has(name));
    unterminated.set(component.id, unterminatedOf(component, type, autoTerminated));
    const period = type.defaultPeriod;
    const schedule = component.schedule ?? (period === undefined ? undefined : { strategy: 'timer', period });
    return {
      ...withType(processors.get(component.id)!, type),
      autoTerminated,
      input: type.input,
      ...(schedule && { schedule }),
    };
  });
  const services = graph.services.map((service) => {
    const type = catalog.service(service);
    return type ? withType(service, type) : service;
  });
  return { graph: { ...graph, components, connections, services }, relationships, unterminated };
}

/** The properties that refer to a service, or are sensitive: those that the flow marks, and those that the type does. */
export function markProperties(
  node: Extension,
  type: ExtensionType | undefined,
  flag: 'service' | 'sensitive',
): string[] {
  const declared = new Map(type?.properties.map((property) => [property.name, property]));
  const marked = Object.keys(node.properties).filter((name) => {
    const property = declared.get(name);
    return property ? property[flag] : flag === 'sensitive' && historyOf(node.type, name)?.sensitive;
  });
  return [...new Set([...(node[`${flag}Properties`] ?? []), ...marked])];
}

function withType<Node extends ProcessorNode | ServiceNode>(node: Node, type: ExtensionType): Node {
  return {
    ...node,
    type: type.type,
    bundle: type.bundle,
    serviceProperties: markProperties(node, type, 'service'),
    sensitiveProperties: markProperties(node, type, 'sensitive'),
  };
}

/** Every place where FlowFiles can leave a component and stay within the engine. */
export function outletsOf({ graph, relationships }: ResolvedFlow): Outlet[] {
  return graph.components.flatMap((component) => {
    const names = isProcessor(component)
      ? (relationships.get(component.id) ?? [])
      : leavesEngine(component)
        ? []
        : [''];
    return names.map((relationship) => ({ componentId: component.id, relationship }));
  });
}
