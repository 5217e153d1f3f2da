import { isFailure } from '../../catalog/failures';
import { isProcessor } from '../../flow/graph';
import type { Snapshot } from '../../flow/runtime';
import { counted } from '../../common/text';
import type { DeployedFlow } from './deployed-flow';

/** One deployment at one moment. */
export interface Observation {
  readonly deployed: DeployedFlow;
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

export function endsOf({ deployed, snapshot }: Observation): FlowFileEnd[] {
  const { components, connections } = deployed.index;
  const at = (componentId: string, count: number): Omit<FlowFileEnd, 'fate'> => ({
    deployment: deployed.name,
    componentId,
    component: components.get(componentId)!.name,
    count,
  });
  const isExcused = (componentId: string, relationships: readonly string[]): boolean => {
    const node = components.get(componentId)!;
    return isProcessor(node) && relationships.some((name) => node.excused?.includes(name));
  };
  const terminated = snapshot.outlets
    .filter((outlet) => !deployed.index.isConnected(outlet))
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
