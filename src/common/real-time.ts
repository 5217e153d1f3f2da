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

/** A sleep that can be cancelled is costly, and most timers are soon cleared. So all of them share one. */
const timers = new Set<Timer>();
let alarm: { readonly at: number; readonly ref: boolean; readonly cancel: AbortController } | undefined;
let isAlarmStale = false;

function setAlarmSoon(): void {
  if (!isAlarmStale) void nextTurn().then(setAlarm);
  isAlarmStale = true;
}

function setAlarm(): void {
  isAlarmStale = false;
  let [at, ref] = [Infinity, false];
  for (const timer of timers) [at, ref] = [Math.min(at, timer.endsAt), ref || timer.isReferenced];
  if (alarm && alarm.at <= at && alarm.ref === ref) return;
  // Without a reason, `abort` spends time on making an error.
  alarm?.cancel.abort('cleared');
  alarm = timers.size === 0 ? undefined : { at, ref, cancel: new AbortController() };
  if (alarm)
    sleep(Math.max(1, Math.ceil(at - monotonicMs())), { ref, signal: alarm.cancel.signal }).then(ring, () => {});
}

function ring(): void {
  alarm = undefined;
  setAlarmSoon();
  const now = monotonicMs();
  const due = [...timers].filter(({ endsAt }) => endsAt <= now).sort((one, other) => one.endsAt - other.endsAt);
  for (const timer of due) timer.fire();
}

export class Timer {
  endsAt = 0;
  isReferenced = true;

  constructor(
    private readonly callback: () => void,
    private readonly ms: number,
    private readonly repeats: boolean,
  ) {
    this.#start();
  }

  /** Lets the process end while the timer runs. */
  unref(): this {
    this.isReferenced = false;
    setAlarmSoon();
    return this;
  }

  clear(): void {
    if (timers.delete(this)) setAlarmSoon();
  }

  fire(): void {
    if (!timers.delete(this)) return;
    if (this.repeats) this.#start();
    this.callback();
  }

  #start(): void {
    this.endsAt = monotonicMs() + this.ms;
    timers.add(this);
    setAlarmSoon();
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
