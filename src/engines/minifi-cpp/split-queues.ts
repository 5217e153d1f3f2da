import type { ConnectionNode } from '../../flow/graph';
import { parseDataSizeBytes } from '../../flow/units';
import type { Reading } from './reading';
import type { SplitQueue, Tap } from './taps';

/** The agent's own, for a connection that sets none. Zero is no limit. */
const DEFAULT_COUNT = 2000;
const DEFAULT_SIZE = '100 MB';

export function splitQueue(id: string, link: ConnectionNode, sharesCount: boolean): SplitQueue {
  const { backPressureObjectThreshold: count = DEFAULT_COUNT, backPressureDataSizeThreshold: size } = link;
  return {
    id,
    count: (!sharesCount && count) || Infinity,
    bytes: parseDataSizeBytes(size ?? DEFAULT_SIZE) || Infinity,
  };
}

/** The connections that would be full now, and are not as the agent sees them, since each of their halves has the whole limit. */
export function overfullQueues(taps: readonly Tap[], reading: Reading): string[] {
  return taps.flatMap(({ relay }) =>
    (relay?.splitQueues ?? [])
      .filter(
        ({ id, count, bytes }) =>
          reading.queued(relay!.queueId) + reading.queued(id) >= count ||
          reading.queuedBytes(relay!.queueId) + reading.queuedBytes(id) >= bytes,
      )
      .map(({ id }) => id),
  );
}
