import { byId, groupBy } from '../common/collections';
import type { ConnectionNode, FlowGraph } from './graph';
import { labelsOf } from './labels';
import { outletKey, type Outlet } from './runtime';

export function outletsFeeding({ sourceId, relationships }: ConnectionNode): Outlet[] {
  return (relationships.length > 0 ? relationships : ['']).map((relationship) => ({
    componentId: sourceId,
    relationship,
  }));
}

/** The ids of the components at which these connections end, also where one begins there too. */
export function destinationsOf(connections: readonly ConnectionNode[]): Set<string> {
  return new Set(connections.map(({ destinationId }) => destinationId));
}

/** The ids of the components that these connections bring FlowFiles to. A connection to itself does not feed a component. */
export function fedComponents(connections: readonly ConnectionNode[]): Set<string> {
  return destinationsOf(connections.filter((each) => each.sourceId !== each.destinationId));
}

/** A flow's graph, indexed for reading snapshots. */
export class FlowIndex {
  readonly graph: FlowGraph;
  readonly components: ReadonlyMap<string, FlowGraph['components'][number]>;
  readonly connections: ReadonlyMap<string, FlowGraph['connections'][number]>;
  readonly #connected: ReadonlySet<string>;
  #labels: ReadonlyMap<string, string> | undefined;

  constructor(graph: FlowGraph) {
    this.graph = graph;
    this.components = byId(graph.components);
    this.connections = byId(graph.connections);
    this.#connected = new Set(graph.connections.flatMap(outletsFeeding).map(outletKey));
  }

  /** What messages call a component or a service. */
  label(id: string): string {
    return (this.#labels ??= labelsOf(this.graph)).get(id) ?? id;
  }

  isConnected(outlet: Outlet): boolean {
    return this.#connected.has(outletKey(outlet));
  }

  /** The ids of the components to which a FlowFile can come once it has left by one of these outlets. */
  reachedFrom(outlets: readonly Outlet[]): Set<string> {
    const { connections } = this.graph;
    const keys = new Set(outlets.map(outletKey));
    const reached = destinationsOf(
      connections.filter((each) => outletsFeeding(each).some((from) => keys.has(outletKey(from)))),
    );
    const outgoing = groupBy(connections, ({ sourceId }) => sourceId);
    for (const id of reached) for (const { destinationId } of outgoing.get(id) ?? []) reached.add(destinationId);
    return reached;
  }

  /** NiFi never runs a funnel that has no way out, so what reaches it stays queued. */
  isDeadEnd(componentId: string): boolean {
    const node = this.components.get(componentId);
    return (
      node?.kind === 'funnel' && !node.standIn && !node.discards && !this.isConnected({ componentId, relationship: '' })
    );
  }
}
