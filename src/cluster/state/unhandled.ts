import { maySend, needsHandling } from '../../catalog/failures';
import { isProcessor, type ComponentNode } from '../../flow/graph';
import { outletKey, type FailureStatus, type Outlet, type Snapshot } from '../../flow/runtime';
import type { DeployedFlow } from './deployed-flow';

/**
 * FlowFiles that took a connected failure relationship, and have come to an end without being written, sent, received
 * or excused by the test.
 */
export function unhandledFailures(deployed: DeployedFlow, snapshot: Snapshot): FailureStatus[] {
  const { index, received, namedDeadEnds } = deployed;
  const isExcused = ({ componentId, relationship }: Outlet): boolean => {
    const node = index.components.get(componentId)!;
    return isProcessor(node) && node.excused?.includes(relationship) === true;
  };
  return (snapshot.failures ?? failuresByGraph(deployed, snapshot)).filter(
    (failure) =>
      !failure.isMoving &&
      index.isConnected(failure) &&
      ![failure, ...failure.ends].some(isExcused) &&
      !failure.parkedAt.some((id) => namedDeadEnds.has(id)) &&
      !failure.trail.some((step) => step.position < (received.get(outletKey(step)) ?? 0)),
  );
}

/** For an engine that does not follow FlowFiles: the failures from which no way leads back, or to a component that sends. */
function failuresByGraph({ index, flow }: DeployedFlow, { outlets }: Snapshot): FailureStatus[] {
  const nodeOf = (id: string): ComponentNode => index.components.get(id)!;
  const failed = outlets.filter(({ componentId, relationship }) => needsHandling(nodeOf(componentId), relationship));
  if (failed.length === 0) return [];
  const counts = new Map(outlets.map((outlet) => [outletKey(outlet), outlet.count]));

  return failed.flatMap((failure) => {
    const reached = index.reachedFrom([failure]);
    const trail = [failure, ...flow.outlets.filter(({ componentId }) => reached.has(componentId))];
    if (reached.has(failure.componentId) || [...reached].some((id) => maySend(nodeOf(id)))) return [];
    const ends = trail.filter((outlet) => !index.isConnected(outlet) && counts.has(outletKey(outlet)));
    return {
      ...failure,
      filenames: [],
      isMoving: ends.length === 0,
      ends,
      parkedAt: [],
      trail: trail.map(({ componentId, relationship }) => {
        const count = counts.get(outletKey({ componentId, relationship })) ?? 0;
        return { componentId, relationship, position: Math.max(0, count - 1) };
      }),
    };
  });
}
