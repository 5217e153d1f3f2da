import { listed } from '../../common/text';
import type { DueReason } from '../../flow/time';
import type { ClusterTime } from '../state/cluster-time';
import type { Stop } from './stops';

const SUBJECTS: Readonly<Record<DueReason, string>> = {
  schedule: 'the next run of',
  yield: 'the yield of',
  penalty: 'the penalty of a FlowFile before',
  expiration: 'the expiration of the queue before',
  'bin age': 'the age of a bin in',
  'rate limit': 'the rate limit of',
  signal: 'the wait for a signal in',
  inactivity: 'the threshold of',
  'polling interval': 'the polling interval of',
  'file age': 'the minimum file age of',
  'transaction timeout': 'the timeout of the stateless group',
  unknown: 'a wait of unknown length in',
};

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

export function describeStop({ deployed, componentId, innerId = componentId, reason }: Stop): string {
  return `${SUBJECTS[reason]} ${deployed.index.label(innerId)}`;
}

/** To the second, as in `1 h 30 s`. */
export function describeDuration(ms: number): string {
  let seconds = Math.round(ms / 1000);
  const parts = UNITS.flatMap(([unit, size]) => {
    const count = Math.floor(seconds / size);
    seconds -= count * size;
    return count > 0 ? `${count} ${unit}` : [];
  });
  return parts.join(' ') || `${Math.round(ms)} ms`;
}

/** What the cluster's checks have skipped so far, the longest first. Undefined if they have skipped nothing. */
export function describeSkipped({ skipped }: ClusterTime): string | undefined {
  const parts = [...skipped].sort((first, second) => second[1] - first[1]);
  return parts.length === 0
    ? undefined
    : listed(parts.map(([subject, ms]) => `${describeDuration(ms)} for ${subject}`));
}
