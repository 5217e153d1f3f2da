import { epochMs, monotonicMs } from '../../common/real-time';
import { Turns } from '../../common/turns';
import type { ClockSetting } from '../../flow/time';
import { momentMs, zoneNamed, type ClockOptions } from '../../flow/moments';

/** The one clock of a cluster, and what the cluster remembers of its jumps. */
export class ClusterTime {
  readonly timeZone: string | undefined;
  /** The test chose its start or its zone. */
  readonly wasSet: boolean;
  /** One jump at a time, with the look that it rests on. */
  readonly turns = new Turns();
  /** The time that checks have skipped, by what it was skipped for. */
  readonly skipped = new Map<string, number>();
  /** The files that a source on a schedule had before it at its last poll, by deployment and component. */
  readonly polledFiles = new Map<string, string>();
  /** Requests that a stub has yet to answer. */
  openCalls = 0;
  /** When a clock with a given start began to run, on the monotonic clock. */
  startedAt = -Infinity;
  #offsetMs = 0;
  /** A given start holds until the first engine is there, so that the length of a boot changes nothing. */
  #heldAtMs: number | undefined;

  constructor({ now, timeZone }: ClockOptions) {
    this.wasSet = now !== undefined || timeZone !== undefined;
    this.#heldAtMs = now === undefined ? undefined : momentMs(now, 'The option "now"');
    this.timeZone = timeZone === undefined ? undefined : zoneNamed(timeZone);
  }

  get nowMs(): number {
    return this.#heldAtMs ?? epochMs() + this.#offsetMs;
  }

  /** It tells the real time, in UTC. */
  get isReal(): boolean {
    return this.#heldAtMs === undefined && this.#offsetMs === 0 && this.timeZone === undefined;
  }

  /** The time for a file that is written now. Undefined where the file system's own is right. */
  get fileTimeMs(): number | undefined {
    return this.isReal ? undefined : this.nowMs;
  }

  /** For an engine that is about to load a flow. From here on the clock runs. */
  start(): ClockSetting {
    if (this.#heldAtMs !== undefined) {
      this.#offsetMs = this.#heldAtMs - epochMs();
      this.#heldAtMs = undefined;
      this.startedAt = monotonicMs();
    }
    return { nowMs: this.nowMs, ...(this.timeZone !== undefined && { timeZone: this.timeZone }) };
  }

  /** Gives the length of the jump, which is zero if the moment has passed. */
  jumpTo(toMs: number): number {
    const byMs = Math.max(0, toMs - this.nowMs);
    if (this.#heldAtMs === undefined) this.#offsetMs += byMs;
    else this.#heldAtMs += byMs;
    return byMs;
  }
}
