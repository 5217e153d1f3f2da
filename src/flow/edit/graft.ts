import { TestkitError } from '../../common/errors';
import { checkObject, defined } from '../../common/options';
import { processorFlow } from '../components';
import type { AnyFlow } from '../flow';
import { isProcessor, type FlowGraph, type ProcessorNode, type ServiceNode } from '../graph';
import { Secret, type FlowService, type PropertyValue } from '../parts';
import { selectorOf } from './find';
import { IdMaker } from './ids';
import { extensionsOf, mapExtensions } from '../extensions';
import { withParameters } from './with-parameters';

/** Edits that bring something written in the DSL into a graph. */

interface Graft {
  /** The graph, with the services that the processor needs. */
  readonly graph: FlowGraph;
  readonly processor: ProcessorNode;
}

function graft(graph: FlowGraph, donor: FlowGraph, groupId: string): Graft {
  if (donor.services.length === 0) return { graph, processor: { ...donor.components.find(isProcessor)!, groupId } };
  const ids = new IdMaker(graph);
  const newIds = new Map(donor.services.map(({ id, name }) => [id, ids.claim([], name)]));
  const moved = mapExtensions(donor, (node) => {
    const links = (node.serviceProperties ?? []).map((name) => [name, newIds.get(node.properties[name]!)!] as const);
    return {
      ...node,
      id: newIds.get(node.id) ?? node.id,
      groupId,
      properties: { ...node.properties, ...Object.fromEntries(links) },
    };
  });
  return {
    graph: { ...graph, services: [...graph.services, ...moved.services] },
    processor: moved.components.find(isProcessor)!,
  };
}

/** The DSL turns property values into text and services, given a processor to hang them on. */
function carrier(owner: string, properties: Readonly<Record<string, PropertyValue>>): FlowGraph {
  return processorFlow({ type: owner, properties }).toGraph();
}

/** Fields by the id of their node. */
export type Changes = Map<string, Partial<Omit<ProcessorNode, 'kind'>>>;

export function update(graph: FlowGraph, changes: Changes): FlowGraph {
  return mapExtensions(graph, (node) => (changes.has(node.id) ? defined({ ...node, ...changes.get(node.id) }) : node));
}

export function extensionSelector(graph: FlowGraph): (name: string) => (ProcessorNode | ServiceNode)[] {
  return selectorOf(graph, extensionsOf(graph), 'processor or service');
}

export function setProperties(
  original: FlowGraph,
  byName: Readonly<Record<string, Readonly<Record<string, PropertyValue>>>>,
): FlowGraph {
  const changes: Changes = new Map();
  let graph = original;
  let select = extensionSelector(graph);
  const set = (found: ProcessorNode | ServiceNode, values: Readonly<Record<string, PropertyValue>>): void => {
    const node = { ...found, ...changes.get(found.id) };
    const { graph: grown, processor: given } = graft(graph, carrier(node.name, values), node.groupId);
    const { services } = graph;
    // A property that is known to take a service also takes the name of one of the flow's.
    const named = (node.serviceProperties ?? []).flatMap((name) => {
      const [only, second] = services.filter((service) => service.name === given.properties[name]);
      return only && !second ? [[name, only.id] as const] : [];
    });
    const union = (key: 'serviceProperties' | 'sensitiveProperties'): string[] => [
      ...new Set([...(node[key] ?? []), ...(given[key] ?? [])]),
    ];
    changes.set(node.id, {
      properties: { ...node.properties, ...given.properties, ...Object.fromEntries(named) },
      editedProperties: [...(node.editedProperties ?? []), ...Object.keys(given.properties)],
      serviceProperties: union('serviceProperties'),
      sensitiveProperties: union('sensitiveProperties'),
    });
    if (grown !== graph) select = extensionSelector(grown);
    graph = grown;
  };
  for (const [owner, values] of Object.entries(byName)) {
    checkObject(`"${owner}" in "properties"`, 'properties', values);
    for (const found of select(owner)) set(found, values);
  }
  return update(graph, changes);
}

/** Adds a service under this id and name, in place of any that has the id. */
export function putService(
  graph: FlowGraph,
  place: Pick<ServiceNode, 'id' | 'name' | 'groupId'>,
  service: AnyFlow | FlowService,
): FlowGraph {
  if (typeof service !== 'object' || !('part' in service)) {
    throw new TestkitError(
      'BAD_ARGUMENT',
      `"${place.name}" is a controller service, so only a service can stand for it.`,
    );
  }
  const { id, name, groupId } = place;
  const { graph: grown, processor } = graft(graph, carrier(name, { service }), groupId);
  const others = grown.services.filter((node) => node.id !== id);
  return {
    ...grown,
    services: others.map((node) => (node.id === processor.properties.service ? { ...node, id, name } : node)),
  };
}

/** The new processor takes over the name and the connections, and nothing else. */
export function replaceProcessor(graph: FlowGraph, old: ProcessorNode, replacement: AnyFlow | FlowService): FlowGraph {
  const donor = typeof replacement === 'object' && 'chain' in replacement ? replacement.toGraph() : undefined;
  if (donor?.components.length !== 1 || !donor.components.every(isProcessor)) {
    throw new TestkitError(
      'BAD_ARGUMENT',
      `"${old.name}" is a processor, so only a single processor can stand for it.`,
    );
  }
  const { graph: grown, processor } = graft(graph, donor, old.groupId);
  const standIn: ProcessorNode = { ...processor, id: old.id, name: old.name, standIn: true };
  const parameters = donor.parameterContexts.flatMap((context) => context.parameters);
  return withParameters(
    { ...grown, components: grown.components.map((node) => (node.id === old.id ? standIn : node)) },
    Object.fromEntries(parameters.map(({ name, value = '', sensitive }) => [name, sensitive ? Secret(value) : value])),
  );
}
