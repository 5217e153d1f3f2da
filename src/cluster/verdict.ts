import { TestkitError } from '../common/errors';
import { check, type Goal } from './check';
import { explainFailure, gatherFailure } from './explain';
import type { OpenSite, Session } from './session';

/** Runs a check. Gives its failure as the error that explains it, or nothing on a pass. */
export async function failureOf(
  session: Session,
  open: OpenSite,
  call: string,
  goal: Goal,
  timeoutMs: number,
): Promise<TestkitError | undefined> {
  const shortfall = await check(session, open, goal, timeoutMs);
  if (!shortfall) return undefined;
  const details = await gatherFailure(session, open, call, shortfall);
  return new TestkitError('CHECK_FAILED', explainFailure(details), { details });
}

export async function assertGoal(...args: Parameters<typeof failureOf>): Promise<void> {
  const failure = await failureOf(...args);
  if (failure) throw failure;
}
