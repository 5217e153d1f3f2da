import { posix } from 'node:path';
import { TestkitError } from '../../common/errors';
import { mismatchOf, type OutputValidator } from '../../validators/validator';
import { check, type Goal, type Shortfall } from '../check/check';
import { outputFiles } from '../state/cluster-files';
import { saveEvidence, type ExplainedFailure } from '../explain/evidence';
import { explainFailure } from '../explain/explain';
import { gatherFailure } from '../explain/failure';
import { recordOf } from '../explain/record';
import type { OpenSandbox, ClusterState } from '../state/cluster-state';
import { announce, isWatched } from '../state/events';

/** Runs a check. Gives its failure as the error that explains it, or nothing on a pass. */
export async function failureOf(
  state: ClusterState,
  open: OpenSandbox,
  call: string,
  goal: Goal,
  timeoutMs: number,
): Promise<TestkitError | undefined> {
  const shortfall = await check(state, open, goal, timeoutMs);
  const failed = shortfall && (await examine(state, open, call, shortfall));
  announce({ kind: 'checked', state, failed });
  if (!failed) return undefined;
  // A watcher saves the evidence itself, and only if the test fails.
  const message = isWatched() ? failed.message : `${failed.message}\n${saveEvidence(failed)}`;
  return new TestkitError('CHECK_FAILED', message, { details: failed.details });
}

export async function assertGoal(...args: Parameters<typeof failureOf>): Promise<void> {
  const failure = await failureOf(...args);
  if (failure) throw failure;
}

/** A bare `false` explains nothing. With no watcher to add the explanation to the test's failure, it is printed. */
export function isPass(failure: TestkitError | undefined): boolean {
  if (failure && !isWatched()) console.error(failure.message);
  return failure === undefined;
}

export async function examine(
  state: ClusterState,
  open: OpenSandbox,
  call: string,
  shortfall: Shortfall,
): Promise<ExplainedFailure> {
  const records = await recordOf(state);
  const details = await gatherFailure(state, open, call, shortfall, records);
  return { message: explainFailure(details), details, records };
}

export function outputGoal(open: OpenSandbox, validator: OutputValidator): Goal {
  return {
    atLeast: validator.atLeast,
    judge: async ({ isQuiet }) => {
      // PutFile writes under a hidden name first. Once all is quiet, a hidden file is output like any other.
      const files = (await outputFiles(open.files)).filter(
        ({ name }) => isQuiet || !posix.basename(name).startsWith('.'),
      );
      return { mismatch: await mismatchOf(validator, files), isEmpty: files.length === 0 };
    },
  };
}
