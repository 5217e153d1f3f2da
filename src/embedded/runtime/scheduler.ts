import type { CronSchedule } from '../../flow/cron';
import type { QueueStatus, SourceStatus } from '../../flow/runtime';
import { BRIEF_REST_MS, type Due } from '../../flow/time';
import { Wakeup, type Activity } from './activity';
import type { ComponentSlot } from './component-slot';
import type { Worker } from './worker';

/** How long a component that found nothing to do rests, unless it is woken. */
const IDLE_MS = 10;

export interface Timing {
  /** A period in milliseconds, or a cron schedule. */
  readonly schedule: number | CronSchedule;
  readonly concurrentTasks: number;
  /** The component runs whether or not there is input. */
  readonly polls: boolean;
  /** The component yields for want of work. If that yield is brief, `wake` may cut it short. */
  readonly yieldsWhenIdle: boolean;
  /** The flow sets the yield duration. */
  readonly hasOwnYield: boolean;
  /** The component is the user's own code, which may watch the clock without saying for what. */
  readonly isCustom: boolean;
}

/** One of a component's concurrent tasks. */
interface Task {
  /** The earliest moment that the schedule allows for the task's next run. */
  turnAt: number;
}

/** Decides when one component runs. */
export class Scheduler {
  readonly #slot: ComponentSlot;
  readonly #timing: Timing;
  readonly #activity: Activity;
  readonly #worker: Worker;
  readonly #tasks: readonly Task[];
  readonly #wakeup = new Wakeup();
  /** The callers of `runOnce` whose runs have yet to begin. */
  readonly #requests: (() => void)[] = [];
  #idleUntil = 0;
  #wasIdle = false;
  #wakes = 0;
  #running = 0;
  #runs = 0;

  constructor(worker: Worker, timing: Timing, activity: Activity) {
    this.#slot = worker.slot;
    this.#timing = timing;
    this.#activity = activity;
    this.#worker = worker;
    const { schedule, concurrentTasks } = timing;
    const turnAt = typeof schedule === 'number' ? -Infinity : schedule(this.#now);
    this.#tasks = Array.from({ length: concurrentTasks }, () => ({ turnAt }));
  }

  /** Resolves once the flow has stopped and the last run has ended. */
  async run(): Promise<void> {
    this.#slot.wake = () => this.wake();
    await Promise.all(this.#tasks.map((task) => this.#work(task)));
    for (const done of this.#requests.splice(0)) done();
  }

  status(): SourceStatus {
    return { componentId: this.#slot.id, runs: this.#runs, active: this.#running + this.#slot.inFlight > 0 };
  }

  /** What a source keeps in sessions of its own between runs, such as a request that is still arriving. */
  held(): QueueStatus[] {
    const { id, inFlight } = this.#slot;
    return inFlight > 0 ? [{ connectionId: id, count: inFlight, bytes: 0, state: 'held' }] : [];
  }

  /** The moments after `now` that the component itself waits for. Its queues know their penalties and expirations. */
  due(now: number): Omit<Due, 'componentId'>[] {
    const { schedule, polls, isCustom } = this.#timing;
    const { yieldUntil, readyAt, inFlight, isBlocked, awaited } = this.#slot;
    const turnAt = Math.min(...this.#tasks.map((task) => task.turnAt));
    const later = [...awaited].map(([reason, atMs]) => ({ reason, atMs })).filter(({ atMs }) => atMs > now);
    // A cron turn with nothing to do is lost, and so it matters even to an idle component.
    if (typeof schedule !== 'number')
      return turnAt < Infinity ? [...later, { reason: 'schedule', atMs: turnAt }] : later;
    const hasWork = readyAt < Infinity || this.#worker.isSource || (polls && (isCustom || inFlight > 0));
    if (isBlocked || !hasWork) return later;
    if (Math.max(turnAt, yieldUntil) > now) {
      return [
        ...later,
        yieldUntil > turnAt ? { reason: 'yield', atMs: yieldUntil } : { reason: 'schedule', atMs: turnAt },
      ];
    }
    const mayWatchClock = isCustom && this.#wasIdle && later.length === 0 && (polls || readyAt <= now);
    return mayWatchClock ? [{ reason: 'unknown', atMs: now }] : later;
  }

  /** Puts the next run off until that moment. */
  postpone(atMs: number): void {
    for (const task of this.#tasks) task.turnAt = atMs;
  }

  /** One run beside the schedule, which stays as it is. */
  runOnce(): Promise<void> {
    return new Promise((resolve) => {
      this.#requests.push(resolve);
      this.wake();
    });
  }

  wake(): void {
    this.#wakes++;
    this.#idleUntil = 0;
    this.#wakeup.ring();
  }

  get #now(): number {
    return this.#slot.resources.clock.now();
  }

  /** The earliest time at which back pressure, a yield and the input let the component run. */
  get #readyAt(): number {
    const slot = this.#slot;
    return slot.isBlocked ? Infinity : Math.max(slot.yieldUntil, this.#timing.polls ? 0 : slot.readyAt);
  }

  /** As in NiFi, a timer's turn waits until there is work, and a cron's turn is lost if there is none. */
  async #work(task: Task): Promise<void> {
    const { schedule } = this.#timing;
    const isTimer = typeof schedule === 'number';
    this.#activity.begin();
    while (!this.#slot.resources.signal.aborted) {
      const waitMs = (isTimer ? Math.max(task.turnAt, this.#readyAt, this.#idleUntil) : task.turnAt) - this.#now;
      const pause = waitMs > 0 ? undefined : this.#activity.pause();
      const done = pause ? undefined : this.#requests.shift();
      if (done) {
        if (!this.#slot.isBlocked) await this.#trigger(true);
        done();
      } else if (waitMs > 0 || pause) {
        await (pause ?? this.#rest(waitMs));
      } else {
        if (isTimer || this.#readyAt <= this.#now) await this.#trigger(false);
        if (schedule !== 0) task.turnAt = isTimer ? this.#now + schedule : schedule(this.#now);
      }
    }
    this.#activity.end();
  }

  #rest(timeoutMs: number): Promise<void> {
    const rested = this.#wakeup.wait(timeoutMs, () => this.#activity.begin());
    this.#activity.end();
    return rested;
  }

  async #trigger(isRunOnce: boolean): Promise<void> {
    const slot = this.#slot;
    const [moves, wakes] = [slot.moves, this.#wakes];
    this.#running++;
    const failure = await this.#worker.trigger(isRunOnce);
    this.#running--;
    this.#runs++;
    this.#wasIdle = slot.moves === moves;
    if (!this.#wasIdle) return;
    const { yieldsWhenIdle, hasOwnYield } = this.#timing;
    let restUntil = this.#now + IDLE_MS;
    if (!failure && yieldsWhenIdle && (!hasOwnYield || slot.settings.yieldMs <= BRIEF_REST_MS)) {
      if (hasOwnYield) restUntil = Math.max(restUntil, slot.yieldUntil);
      slot.yieldUntil = 0;
    }
    if (this.#wakes === wakes) this.#idleUntil = restUntil;
  }
}
