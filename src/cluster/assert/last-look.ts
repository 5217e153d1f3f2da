import { withDeadline } from '../../common/deadline';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import { Check } from '../check/check';
import { Closing } from '../check/closing';
import { saveEvidence } from '../explain/evidence';
import type { ClusterState } from '../state/cluster-state';
import { explainShortfall } from './assert-goal';
import { announce, failTestAtEnd } from './events';
import { historyOf } from '../state/history';

const LAST_LOOK = 'The last look at the cluster';
const LIMIT_MS = 120_000;
const PATIENCE_MS = 5000;
/** A check that has just failed has already waited for what is stuck. */
const PATIENCE_AFTER_FAILURE_MS = 200;

/**
 * On disposal: fails the test for a loss or an error that no check has shown it. It never throws, since a disposal
 * that throws hides the test's own error.
 */
export async function takeLastLook(state: ClusterState): Promise<void> {
  try {
    // The deadline's timer also keeps the process alive, which the connection to the keeper does not.
    await withDeadline(look(state), LIMIT_MS, 'an engine did not answer');
  } catch (error) {
    // An engine that the test has stopped or frozen need not answer, nor one of a run that is ending.
    if (historyOf(state).hasFault || codeOf(error) === 'DISCONNECTED') return;
    const message = state.secrets.mask(`${LAST_LOOK} failed: ${messageOf(error)}`);
    if (!failTestAtEnd(state, new TestkitError('ENGINE_FAILED', message))) failProcess(message);
  }
}

/** A promise is truthy, so `expect(cluster.checkOutput())` holds whatever it comes to. */
export function reportIgnoredResults(state: ClusterState): void {
  if (historyOf(state).ignored.size === 0) return;
  const message = 'A check gave false, and the test never awaited it. Write `await cluster.assertOutput()`.';
  if (!failTestAtEnd(state, new TestkitError('CHECK_FAILED', message))) failProcess(message);
}

async function look(state: ClusterState): Promise<void> {
  const { lastCheck, isAsChecked } = historyOf(state);
  const hasFailed = lastCheck?.outcome === 'failure';
  const closing = new Closing(state, hasFailed && isAsChecked ? PATIENCE_AFTER_FAILURE_MS : PATIENCE_MS);
  const open = await state.open();
  const goal = { atLeast: false, closing, judge: async () => ({}) };
  const outcome = await Check.run(state, open.files, goal, { waiting: lastCheck?.waiting });
  if (outcome.pass) return;
  const failed = await explainShortfall(state, open, LAST_LOOK, outcome.shortfall);
  const error = new TestkitError('CHECK_FAILED', failed.message, { details: failed.details });
  error.stack = `${error.name}: ${error.message}`;
  if (!failTestAtEnd(state, error)) failProcess(`${failed.message}\n${saveEvidence(failed)}`);
  // A runner keeps one explanation for a cluster, and that of the test's own check comes first.
  else if (!hasFailed) announce({ kind: 'checked', state, failed });
}

function failProcess(message: string): void {
  console.error(message);
  process.exitCode ||= 1;
}
