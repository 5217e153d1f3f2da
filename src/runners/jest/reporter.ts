import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { byId } from '../../common/collections';
import { TestkitError } from '../../common/errors';
import { checkOptions } from '../../common/options';
import { mergeSamples } from '../../report/coverage';
import { checkThreshold, coverageTable, shortfallsOf, type CoverageThreshold } from '../../report/coverage-text';
import { reportPage } from '../../report/page';
import { closeSpool, openSpool, REPORT_FOLDER } from '../../report/spool';

export interface ReporterOptions {
  /** Relative to Jest's `rootDir`. Default `nifi-testkit-report`. */
  readonly outputDir?: string;
  /** Whose FlowFiles' paths are recorded on NiFi, where that costs a query for each test. Default `failed`. */
  readonly paths?: 'failed' | 'all';
  readonly threshold?: CoverageThreshold;
}

/**
 * Writes `index.html` and `coverage.json`, prints the coverage, and fails a run that misses the threshold.
 *
 * @example reporters: ['default', ['nifi-testkit/reporter', { threshold: { processors: 100 } }]]
 */
export default class FlowReporter {
  readonly #folder: string;
  readonly #options: ReporterOptions;
  #error: Error | undefined;

  constructor({ rootDir }: { readonly rootDir: string }, options: ReporterOptions = {}) {
    checkOptions("nifi-testkit's reporter", options, ['outputDir', 'paths', 'threshold']);
    if (options.threshold !== undefined) checkThreshold(options.threshold);
    if (![undefined, 'failed', 'all'].includes(options.paths))
      throw new TestkitError(
        'BAD_ARGUMENT',
        `The option "paths" must be "failed" or "all", not ${JSON.stringify(options.paths)}.`,
      );
    this.#folder = resolve(rootDir, options.outputDir ?? REPORT_FOLDER);
    this.#options = options;
  }

  onRunStart(): void {
    openSpool(this.#options.paths === 'all');
  }

  onRunComplete(): void {
    const entries = closeSpool();
    const tests = [...byId(entries.filter((entry) => entry.kind === 'test')).values()];
    const flows = mergeSamples(entries.flatMap((entry) => (entry.kind === 'coverage' ? entry.sample : [])));
    const { threshold } = this.#options;
    const shortfalls = threshold ? shortfallsOf(flows, threshold) : [];
    this.#error = shortfalls.length > 0 ? new TestkitError('CHECK_FAILED', shortfalls.join('\n')) : undefined;

    const page = join(this.#folder, 'index.html');
    const coverage = { flows: flows.map(({ graph: _graph, outlets: _outlets, ...flow }) => flow) };
    mkdirSync(this.#folder, { recursive: true });
    writeFileSync(join(this.#folder, 'coverage.json'), `${JSON.stringify(coverage, undefined, 2)}\n`);
    writeFileSync(page, reportPage(tests, flows, shortfalls));
    const summary =
      entries.length > 0
        ? coverageTable(flows)
        : "No test used a cluster. If some did, set preset: 'nifi-testkit' or testEnvironment: 'nifi-testkit/environment'.";
    process.stderr.write(['', summary, ...shortfalls, `Report: ${page}`, ''].join('\n'));
  }

  getLastError(): Error | undefined {
    return this.#error;
  }
}
