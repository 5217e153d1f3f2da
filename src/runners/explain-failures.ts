import { watchClusters } from '../cluster/assert/events';
import { messageOf, TestkitError } from '../common/errors';
import { amend, FailureCollector, throwAll, type Reported } from './failure-collector';

interface VitestContext {
  readonly task: { readonly result?: { readonly errors?: readonly Reported[] } };
  onTestFinished(callback: () => void): void;
}

interface NodeTestContext {
  readonly error?: unknown;
  after(callback: () => void): void;
  diagnostic(message: string): void;
}

/**
 * A hook that adds the explanation of a failed check to the test that fails, and keeps a passing test silent.
 * `nifi-testkit/vitest` and `nifi-testkit/node-test` do this and more.
 *
 * @example beforeEach(explainFailures);
 */
export function explainFailures(context: object): void {
  if (!('onTestFinished' in Object(context) || 'diagnostic' in Object(context)))
    throw new TestkitError(
      'BAD_ARGUMENT',
      'explainFailures is a beforeEach hook for Vitest and node:test. Jest has the preset.',
    );
  const collector = new FailureCollector();
  const stop = watchClusters((event) => collector.hear(event));
  if ('onTestFinished' in context) {
    const vitest = context as VitestContext;
    vitest.onTestFinished(() => {
      stop();
      const [error] = vitest.task.result?.errors ?? [];
      const text = error && collector.explain(error.message);
      if (text) amend(error, text);
      throwAll(collector.takeFailures(error !== undefined));
    });
  } else {
    const test = context as NodeTestContext;
    test.after(() => {
      stop();
      const text = test.error && collector.explain(messageOf(test.error));
      if (text) test.diagnostic(text as string);
      if (test.error) for (const { message } of collector.takeFailures(true)) test.diagnostic(message);
      else throwAll(collector.takeFailures(false));
    });
  }
}
