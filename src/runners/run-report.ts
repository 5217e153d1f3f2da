import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { byId } from '../common/collections';
import { TestkitError } from '../common/errors';
import { checkOptions } from '../common/options';
import { mergeSamples } from '../report/coverage';
import { checkThreshold, coverageTable, shortfallsOf } from '../report/coverage-text';
import { reportPage } from '../report/page';
import { closeSpool, openSpool, REPORT_FOLDER } from '../report/spool';
import type { ReporterOptions } from './reporter-options';

/** The report and the coverage of a run. It lives in the runner's main process. */
export class RunReport {
  readonly #options: ReporterOptions;

  constructor(options: ReporterOptions) {
    checkOptions("nifi-testkit's reporter", options, ['outputDir', 'paths', 'threshold']);
    if (options.threshold !== undefined) checkThreshold(options.threshold);
    if (![undefined, 'failed', 'all'].includes(options.paths))
      throw new TestkitError(
        'BAD_ARGUMENT',
        `The option "paths" must be "failed" or "all", not ${JSON.stringify(options.paths)}.`,
      );
    this.#options = options;
  }

  /** Call this before the runner starts its workers. */
  start(): void {
    openSpool(this.#options.paths === 'all');
  }

  /** Writes the files. Gives the text to print, and what the run lacks to reach the threshold. */
  finish(rootDir: string, adviceIfEmpty = ''): { summary: string; shortfalls: string[] } {
    const entries = closeSpool();
    const tests = [...byId(entries.filter((entry) => entry.kind === 'test')).values()];
    const flows = mergeSamples(entries.flatMap((entry) => (entry.kind === 'coverage' ? entry.sample : [])));
    const { threshold, outputDir = REPORT_FOLDER } = this.#options;
    const shortfalls = threshold ? shortfallsOf(flows, threshold) : [];

    const folder = resolve(rootDir, outputDir);
    const page = join(folder, 'index.html');
    const coverage = { flows: flows.map(({ graph: _graph, outlets: _outlets, ...flow }) => flow) };
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'coverage.json'), `${JSON.stringify(coverage, undefined, 2)}\n`);
    writeFileSync(page, reportPage(tests, flows, shortfalls));
    const table = entries.length > 0 ? coverageTable(flows) : `No test used a cluster. ${adviceIfEmpty}`.trim();
    return { summary: ['', table, ...shortfalls, `Report: ${page}`, ''].join('\n'), shortfalls };
  }
}
