import { Readable } from 'node:stream';
import { spec, type TestEvent } from 'node:test/reporters';
import { TestkitError } from '../../common/errors.js';
import { endRun } from '../../keeper/client/maintenance.js';
import type { ReporterOptions } from '../reporter-options.js';
import { RunReport } from '../run-report.js';

/**
 * Makes a reporter for `node --test` with options. It prints as `spec` does, and adds explained failures, the report,
 * coverage and clean-up.
 *
 * @example
 * import { flowTests } from 'nifi-testkit/node-test';
 * export default flowTests({ threshold: { processors: 100 } });
 */
export function flowTests(options: ReporterOptions = {}): new () => object {
  const report = new RunReport(options);

  async function* print(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
    yield* Readable.from(events).pipe(new spec());
    const { summary, shortfalls } = report.finish(process.cwd());
    if (shortfalls.length > 0) process.exitCode = 1;
    yield summary;
    await endRun();
  }

  // Node constructs a reporter's class before it starts the processes of the test files, which inherit the variables.
  return class {
    constructor() {
      if (!process.execArgv.includes('--test'))
        throw new TestkitError('BAD_ARGUMENT', 'nifi-testkit/node-test works only with `node --test`.');
      report.start();
      const setup = new URL('setup.js', import.meta.url).href;
      process.env['NODE_OPTIONS'] = `${process.env['NODE_OPTIONS'] ?? ''} --import=${setup}`;
      return print;
    }
  };
}

/** The reporter with its default options, for `node --test --test-reporter nifi-testkit/node-test`. */
export default flowTests();
