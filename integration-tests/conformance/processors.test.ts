import type { TestCluster } from 'nifi-testkit';
import * as needs from '../support/needs';
import { onBoth } from './harness/engines';
import { runCases, runInvalid, runThrowing } from './harness/run';
import { SUITES } from './harness/suites';

/** Runs before the tests of the enclosing block, which read the results. */
function beforeAllOnBoth<T>(run: (cluster: TestCluster) => Promise<T>) {
  const results = {} as { nifi: T; embedded: T };
  beforeAll(async () => {
    Object.assign(results, await onBoth(run));
  });
  return results;
}

needs.suite('embedded agrees with NiFi:', [needs.nifi], () => {
  describe.each(SUITES)('$type', (suite) => {
    describe('runs', () => {
      const results = beforeAllOnBoth((cluster) => runCases(cluster, suite));
      test.each(Object.keys(suite.cases))('%s', (title) => {
        expect(results.embedded.get(title)).toEqual(results.nifi.get(title));
        expect(results.nifi.get(title)!.flowFiles).not.toEqual([]);
      });
    });

    if (!suite.throwing) return;
    describe('throws at', () => {
      const results = beforeAllOnBoth((cluster) => runThrowing(cluster, suite));
      test.each(Object.keys(suite.throwing!))('%s', (title) => {
        expect({ nifi: results.nifi.includes(title), embedded: results.embedded.includes(title) }).toEqual({
          nifi: true,
          embedded: true,
        });
      });
    });
  });

  describe('invalid', () => {
    const results = beforeAllOnBoth((cluster) => runInvalid(cluster, SUITES));
    test.each(SUITES.flatMap(({ type, invalid }) => Object.keys(invalid).map((title) => `${type}: ${title}`)))(
      '%s',
      (title) => {
        // A refusal would be the right verdict for the wrong reason.
        const problems = results.embedded
          .get(title)!
          .filter(({ explanation }) => !explanation.includes("engine: 'nifi'"));
        expect({ nifi: results.nifi.get(title)!.length > 0, embedded: problems.length > 0 }).toEqual({
          nifi: true,
          embedded: true,
        });
      },
    );
  });
});
