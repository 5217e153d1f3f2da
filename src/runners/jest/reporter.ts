import { TestkitError } from '../../common/errors';
import type { ReporterOptions } from '../reporter-options';
import { RunReport } from '../run-report';

export type { ReporterOptions };

/**
 * Jest's reporter. It writes `index.html` and `coverage.json`, prints the coverage, and fails a run that misses the
 * threshold.
 *
 * @example
 * export default {
 *   preset: 'nifi-testkit',
 *   reporters: ['default', ['nifi-testkit/reporter', { threshold: { processors: 100 } }]],
 * };
 * @see node_modules/nifi-testkit/docs/report.md
 */
export default class FlowReporter {
  readonly #rootDir: string;
  readonly #report: RunReport;
  #error: Error | undefined;

  constructor(
    {
      rootDir,
    }: {
      /** The project's root, from Jest's configuration. */
      readonly rootDir: string;
    },
    options: ReporterOptions = {},
  ) {
    this.#rootDir = rootDir;
    this.#report = new RunReport(options);
  }

  /** Jest calls this before the first test. */
  onRunStart(): void {
    this.#report.start();
  }

  /** Jest calls this after the last test. */
  onRunComplete(): void {
    const advice = "If some did, set preset: 'nifi-testkit' or testEnvironment: 'nifi-testkit/environment'.";
    const { summary, shortfalls } = this.#report.finish(this.#rootDir, advice);
    this.#error = shortfalls.length > 0 ? new TestkitError('CHECK_FAILED', shortfalls.join('\n')) : undefined;
    process.stderr.write(summary);
  }

  /** Jest calls this to learn whether the threshold was missed. */
  getLastError(): Error | undefined {
    return this.#error;
  }
}
