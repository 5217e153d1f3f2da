import { isFailure, needsHandling } from '../../catalog/failures';
import { isProcessor } from '../../flow/graph';
import { outletKey, type Snapshot } from '../../flow/runtime';
import { statelessGroupsOf } from '../../flow/stateless';
import { counted, listed } from '../../common/text';
import type { DeployedFlow } from './deployed-flow';
import { unhandledFailures } from './unhandled';

/** One deployment at one moment. */
export interface Observation {
  readonly deployed: DeployedFlow;
  readonly snapshot: Snapshot;
}

/** Where some FlowFiles are, or came to an end. */
export interface FlowFileEnd {
  /** The name of the deployment. */
  readonly deployment: string;
  /** The id of the component. */
  readonly componentId: string;
  /** The name of the component. */
  readonly component: string;
  /** How many FlowFiles there are. */
  readonly count: number;
  /**
   * `lost`: on a failure relationship that nothing handles. `ended`: on any other with no connection.
   * The rest are in the queue before the component, or expired there.
   */
  readonly fate: 'lost' | 'ended' | 'expired' | 'waiting' | 'penalized' | 'held';
  /** For `lost` and `ended`: the relationship that they took. */
  readonly relationship?: string;
  /** For FlowFiles that were lost after a failure relationship that has a connection. */
  readonly afterwards?: {
    /** The names of the components at which they ended, or stay. */
    readonly endedAt: readonly string[];
    /** The outlets at which the test could still receive them. */
    readonly passed: readonly { readonly componentId: string; readonly relationship: string }[];
    /** Of the first few. */
    readonly filenames: readonly string[];
  };
  /** The component is a funnel with no way out, so what is queued before it stays there. */
  readonly isDeadEnd?: boolean;
  /** The stateless group in whose open transaction the FlowFiles are held. */
  readonly statelessGroup?: string;
}

export function endsOf({ deployed, snapshot }: Observation): FlowFileEnd[] {
  const { components, connections } = deployed.index;
  const at = (componentId: string, count: number): Omit<FlowFileEnd, 'fate'> => ({
    deployment: deployed.name,
    componentId,
    component: deployed.index.label(componentId),
    count,
  });
  const isExcused = (componentId: string, relationships: readonly string[]): boolean => {
    const node = components.get(componentId)!;
    return isProcessor(node) && relationships.some((name) => node.excused?.includes(name));
  };
  const terminated = snapshot.outlets
    .filter((outlet) => !deployed.index.isConnected(outlet))
    .flatMap(({ componentId, relationship, count }): FlowFileEnd[] => {
      const node = components.get(componentId)!;
      const hasFailed = isProcessor(node) ? isFailure(node, relationship) : needsHandling(node, relationship);
      const isLost = hasFailed && !isExcused(componentId, [relationship]);
      const ended = isLost ? (deployed.received.get(outletKey({ componentId, relationship })) ?? 0) : count;
      const ends: FlowFileEnd[] = [
        { ...at(componentId, count - ended), relationship, fate: 'lost' },
        { ...at(componentId, ended), relationship, fate: 'ended' },
      ];
      return ends.filter((end) => end.count > 0);
    });
  const unhandled = unhandledFailures(deployed, snapshot).map((failure): FlowFileEnd => {
    const { componentId, relationship, count, ends, parkedAt, trail, filenames } = failure;
    const places = new Set([...ends.map((end) => end.componentId), ...parkedAt]);
    const endedAt = [...places].map((id) => deployed.index.label(id));
    const passed = trail.map(({ position: _position, ...outlet }) => outlet);
    return { ...at(componentId, count), relationship, fate: 'lost', afterwards: { endedAt, passed, filenames } };
  });
  const expired = snapshot.expired.map(({ connectionId, count }): FlowFileEnd => {
    const { sourceId, destinationId, relationships } = connections.get(connectionId)!;
    return isExcused(sourceId, relationships)
      ? { ...at(sourceId, count), relationship: relationships.join(', '), fate: 'ended' }
      : { ...at(destinationId, count), fate: 'expired' };
  });
  // What the test sent waits in a queue that has the id of its destination.
  const queued = snapshot.queues.map(({ connectionId, count, state }): FlowFileEnd => {
    const destinationId = connections.get(connectionId)?.destinationId ?? connectionId;
    const group =
      state === 'held' && statelessGroupsOf(deployed.index.graph).get(components.get(destinationId)?.groupId ?? '');
    return {
      ...at(destinationId, count),
      fate: state,
      ...(deployed.index.isDeadEnd(destinationId) && { isDeadEnd: true }),
      ...(group && { statelessGroup: deployed.index.label(group.id) }),
    };
  });
  return [...terminated, ...unhandled, ...expired, ...queued];
}

export function isLoss({ fate }: FlowFileEnd): boolean {
  return fate === 'lost' || fate === 'expired';
}

/** Tells the losses at one place from those at any other. */
export function lossKey({
  deployment,
  componentId,
  relationship,
}: Pick<FlowFileEnd, 'deployment' | 'componentId' | 'relationship'>): string {
  return `loss ${deployment} ${componentId} ${relationship ?? ''}`;
}

export function describeOutlet(component: string, relationship: string | undefined): string {
  return relationship ? `"${relationship}" of ${component}` : component;
}

export function describeEnd({
  component,
  count,
  fate,
  relationship,
  afterwards,
  isDeadEnd,
  statelessGroup,
}: FlowFileEnd): string {
  const flowFiles = counted(count, 'FlowFile');
  const outlet = describeOutlet(component, relationship);
  switch (fate) {
    case 'lost':
      return `${flowFiles} lost ${relationship ? `on ${outlet}` : `after a rollback, at the failure port ${component}`}${afterwards ? `, which led only to ${listed(afterwards.endedAt)}` : ''}`;
    case 'ended':
      return `${flowFiles} ended ${relationship ? 'on' : 'at'} ${outlet}`;
    case 'expired':
      return `${flowFiles} expired in the queue before ${component}`;
    case 'waiting':
      return `${flowFiles} queued before ${component}${isDeadEnd ? ', a funnel with no way out' : ''}`;
    case 'penalized':
      return `${flowFiles} penalized before ${component}`;
    case 'held':
      return `${flowFiles} held by ${component}${statelessGroup ? `, in an open transaction of the stateless group ${statelessGroup}` : ''}`;
  }
}
