import { monotonicMs, nextTurn, sleep } from '../../common/real-time';

const SLICE_MS = 4;
const SHORT_TIMER_MS = 10;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A wait on real time that `ring` can end early. */
export class Wakeup {
  readonly #waiters = new Set<() => void>();

  /** `onEnd` runs in the very turn of the event loop in which the wait ends. */
  wait(timeoutMs: number, onEnd: () => void, { keepsAlive = false } = {}): Promise<void> {
    return new Promise((resolve) => {
      // Cancelling a timer costs more than letting a short one run out.
      const cancel = timeoutMs > SHORT_TIMER_MS && timeoutMs < Infinity ? new AbortController() : undefined;
      const end = (): void => {
        if (!this.#waiters.delete(end)) return;
        cancel?.abort('ended');
        onEnd();
        resolve();
      };
      // A flow that a test forgot must not keep its process alive.
      const options = { signal: cancel?.signal, ref: keepsAlive };
      if (timeoutMs < Infinity) sleep(Math.min(timeoutMs, LONGEST_TIMER_MS), options).then(end, () => {});
      this.#waiters.add(end);
    });
  }

  ring(): void {
    for (const end of this.#waiters) end();
  }
}

/** Knows whether any task of a flow is at work, and keeps those that are from starving the event loop. */
export class Activity {
  #busy = 0;
  readonly #settled = new Wakeup();
  #slice: { readonly endsAt: number; readonly over: Promise<void> } | undefined;

  begin(): void {
    this.#busy++;
  }

  end(): void {
    if (--this.#busy === 0) this.#settled.ring();
  }

  /** Resolves with true once every task waits, or with false after the time. */
  async settle(timeoutMs: number): Promise<boolean> {
    if (this.#busy === 0) return true;
    let isIdle = false;
    await this.#settled.wait(timeoutMs, () => (isIdle = this.#busy === 0), { keepsAlive: true });
    return isIdle;
  }

  /** Something to await, if tasks have had the event loop for too long. */
  pause(): Promise<void> | undefined {
    this.#slice ??= {
      endsAt: monotonicMs() + SLICE_MS,
      over: nextTurn().then(() => (this.#slice = undefined)),
    };
    return monotonicMs() < this.#slice.endsAt ? undefined : this.#slice.over;
  }
}
