import { performance } from 'node:perf_hooks';
import { clearTimeout, setImmediate, setTimeout } from 'node:timers';

// Timers come from `node:timers`, which a test's fake timers leave alone.

const SLICE_MS = 4;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A place to wait, for a time or until somebody rings. */
export class Wakeup {
  readonly #waiters = new Set<() => void>();

  /** May end early. `onEnd` runs in the very turn in which it does. */
  wait(timeoutMs: number, onEnd?: () => void): Promise<void> {
    return new Promise((resolve) => {
      const end = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(end);
        onEnd?.();
        resolve();
      };
      // A flow that a test forgot must not keep its process alive.
      const timer = timeoutMs === Infinity ? undefined : setTimeout(end, Math.min(timeoutMs, LONGEST_TIMER_MS)).unref();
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

  /** Resolves once every task waits, or after the time. */
  async settle(timeoutMs: number): Promise<void> {
    if (this.#busy === 0) return;
    // Unlike the bell's timer, this one keeps the process alive for the caller.
    const timer = setTimeout(() => this.#settled.ring(), timeoutMs);
    await this.#settled.wait(Infinity);
    clearTimeout(timer);
  }

  /** Something to await, if tasks have had the event loop for too long. */
  pause(): Promise<void> | undefined {
    this.#slice ??= {
      endsAt: performance.now() + SLICE_MS,
      over: new Promise((resolve) =>
        setImmediate(() => {
          this.#slice = undefined;
          resolve();
        }),
      ),
    };
    return performance.now() < this.#slice.endsAt ? undefined : this.#slice.over;
  }
}
