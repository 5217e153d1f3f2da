import { TestkitError } from '../../common/errors';
import { Check, type Shortfall } from '../check/check';
import type { Goal } from '../check/goal';
import { saveEvidence, type ExplainedFailure } from '../explain/evidence';
import { explainFailure } from '../explain/explain';
import { gatherFailure } from '../explain/failure';
import { recordOf } from '../explain/record';
import type { OpenSandbox, ClusterState } from '../state/cluster-state';
import type { CheckLimits } from '../state/options';
import { announce, isWatched } from './events';

export type CheckResult = { readonly pass: true } | { readonly pass: false; readonly error: TestkitError };

/** Runs a check, and explains it if it fails. */
export async function runCheck(
  state: ClusterState,
  open: OpenSandbox,
  call: string,
  goal: Goal,
  options: CheckLimits,
): Promise<CheckResult> {
  const outcome = await Check.run(state, open.files, goal, options);
  state.trace('check', `${call} ${outcome.pass ? 'passed' : 'failed'}`);
  const failed = outcome.pass ? undefined : await explainShortfall(state, open, call, outcome.shortfall);
  announce({ kind: 'checked', state, failed });
  if (!failed) return { pass: true };
  // A test runner that watches the cluster saves the evidence itself, and only if the test fails.
  const message = isWatched() ? failed.message : `${failed.message}\n${saveEvidence(failed)}`;
  return { pass: false, error: new TestkitError('CHECK_FAILED', message, { details: failed.details }) };
}

export async function assertGoal(...args: Parameters<typeof runCheck>): Promise<void> {
  const result = await runCheck(...args);
  if (!result.pass) throw result.error;
}

export async function explainShortfall(
  state: ClusterState,
  open: OpenSandbox,
  call: string,
  shortfall: Shortfall,
): Promise<ExplainedFailure> {
  const records = await recordOf(state);
  const details = await gatherFailure(state, open, call, shortfall, records);
  return { message: explainFailure(details), details, records };
}
