// Timers and clocks for code that runs in a test's process, where the test may have faked the usual ones before this
// file was loaded. Vitest and node:test replace the exports of `node:timers` too, so those are of no use here.
import { scheduler } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';

// node:test puts its mock of `wait` on the object, and leaves the class alone.
const unmocked = Object.getPrototypeOf(scheduler) as {
  wait(ms: number, options?: SleepOptions): Promise<void>;
  yield(): Promise<void>;
};

interface SleepOptions {
  readonly signal?: AbortSignal;
  readonly ref?: boolean;
}

export function sleep(ms: number, options?: SleepOptions): Promise<void> {
  return unmocked.wait.call(scheduler, ms, options);
}

/** Resolves after pending I/O, as `setImmediate` does. */
export function nextTurn(): Promise<void> {
  return unmocked.yield.call(scheduler);
}

/** Milliseconds that only grow, in place of `performance.now()`. No library of fake timers replaces `uptime`. */
export function monotonicMs(): number {
  return process.uptime() * 1000;
}

let untouchedDate: DateConstructor | undefined;

/** Milliseconds since 1970, in place of `Date.now()`. */
export function epochMs(): number {
  return (untouchedDate ??= runInNewContext('Date') as DateConstructor).now();
}

export class Timer {
  #cancel: AbortController | undefined;
  #isReferenced = true;

  constructor(
    private readonly callback: () => void,
    private readonly ms: number,
    private readonly repeats: boolean,
  ) {
    this.#start();
  }

  /** Lets the process end while the timer runs. The wait starts anew. */
  unref(): this {
    this.#isReferenced = false;
    if (this.#cancel) this.#start();
    return this;
  }

  clear(): void {
    // Without a reason, `abort` spends time on making an error.
    this.#cancel?.abort('cleared');
    this.#cancel = undefined;
  }

  #start(): void {
    this.clear();
    const { signal } = (this.#cancel = new AbortController());
    const fire = (): void => {
      if (signal.aborted) return;
      this.#cancel = undefined;
      if (this.repeats) this.#start();
      this.callback();
    };
    sleep(this.ms, { signal, ref: this.#isReferenced }).then(fire, () => {});
  }
}

export function setTimeout(callback: () => void, ms: number): Timer {
  return new Timer(callback, ms, false);
}

export function setInterval(callback: () => void, ms: number): Timer {
  return new Timer(callback, ms, true);
}

export function clearTimeout(timer: Timer | undefined): void {
  timer?.clear();
}

export { clearTimeout as clearInterval };
