import { isFailure } from '../catalog/traits';
import { byId } from '../common/collections';
import { isProcessor, type ConnectionNode, type FlowGraph } from '../flow/graph';
import { outletKey, type Outlet, type Snapshot } from '../flow/runtime';
import { counted } from '../validators/describe';
import type { Member } from './member';

/** One deployment at one moment. */
export interface Observation {
  readonly member: Member;
  readonly snapshot: Snapshot;
}

/** Where some FlowFiles are, or came to an end. */
export interface FlowFileEnd {
  readonly deployment: string;
  readonly componentId: string;
  readonly component: string;
  readonly count: number;
  /**
   * `lost`: on a failure relationship that nothing handles. `ended`: on any other with no connection.
   * The rest are in the queue before the component, or expired there.
   */
  readonly fate: 'lost' | 'ended' | 'expired' | 'waiting' | 'penalized' | 'held';
  /** For `lost` and `ended`. */
  readonly relationship?: string;
}

export function outletsFeeding({ sourceId, relationships }: ConnectionNode): Outlet[] {
  return (relationships.length > 0 ? relationships : ['']).map((relationship) => ({
    componentId: sourceId,
    relationship,
  }));
}

/** A flow's graph, indexed for reading snapshots. */
export class FlowIndex {
  readonly graph: FlowGraph;
  readonly components: ReadonlyMap<string, FlowGraph['components'][number]>;
  readonly connections: ReadonlyMap<string, FlowGraph['connections'][number]>;
  readonly #connected: ReadonlySet<string>;

  constructor(graph: FlowGraph) {
    this.graph = graph;
    this.components = byId(graph.components);
    this.connections = byId(graph.connections);
    this.#connected = new Set(graph.connections.flatMap(outletsFeeding).map(outletKey));
  }

  isConnected(outlet: Outlet): boolean {
    return this.#connected.has(outletKey(outlet));
  }
}

export function endsOf({ member, snapshot }: Observation): FlowFileEnd[] {
  const { components, connections } = member.index;
  const at = (componentId: string, count: number): Omit<FlowFileEnd, 'fate'> => ({
    deployment: member.name,
    componentId,
    component: components.get(componentId)!.name,
    count,
  });
  const isExcused = (componentId: string, relationships: readonly string[]): boolean => {
    const node = components.get(componentId)!;
    return isProcessor(node) && relationships.some((name) => node.excused?.includes(name));
  };
  const terminated = snapshot.outlets
    .filter((outlet) => !member.index.isConnected(outlet))
    .map(({ componentId, relationship, count }): FlowFileEnd => {
      const node = components.get(componentId)!;
      const isLost = isProcessor(node) && isFailure(node, relationship) && !isExcused(componentId, [relationship]);
      return { ...at(componentId, count), relationship, fate: isLost ? 'lost' : 'ended' };
    });
  const expired = snapshot.expired.map(({ connectionId, count }): FlowFileEnd => {
    const { sourceId, destinationId, relationships } = connections.get(connectionId)!;
    return isExcused(sourceId, relationships)
      ? { ...at(sourceId, count), relationship: relationships.join(', '), fate: 'ended' }
      : { ...at(destinationId, count), fate: 'expired' };
  });
  // What the test sent waits in a queue that has the id of its destination.
  const queued = snapshot.queues.map(({ connectionId, count, state }) => ({
    ...at(connections.get(connectionId)?.destinationId ?? connectionId, count),
    fate: state,
  }));
  return [...terminated, ...expired, ...queued];
}

export function isLoss({ fate }: FlowFileEnd): boolean {
  return fate === 'lost' || fate === 'expired';
}

export function describeOutlet(component: string, relationship: string | undefined): string {
  return relationship ? `"${relationship}" of ${component}` : component;
}

export function describeEnd({ component, count, fate, relationship }: FlowFileEnd): string {
  const flowFiles = counted(count, 'FlowFile');
  const outlet = describeOutlet(component, relationship);
  switch (fate) {
    case 'lost':
      return `${flowFiles} lost on ${outlet}`;
    case 'ended':
      return `${flowFiles} ended ${relationship ? 'on' : 'at'} ${outlet}`;
    case 'expired':
      return `${flowFiles} expired in the queue before ${component}`;
    case 'waiting':
      return `${flowFiles} queued before ${component}`;
    case 'penalized':
      return `${flowFiles} penalized before ${component}`;
    case 'held':
      return `${flowFiles} held by ${component}`;
  }
}
