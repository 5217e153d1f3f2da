import { inspect, stripVTControlCharacters } from 'node:util';
import { withDeadline } from '../../common/deadline';
import { messageOf, TestkitError } from '../../common/errors';
import { monotonicMs } from '../../common/real-time';
import type { Mismatch } from '../../validators/validator';
import { DEFAULT_TIMEOUT_MS } from '../check/check';
import type { Goal } from '../check/goal';
import type { OpenSandbox, ClusterState } from '../state/cluster-state';
import type { CheckLimits } from '../state/options';
import { assertGoal } from './assert-goal';
import { assertionCount } from './assertion-count';

/** An attempt that begins at the deadline still gets this long. */
const LAST_ATTEMPT_MS = 5000;
const NO_EVIDENCE =
  'it returned undefined, and no expect() ran in it. If it uses another kind of assertion, end it with `return true`';
const NO_MATCHER = 'it returned an expect() with no matcher, such as toBe, after it';

/** Retries an assertion as an at-least check, and gives what it last returned. */
export async function eventually<T>(
  state: ClusterState,
  open: OpenSandbox,
  assertion: () => T | Promise<T>,
  options: CheckLimits,
): Promise<T> {
  if (typeof assertion !== 'function') {
    throw new TestkitError('BAD_ARGUMENT', 'eventually takes a function, which it calls until it no longer throws.');
  }
  let value: T | undefined;
  let deadline: number | undefined;
  let received: string | undefined = 'it has not finished';
  let isHung = false;

  const attempt = async (): Promise<string | undefined> => {
    try {
      const countBefore = assertionCount();
      value = await assertion();
      if (assertionCount() === countBefore && Object.hasOwn(Object(value) as object, 'toBe')) return NO_MATCHER;
      if (value !== undefined) return isEvidence(value) ? undefined : `it returned ${inspect(value)}`;
      // An `expect` that holds gives undefined, but so does a `find` that found nothing.
      return assertionCount() > countBefore ? undefined : NO_EVIDENCE;
    } catch (error) {
      return stripVTControlCharacters(messageOf(error)).replaceAll('\n', '\n  ');
    }
  };
  const goal: Goal = {
    atLeast: true,
    needsNoFlow: true,
    async judge(): Promise<{ mismatch?: Mismatch }> {
      deadline ??= monotonicMs() + (options.timeoutMs ?? DEFAULT_TIMEOUT_MS);
      if (!isHung && !state.death) {
        const limitMs = Math.max(0, deadline - monotonicMs()) + LAST_ATTEMPT_MS;
        const outcome = Promise.race([attempt(), state.ended.then(() => received ?? 'it was cut short')]);
        isHung = true;
        received = await withDeadline(outcome, limitMs, 'the assertion did not finish');
        isHung = false;
      }
      return received === undefined ? {} : { mismatch: { expected: 'the assertion to hold', received } };
    },
  };
  await assertGoal(state, open, 'eventually', goal, options);
  return value as T;
}

/** An empty array, set, map or buffer is truthy, and is still what a search gives when it finds nothing. */
function isEvidence(value: unknown): boolean {
  if (!value) return false;
  // Vitest's assertions give an object that throws if it is asked for a size.
  if (!(Symbol.iterator in Object(value))) return true;
  const { length, size } = value as { length?: unknown; size?: unknown };
  return (length ?? size) !== 0;
}
