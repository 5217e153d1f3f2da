#!/usr/bin/env node
import '../common/disposable';
import { CommanderError } from 'commander';
import { inWordsOf } from '../common/advice';
import { codeOf, messageOf } from '../common/errors';
import { endRun } from '../keeper/client/maintenance';
import { program } from './program';

/** The flow is wrong. */
const FAILED = 1;
/** The command could not do its work, so nothing is known of the flow. */
const UNABLE = 2;

async function main(): Promise<void> {
  process.stdout.on('error', (error) => {
    // As in `nifi-testkit run ... | head`, whose exit code must still be the verdict.
    if (codeOf(error) === 'EPIPE') return;
    console.error(`Could not write to standard output: ${messageOf(error)}`);
    process.exit(UNABLE);
  });
  // Node exits with 0 if it runs out of work in the middle of a wait, and that must not look like a pass.
  process.exitCode = UNABLE;
  try {
    await program().parseAsync();
    process.exitCode = 0;
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : UNABLE;
    } else {
      console.error(inWordsOf('command line', messageOf(error)));
      process.exitCode = codeOf(error) === 'INVALID_FLOW' || codeOf(error) === 'CHECK_FAILED' ? FAILED : UNABLE;
    }
  }
  await endRun();
}

void main();
