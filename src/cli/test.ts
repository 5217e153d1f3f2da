import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import { TestkitError } from '../common/errors';
import { printable } from '../common/printable';
import { monotonicMs } from '../common/real-time';
import { counted } from '../common/text';
import type { EngineName } from '../engines/engine';
import { findTestFiles } from '../flowtest/find';
import { junitXml } from '../flowtest/junit';
import type { TestResult } from '../flowtest/run-file';
import { watchTests } from '../flowtest/watch';
import { runFiles } from '../flowtest/workers';
import { RunReport } from '../runners/run-report';
import { say } from './flow-options';

/** Each worker may boot a NiFi of its own, which takes two cores and a gigabyte. */
export const DEFAULT_WORKERS = Math.max(1, Math.min(4, Math.floor(availableParallelism() / 2)));

export interface TestOptions {
  readonly engine?: EngineName;
  readonly image?: string;
  readonly nifiVersion?: string;
  readonly name?: string;
  readonly update?: boolean;
  readonly watch?: boolean;
  readonly workers?: number;
  readonly junit?: string;
  readonly report?: string;
  readonly minProcessors?: number;
  readonly minRelationships?: number;
}

interface Run {
  readonly uses: ReadonlyMap<string, readonly string[]>;
  /** Its message sums the run up. */
  readonly error?: TestkitError;
}

/** The command `test`. */
export async function test(given: readonly string[], options: TestOptions): Promise<void> {
  const paths = given.length > 0 ? given : ['.'];
  const files = findTestFiles(paths);
  if (files.length === 0)
    throw new TestkitError(
      'BAD_ARGUMENT',
      `There is no *.flowtest.yaml file in ${paths.map((each) => `"${each}"`).join(' or ')}.`,
    );
  if (options.watch) {
    const again = async (some: readonly string[]): Promise<Run['uses']> => {
      const { uses, error } = await runOnce(some, options);
      if (error) say(error.message);
      return uses;
    };
    await watchTests(paths, again, say);
  }
  const { error } = await runOnce(files, options);
  if (error) throw error;
}

async function runOnce(files: readonly string[], options: TestOptions): Promise<Run> {
  const { engine, image, nifiVersion: version, name, update, workers = DEFAULT_WORKERS } = options;
  const { minProcessors: processors, minRelationships: relationships } = options;
  const threshold = (processors ?? relationships) === undefined ? undefined : { processors, relationships };
  const report = new RunReport({ outputDir: options.report, threshold });
  const startedAt = monotonicMs();
  const results: TestResult[] = [];
  say(`Running ${counted(files.length, 'test file')}...`);
  report.start();
  const uses = await runFiles(files, workers, { name, update, overrides: { engine, image, version } }, (result) => {
    results.push(result);
    console.log(describe(result));
  });
  const { summary, shortfalls } = report.finish(process.cwd());
  console.log(summary);
  if (options.junit !== undefined) {
    mkdirSync(dirname(options.junit), { recursive: true });
    writeFileSync(options.junit, junitXml(results));
  }

  const count = (wanted: TestResult['status']): number => results.filter(({ status }) => status === wanted).length;
  const [passed, failed, unable] = [count('passed'), count('failed'), count('unable')];
  const parts = [`${passed} passed`, failed > 0 && `${failed} failed`, unable > 0 && `${unable} could not run`];
  const total = `Tests: ${parts.filter(Boolean).join(', ')}, in ${((monotonicMs() - startedAt) / 1000).toFixed(1)} s.`;
  if (results.length === 0)
    return { uses, error: new TestkitError('BAD_ARGUMENT', `No test has "${name}" in its name.`) };
  if (unable > 0) return { uses, error: new TestkitError('BAD_ARGUMENT', total) };
  if (failed + shortfalls.length > 0)
    return { uses, error: new TestkitError('CHECK_FAILED', [...shortfalls, total].join('\n')) };
  console.log(total);
  return { uses };
}

function describe({ file, name, status, ms, message }: TestResult): string {
  const mark = { passed: 'PASS ', failed: 'FAIL ', unable: 'ERROR' }[status];
  const line = `${mark} ${file}${name === undefined ? '' : ` › ${name} (${Math.round(ms)} ms)`}`;
  return printable(message === undefined ? line : `${line}\n\n${message.replace(/^(?=.)/gm, '    ')}\n`);
}
