import type { Queued } from './record';

export type Prioritizer = (a: Queued, b: Queued) => number;

/** Undefined sorts last. */
function compare<T extends string | bigint>(a: T | undefined, b: T | undefined): number {
  return a === b ? 0 : b === undefined || (a !== undefined && a < b) ? -1 : 1;
}

function numberIn(priority: string | undefined): bigint | undefined {
  if (priority === undefined || !/^-?\d+$/.test(priority.trim())) return undefined;
  const number = BigInt(priority.trim());
  return BigInt.asIntN(64, number) === number ? number : undefined;
}

/** By the simple name of NiFi's class. */
export const PRIORITIZERS: ReadonlyMap<string, Prioritizer> = new Map<string, Prioritizer>([
  ['FirstInFirstOutPrioritizer', (a, b) => a.sequence - b.sequence],
  ['OldestFlowFileFirstPrioritizer', (a, b) => a.record.lineageId - b.record.lineageId],
  ['NewestFlowFileFirstPrioritizer', (a, b) => b.record.lineageId - a.record.lineageId],
  [
    'PriorityAttributePrioritizer',
    (a, b) => {
      const [first, second] = [a.record.attributes.priority, b.record.attributes.priority];
      return compare(numberIn(first), numberIn(second)) || compare(first, second);
    },
  ],
]);
