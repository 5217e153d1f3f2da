import { fork, type ChildProcess } from 'node:child_process';
import { join, resolve } from 'node:path';
import { runFile, type FileOptions, type TestResult } from './run-file';
import type { WorkerMessage } from './worker';

type Report = (result: TestResult) => void;

/** Runs the files, `count` at a time, and gives the paths that each depends on. This process is one of the workers. */
export async function runFiles(
  files: readonly string[],
  count: number,
  options: FileOptions,
  report: Report,
): Promise<Map<string, readonly string[]>> {
  const uses = new Map<string, readonly string[]>();
  const queue = files.values();
  const work = async (isChild: boolean): Promise<void> => {
    let child: ChildProcess | undefined;
    for (const file of queue) {
      if (isChild && !child?.connected)
        child = fork(join(__dirname, 'worker.js'), { env: { ...process.env, NIFI_TESTKIT_WORKER: '1' } });
      uses.set(file, await (child ? runIn(child, file, options, report) : runFile(file, options, report)));
    }
    if (child?.connected) child.disconnect();
  };
  await Promise.all(Array.from({ length: Math.min(count, files.length) }, (_, index) => work(index > 0)));
  return uses;
}

function runIn(child: ChildProcess, file: string, options: FileOptions, report: Report): Promise<readonly string[]> {
  return new Promise((done) => {
    const end = (uses: readonly string[]): void => {
      child.off('message', onMessage).off('exit', onEnd).off('error', onEnd);
      done(uses);
    };
    const onMessage = (message: WorkerMessage): void =>
      'result' in message ? report(message.result) : end(message.uses);
    const onEnd = (cause: Error | number | null, signal?: string | null): void => {
      const message = `The process that ran ${file} ended before its tests did (${signal ?? String(cause)}).`;
      report({ file, status: 'unable', ms: 0, message });
      end([resolve(file)]);
    };
    child.on('message', onMessage).on('exit', onEnd).on('error', onEnd).send({ file, options });
  });
}
