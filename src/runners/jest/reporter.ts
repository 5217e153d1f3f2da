import { TestkitError } from '../../common/errors';
import type { ReporterOptions } from '../reporter-options';
import { RunReport } from '../run-report';

export type { ReporterOptions };

/**
 * Writes `index.html` and `coverage.json`, prints the coverage, and fails a run that misses the threshold.
 *
 * @example reporters: ['default', ['nifi-testkit/reporter', { threshold: { processors: 100 } }]]
 */
export default class FlowReporter {
  readonly #rootDir: string;
  readonly #report: RunReport;
  #error: Error | undefined;

  constructor({ rootDir }: { readonly rootDir: string }, options: ReporterOptions = {}) {
    this.#rootDir = rootDir;
    this.#report = new RunReport(options);
  }

  onRunStart(): void {
    this.#report.start();
  }

  onRunComplete(): void {
    const advice = "If some did, set preset: 'nifi-testkit' or testEnvironment: 'nifi-testkit/environment'.";
    const { summary, shortfalls } = this.#report.finish(this.#rootDir, advice);
    this.#error = shortfalls.length > 0 ? new TestkitError('CHECK_FAILED', shortfalls.join('\n')) : undefined;
    process.stderr.write(summary);
  }

  getLastError(): Error | undefined {
    return this.#error;
  }
}
