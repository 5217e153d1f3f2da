import { DockerTestCluster, LocalTestCluster, type TestCluster } from 'nifi-testkit';
import * as needs from '../support/needs';
import type { Suite } from './harness/case';
import { runCases, runInvalid, runThrowing } from './harness/run';
import { SUITES } from './harness/suites';

/** Runs before the tests of the enclosing block, which read the results. */
function onBoth<T>(suite: Suite, run: (cluster: TestCluster, suite: Suite) => Promise<T>) {
  const results = {} as { nifi: T; embedded: T };
  const on = async (made: TestCluster) => {
    await using cluster = made;
    return await run(cluster, suite);
  };
  beforeAll(async () => {
    results.embedded = await on(new LocalTestCluster());
    results.nifi = await on(new DockerTestCluster(undefined, { engine: 'nifi' }));
  });
  return results;
}

needs.suite('embedded agrees with NiFi:', [needs.nifi], () => {
  describe.each(SUITES)('$type', (suite) => {
    describe('runs', () => {
      const results = onBoth(suite, runCases);
      test.each(Object.keys(suite.cases))('%s', (title) => {
        expect(results.embedded.get(title)).toEqual(results.nifi.get(title));
        expect(results.nifi.get(title)!.flowFiles).not.toEqual([]);
      });
    });

    describe('finds invalid', () => {
      const results = onBoth(suite, runInvalid);
      test.each(Object.keys(suite.invalid))('%s', (title) => {
        expect(results.nifi.get(title)).not.toEqual([]);
        // A refusal would be the right verdict for the wrong reason.
        expect(
          results.embedded.get(title)!.filter(({ explanation }) => !/engine: 'nifi'/.test(explanation)),
        ).not.toEqual([]);
      });
    });

    if (!suite.throwing) return;
    describe('throws at', () => {
      const results = onBoth(suite, runThrowing);
      test.each(Object.keys(suite.throwing!))('%s', (title) => {
        expect({ nifi: results.nifi.includes(title), embedded: results.embedded.includes(title) }).toEqual({
          nifi: true,
          embedded: true,
        });
      });
    });
  });
});
