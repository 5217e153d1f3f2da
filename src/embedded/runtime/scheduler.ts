import type { QueueStatus, SourceStatus } from '../../flow/runtime';
import { Wakeup, type Activity } from './activity';
import type { CronSchedule } from '../../flow/cron';
import type { ComponentSlot } from './component-slot';
import type { Worker } from './worker';

/** How long a component that found nothing to do rests, unless it is woken. */
const IDLE_MS = 10;

export interface Timing {
  /** A period in milliseconds, or a cron schedule. */
  readonly schedule: number | CronSchedule;
  readonly concurrentTasks: number;
  /** It runs whether or not there is input. */
  readonly polls: boolean;
  /** When it yields for want of work, that is only idle polling, which may be cut short. */
  readonly yieldsWhenIdle: boolean;
}

/** Decides when one component runs. */
export class Scheduler {
  readonly #slot: ComponentSlot;
  readonly #timing: Timing;
  readonly #activity: Activity;
  readonly #worker: Worker;
  readonly #wakeup = new Wakeup();
  #idleUntil = 0;
  #wakes = 0;
  #running = 0;
  #runs = 0;

  constructor(worker: Worker, timing: Timing, activity: Activity) {
    this.#slot = worker.slot;
    this.#timing = timing;
    this.#activity = activity;
    this.#worker = worker;
  }

  /** Resolves once the flow has stopped and the last run has ended. */
  async run(): Promise<void> {
    const { schedule, concurrentTasks } = this.#timing;
    this.#slot.wake = () => this.wake();
    const task = async (): Promise<void> => {
      this.#activity.begin();
      await (schedule === 0 ? this.#runOnDemand() : this.#runOnSchedule(schedule));
      this.#activity.end();
    };
    await Promise.all(Array.from({ length: concurrentTasks }, task));
  }

  status(): SourceStatus {
    return { componentId: this.#slot.id, runs: this.#runs, active: this.#running + this.#slot.inFlight > 0 };
  }

  /** What a source keeps in sessions of its own between runs, such as a request that is still arriving. */
  held(): QueueStatus[] {
    const { id, inFlight } = this.#slot;
    return inFlight > 0 ? [{ connectionId: id, count: inFlight, bytes: 0, state: 'held' }] : [];
  }

  wake(): void {
    this.#wakes++;
    this.#idleUntil = 0;
    this.#wakeup.ring();
  }

  get #isStopped(): boolean {
    return this.#slot.resources.signal.aborted;
  }

  /** The earliest time at which it can run, as things stand. */
  get #readyAt(): number {
    const slot = this.#slot;
    return slot.isBlocked ? Infinity : Math.max(slot.yieldUntil, this.#timing.polls ? 0 : slot.readyAt);
  }

  async #runOnDemand(): Promise<void> {
    while (!this.#isStopped) {
      const waitMs = Math.max(this.#readyAt, this.#idleUntil) - Date.now();
      await (waitMs > 0 ? this.#rest(waitMs) : (this.#activity.pause() ?? this.#runOnce()));
    }
  }

  /** As in NiFi, a turn at which there is nothing to do is lost. */
  async #runOnSchedule(schedule: number | CronSchedule): Promise<void> {
    let dueAt = typeof schedule === 'number' ? 0 : schedule(Date.now());
    while (!this.#isStopped) {
      if (dueAt > Date.now()) {
        await this.#rest(dueAt - Date.now());
        continue;
      }
      if (this.#readyAt <= Date.now()) await this.#runOnce();
      dueAt =
        typeof schedule === 'number' ? Math.max(Date.now() + schedule, this.#slot.yieldUntil) : schedule(Date.now());
    }
  }

  #rest(timeoutMs: number): Promise<void> {
    const rested = this.#wakeup.wait(timeoutMs, () => this.#activity.begin());
    this.#activity.end();
    return rested;
  }

  async #runOnce(): Promise<void> {
    const slot = this.#slot;
    const [moves, wakes] = [slot.moves, this.#wakes];
    this.#running++;
    const failure = await this.#worker.trigger();
    this.#running--;
    this.#runs++;
    if (slot.moves !== moves) return;
    if (!failure && this.#timing.yieldsWhenIdle) slot.yieldUntil = 0;
    if (this.#wakes === wakes) this.#idleUntil = Date.now() + IDLE_MS;
  }
}
