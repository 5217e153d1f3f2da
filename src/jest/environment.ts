import { dirname } from 'node:path';
import type { Circus } from '@jest/types';
import type { Session } from '../cluster/session';
import { watchClusters } from '../cluster/watch';

// The environment must be that of the Jest that is running, whatever its version.
const { TestEnvironment } = require(
  require.resolve('jest-environment-node', { paths: [dirname(require.main?.filename ?? __filename), process.cwd()] }),
) as typeof import('jest-environment-node');

/** Jest's Node environment, which also disposes of the clusters that tests leave behind. */
export default class TestkitEnvironment extends TestEnvironment {
  readonly #makers = new Map<Session, Circus.TestEntry | undefined>();
  #test: Circus.TestEntry | undefined;
  readonly #stop = watchClusters(({ kind, session }) => {
    if (kind === 'made') this.#makers.set(session, this.#test);
    else this.#makers.delete(session);
  });

  async handleTestEvent(event: Circus.Event): Promise<void> {
    if (event.name === 'test_start') this.#test = event.test;
    if (event.name === 'test_done') {
      this.#test = undefined;
      if (!event.test.errors.flat().some((error) => String(error).startsWith('Exceeded timeout'))) return;
      for (const [session, test] of this.#makers) if (test === event.test) await session.dispose();
    }
    if (event.name === 'run_finish') for (const session of this.#makers.keys()) await session.dispose();
  }

  override async teardown(): Promise<void> {
    this.#stop();
    await super.teardown();
  }
}
