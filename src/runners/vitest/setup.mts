import { AsyncLocalStorage } from 'node:async_hooks';
import { afterAll, aroundEach, expect } from 'vitest';
import { mayHold } from '../../cluster/state/hold-setting.js';
import { throwAll } from '../failure-collector.js';
import { flowMatchers } from '../matchers.js';
import { Attempt, TestFile } from '../test-file.js';

if (!aroundEach) throw new Error('nifi-testkit/vitest needs Vitest 4.1 or later.');

expect.extend(flowMatchers);

/** It slows every promise, so it is used only for tests that overlap. */
const concurrent = new AsyncLocalStorage<Attempt>();
let current: Attempt | undefined;
const file = new TestFile(process.env['NIFI_TESTKIT_ROOT']!, expect.getState().testPath!);
file.watch(() => concurrent.getStore() ?? current);

/** A hold lasts until the user ends it. Vitest takes 0 for no limit. */
const timeoutMs = mayHold() ? 0 : undefined;

aroundEach(async (runTest, { task }) => {
  const attempt = new Attempt();
  // Vitest keeps the errors of a test's earlier attempts.
  const earlier = task.result?.errors?.length ?? 0;
  current = task.concurrent ? undefined : attempt;
  await (task.concurrent ? concurrent.run(attempt, runTest) : runTest());
  const errors = task.result?.errors?.slice(earlier) ?? [];
  const added = await file.finish(attempt, {
    id: task.id,
    title: task.fullTestName.replaceAll(' > ', ' › '),
    errors,
    isTimeOut: errors.some(({ message }) => /^(Test|Hook) timed out in /.test(message)),
    isRetry: earlier > 0,
  });
  current = undefined;
  throwAll(added);
}, timeoutMs);

afterAll(async () => {
  const added = await file.close();
  concurrent.disable();
  throwAll(added);
});
