import { monotonicMs } from '../../common/real-time';
import type { BootReport } from '../protocol';

/** How long the tests of one run waited for boots, and why. Waits that overlap count once. */
export class BootTally {
  readonly #causes = new Map<string, number>();
  #boots = 0;
  #waitedMs = 0;
  #waiters = 0;
  #since = 0;

  get report(): BootReport {
    return { boots: this.#boots, waitedMs: this.#waitedMs, causes: [...this.#causes] };
  }

  /** `cause` is absent where no engine could have been reused, as for a worker's first. */
  async count<T>(boot: Promise<T>, cause: string | undefined): Promise<T> {
    this.#boots++;
    if (cause !== undefined) this.#causes.set(cause, (this.#causes.get(cause) ?? 0) + 1);
    if (this.#waiters++ === 0) this.#since = monotonicMs();
    try {
      return await boot;
    } finally {
      if (--this.#waiters === 0) this.#waitedMs += monotonicMs() - this.#since;
    }
  }
}
