import { join } from 'node:path';
import type { FailedTest } from '../canvas/hold';
import type { ClusterEvent } from '../cluster/assert/events';
import type { ClusterState } from '../cluster/state/cluster-state';
import { mayHold } from '../cluster/state/hold-setting';
import { findSpool } from '../report/spool';

/** A cluster that its test has disposed of. */
interface Postponed<Attempt> {
  readonly attempt: Attempt;
  /** Set once the disposal is under way. */
  title?: string;
  lateError?: Error;
}

/**
 * For NIFI_TESTKIT_HOLD. `await using` disposes of a cluster before the runner knows that its test has failed, so each
 * disposal is put off until the test has ended.
 */
export class Holds<Attempt> {
  readonly #postponed = new Map<ClusterState, Postponed<Attempt>>();
  readonly #held = new WeakSet<ClusterState>();
  #isClosed = false;

  /** The attempt that has disposed of a cluster. */
  attemptOf(state: ClusterState): Attempt | undefined {
    return this.#postponed.get(state)?.attempt;
  }

  hear(event: ClusterEvent, attempt: Attempt | undefined): void {
    const { state } = event;
    const known = this.#postponed.get(state);
    if (event.kind === 'ending' && attempt && known?.title === undefined && !this.#isClosed && mayHold()) {
      this.#postponed.set(state, { attempt });
      event.postpone();
    }
    if (known?.title === undefined || this.#held.has(state)) return;
    // The last look at a cluster may fail a test that had passed.
    if (event.kind === 'failedLate') known.lateError = event.error;
    if (event.kind === 'disposing' && known.lateError)
      event.delay(this.hold({ title: known.title, error: known.lateError.message, clusters: [state], shared: [] }));
  }

  async hold(test: FailedTest): Promise<void> {
    const clusters = test.clusters.filter((state) => !this.#held.has(state));
    const shared = test.shared.filter((state) => !this.#postponed.has(state));
    for (const state of clusters) if (!shared.includes(state)) this.#held.add(state);
    const spool = findSpool();
    const { hold } = require('../canvas/hold') as typeof import('../canvas/hold');
    await hold({ ...test, clusters, shared, turnFile: spool && join(spool.folder, 'hold') });
  }

  /** Disposes of the clusters that an attempt has disposed of. */
  async release(attempt: Attempt, title: string): Promise<void> {
    for (const [state, postponed] of this.#postponed) {
      if (postponed.attempt !== attempt) continue;
      postponed.title = title;
      await state.dispose();
      this.#postponed.delete(state);
    }
  }

  /** No later disposal is put off. */
  close(): void {
    this.#isClosed = true;
  }
}
