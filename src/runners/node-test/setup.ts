import { createHook, executionAsyncResource } from 'node:async_hooks';
import { after, beforeEach, type TestContext } from 'node:test';
import { throwAll } from '../failure-collector';
import { Attempt, TestFile } from '../test-file';

interface Context extends TestContext {
  readonly error?: { readonly cause?: unknown; readonly failureType?: string } | null;
}

// A program that a test starts is no test file.
process.env['NODE_OPTIONS'] = process.env['NODE_OPTIONS']?.replace(/ --import=\S*\/node-test\/setup\.js/, '');

// A hook cannot wrap a test, so AsyncLocalStorage cannot tell concurrent tests apart. But Node runs each test as an
// asynchronous resource of the type `Test`, which has the same signal as the test's context.
const tests = new WeakMap<object, { readonly signal?: AbortSignal } | undefined>();
createHook({
  init: (_id, type, _trigger, resource) =>
    void tests.set(resource, type === 'Test' ? resource : tests.get(executionAsyncResource())),
}).enable();

const running = new Map<AbortSignal | undefined, Attempt>();
const file = new TestFile(process.cwd(), process.argv[1]!);
// What a `beforeEach` or `afterEach` hook does belongs to the newest test.
file.watch(() => running.get(tests.get(executionAsyncResource())?.signal) ?? [...running.values()].at(-1));
let count = 0;

beforeEach((context) => {
  const test = context as Context;
  const attempt = new Attempt();
  const id = `${count++}`;
  running.set(test.signal, attempt);
  afterOtherHooks(test, async () => {
    const { error } = test;
    const added = await file.finish(attempt, {
      id,
      title: test.fullName.replaceAll(' > ', ' › '),
      errors: error ? [error.cause ?? error] : [],
      isTimeOut: error?.failureType === 'testTimeoutFailure',
    });
    running.delete(test.signal);
    // Node keeps only a test's first error.
    if (error) for (const { message } of added) test.diagnostic(message);
    else throwAll(added);
  });
});

after((root) => afterOtherHooks(root as TestContext, endFile));
// Node skips the remaining hooks after one that throws.
process.once('beforeExit', () => void endFile());

/** Node 20 does not report what the file's own `after` hooks throw. */
async function endFile(): Promise<void> {
  for (const error of await file.disposeAll()) {
    console.error(error);
    process.exitCode = 1;
  }
}

/** The test's own hooks may still use its clusters. A hook that a running hook adds comes last. */
function afterOtherHooks(test: TestContext, hook: () => Promise<void>): void {
  test.after(() => test.after(hook));
}
