import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { nifiBaseline } from './baseline';
import { printComparison, timed } from './samples';
import { WORKLOADS } from './workloads';

const LABEL = 'nifi, a suite of 50 tests through Jest';
const TESTS = 50;
const FLOW = '../shared/flows/flow-definition/apache__nifi__Kafka_to_S3.json';

/** From Jest's start to its exit, boot included. The baseline is one test of the simple flow, times the number of tests. */
export async function suiteRow(pattern: RegExp): Promise<void> {
  if (!pattern.test(LABEL) || !existsSync(FLOW)) return;
  const config = { preset: './jest-preset.js', roots: ['tools/bench'], testMatch: ['**/suite.case.js'] };
  const jest = async (): Promise<unknown> =>
    execFileSync(process.execPath, [require.resolve('jest/bin/jest'), '--config', JSON.stringify(config)], {
      env: { ...process.env, BENCH_FLOW: FLOW, BENCH_TESTS: String(TESTS) },
      stdio: 'pipe',
    });
  const ours = [await timed(jest), await timed(jest)];
  printComparison(LABEL, ours, [
    TESTS * (await timed(() => nifiBaseline(WORKLOADS.simple, WORKLOADS.simple.inputs()))),
  ]);
}
