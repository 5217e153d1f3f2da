import { byId } from '../../common/collections';
import { TestkitError } from '../../common/errors';
import { checkOptions, defined } from '../../common/options';
import { didYouMean, quoted } from '../../common/suggest';
import { listed } from '../../common/text';
import { CONNECTION_KINDS } from '../flow';
import type { ConnectionNode, ConnectionSettings, FlowGraph } from '../graph';
import { labelsOf } from '../labels';
import { selectorOf, type NamedNode, type Selector } from './find';

/** Edits of what a flow's author sets outside a component's properties. */

const ARROW = ' -> ';

/** Enables components and services. A group stands for every component in it, and in the groups within. */
export function enableNodes(graph: FlowGraph, wanted: readonly Selector[]): FlowGraph {
  const select = selectorOf<NamedNode>(graph, [...graph.components, ...graph.services, ...graph.groups], 'component');
  const ids = new Set(wanted.flatMap(select).map(({ id }) => id));
  for (const { id, parentId } of graph.groups) if (ids.has(parentId ?? '')) ids.add(id);
  const enabled = <Node extends object>(node: Node): Node => defined({ ...node, disabled: undefined });
  return {
    ...graph,
    components: graph.components.map((node) => (ids.has(node.id) || ids.has(node.groupId) ? enabled(node) : node)),
    services: graph.services.map((node) => (ids.has(node.id) ? enabled(node) : node)),
  };
}

/** Each key is a connection's name or id, or `Source -> Destination` for every connection between the two. */
export function setConnections(graph: FlowGraph, byName: Readonly<Record<string, ConnectionSettings>>): FlowGraph {
  const connections = byId(graph.connections);
  for (const [name, settings] of Object.entries(byName)) {
    checkOptions(`The connection "${name}"`, settings, CONNECTION_KINDS);
    for (const { id } of connectionsNamed(graph, name))
      connections.set(id, { ...connections.get(id)!, ...defined(settings) });
  }
  return { ...graph, connections: [...connections.values()] };
}

function connectionsNamed(graph: FlowGraph, wanted: string): ConnectionNode[] {
  const labels = labelsOf(graph);
  const endsOf = ({ sourceId, destinationId }: ConnectionNode): string =>
    labels.get(sourceId) + ARROW + labels.get(destinationId);
  const exact = graph.connections.filter((each) => [each.id, each.name, endsOf(each)].includes(wanted));
  const places = [...new Set(exact.map(endsOf))];
  if (places.length === 1) return exact;
  if (places.length > 1)
    throw new TestkitError('BAD_ARGUMENT', `"${wanted}" fits more than one connection. Use one of: ${quoted(places)}.`);

  const [source, destination] = wanted.split(ARROW);
  if (destination !== undefined) {
    const select = selectorOf(graph, graph.components, 'component');
    const [from, to] = [byId(select(source!)), byId(select(destination))];
    const between = graph.connections.filter((each) => from.has(each.sourceId) && to.has(each.destinationId));
    if (between.length > 0) return between;
  }
  const known = [...new Set(graph.connections.flatMap((each) => [endsOf(each), each.name || []].flat()))];
  const hint = didYouMean(wanted, known) || ` It has ${listed(known.map((each) => JSON.stringify(each))) || 'none'}.`;
  throw new TestkitError('BAD_ARGUMENT', `The flow has no connection "${wanted}".${hint}`);
}
