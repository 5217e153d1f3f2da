import { AsyncLocalStorage } from 'node:async_hooks';
import type { EnvironmentContext, JestEnvironmentConfig } from '@jest/environment';
import type { Circus } from '@jest/types';
import { Attempt, TestFile } from '../test-file';
import { TestEnvironment } from './node-environment';

type Runnable = Circus.TestEntry | Circus.Hook;

/** Jest's Node environment, which also explains failed checks, feeds the reporter and disposes of abandoned clusters. */
export default class TestkitEnvironment extends TestEnvironment {
  readonly #file: TestFile;
  readonly #attempts = new Map<Runnable, Attempt>();
  readonly #ids = new Map<Runnable, number>();
  /** It slows every promise, so it is used only for tests that overlap. */
  readonly #concurrent = new AsyncLocalStorage<Runnable>();
  #current: Runnable | undefined;

  constructor(config: JestEnvironmentConfig, context: EnvironmentContext) {
    super(config, context);
    this.#file = new TestFile(config.projectConfig.rootDir, context.testPath);
  }

  override async setup(): Promise<void> {
    await super.setup();
    this.#file.watch(() => {
      const running = this.#concurrent.getStore() ?? this.#current;
      return running && this.#attemptAt(running);
    });
  }

  async handleTestEvent(event: Circus.Event, state: Circus.State): Promise<void> {
    switch (event.name) {
      case 'add_test': {
        const test = state.currentDescribeBlock.children.at(-1);
        if (test?.type === 'test' && test.concurrent) this.#follow(test);
        break;
      }
      case 'test_start':
        if (!event.test.concurrent) this.#current = event.test;
        break;
      case 'test_done': {
        const { test } = event;
        const errors = test.errors.map((error): unknown => (Array.isArray(error) ? error[0] : error));
        test.errors.push(...(await this.#finish(test, test.name, errors, test.invocations > 1)));
        break;
      }
      case 'hook_start':
        if (event.hook.type.endsWith('All')) this.#current = event.hook;
        break;
      case 'hook_success':
      case 'hook_failure':
        if (this.#current === event.hook) {
          const errors = 'error' in event ? [event.error] : [];
          state.unhandledErrors.push(...(await this.#finish(event.hook, event.hook.type, errors, false)));
        }
        break;
      case 'run_finish':
        this.#current = undefined;
        state.unhandledErrors.push(...(await this.#file.disposeAll()));
        break;
      default:
    }
  }

  override async teardown(): Promise<void> {
    // For a file that threw before any test ran.
    await this.#file.close();
    this.#concurrent.disable();
    await super.teardown();
  }

  #attemptAt(running: Runnable): Attempt {
    if (!this.#attempts.has(running)) this.#attempts.set(running, new Attempt());
    return this.#attempts.get(running)!;
  }

  #follow(test: Circus.TestEntry): void {
    test.fn = new Proxy(test.fn, {
      apply: (body, self, args): unknown => this.#concurrent.run(test, (): unknown => Reflect.apply(body, self, args)),
    });
  }

  async #finish(running: Runnable, name: string, errors: readonly unknown[], isRetry: boolean): Promise<Error[]> {
    const names = [name];
    for (let block = running.parent; block.parent; block = block.parent) names.unshift(block.name);
    if (!this.#ids.has(running)) this.#ids.set(running, this.#ids.size);
    const added = await this.#file.finish(this.#attemptAt(running), {
      id: `${this.#ids.get(running)}`,
      title: names.join(' › '),
      errors,
      isTimeOut: errors.some((error) => typeof error === 'string' && error.startsWith('Exceeded timeout')),
      isRetry,
      isHook: running.type !== 'test',
    });
    this.#attempts.delete(running);
    if (this.#current === running) this.#current = undefined;
    return added;
  }
}
