import { posix } from 'node:path';
import { TestkitError } from '../common/errors';
import { mismatchOf, type OutputValidator } from '../validators/validator';
import { check, type Goal, type Shortfall } from './check';
import { outputFiles } from './cluster-files';
import { saveEvidence, type FailedCheck } from './evidence';
import { explainFailure } from './explain';
import { gatherFailure } from './failure';
import { recordOf } from './record';
import type { OpenSite, Session } from './session';
import { announce, isWatched } from './watch';

/** Runs a check. Gives its failure as the error that explains it, or nothing on a pass. */
export async function failureOf(
  session: Session,
  open: OpenSite,
  call: string,
  goal: Goal,
  timeoutMs: number,
): Promise<TestkitError | undefined> {
  const shortfall = await check(session, open, goal, timeoutMs);
  const failed = shortfall && (await examine(session, open, call, shortfall));
  announce({ kind: 'checked', session, failed });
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
  session: Session,
  open: OpenSite,
  call: string,
  shortfall: Shortfall,
): Promise<FailedCheck> {
  const records = await recordOf(session);
  const details = await gatherFailure(session, open, call, shortfall, records);
  return { message: explainFailure(details), details, records };
}

export function outputGoal(open: OpenSite, validator: OutputValidator): Goal {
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
