import { types } from 'node:util';
import { TestkitError } from '../../common/errors';
import { epochMs, monotonicMs } from '../../common/real-time';
import { Turns } from '../../common/turns';
import type { ClockSetting } from '../../flow/time';
import { parseDurationMs } from '../../flow/units';

/** A `Date`, milliseconds since the epoch, or ISO text with a zone, such as `2026-03-28T23:00:00Z`. */
export type Moment = Date | number | string;
/** Milliseconds, or NiFi's spelling, such as `5 min`. */
export type Duration = number | string;

export interface ClockOptions {
  /** Where the cluster's clock starts. Default: the real time. */
  readonly now?: Moment;
  /** The zone of cron schedules and of dates in expressions, such as `Europe/Berlin`. Default: UTC. */
  readonly timeZone?: string;
}

/** Java counts a clock's distance from the real time in nanoseconds, which overflows after 292 years. */
export const LAST_MOMENT_MS = Date.UTC(2200, 0);
const ISO_MOMENT = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/i;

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

/** Text without a zone is refused, since it would mean another moment on each machine. */
export function momentMs(moment: Moment, subject: string): number {
  const day = typeof moment === 'string' ? ISO_MOMENT.exec(moment.trim())?.[1] : undefined;
  // JavaScript takes the 30th of February for a day in March.
  const isRealDay = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  const isMoment = isRealDay || typeof moment === 'number' || types.isDate(moment);
  const ms = isMoment ? new Date(typeof moment === 'string' ? moment.trim() : moment).getTime() : NaN;
  if (ms >= 0 && ms < LAST_MOMENT_MS) return ms;
  throw new TestkitError(
    'BAD_ARGUMENT',
    `${subject} must be a time from 1970 to 2199: a Date, or text with a zone such as "2026-03-28T23:00:00Z". It is ${JSON.stringify(moment)}.`,
  );
}

export function durationMs(duration: Duration, subject: string): number {
  const ms = typeof duration === 'string' ? parseDurationMs(duration) : duration;
  if (typeof ms === 'number' && ms >= 0 && ms < LAST_MOMENT_MS) return Math.ceil(ms);
  throw new TestkitError(
    'BAD_ARGUMENT',
    `${subject} must be a number of milliseconds from 0 up, or a time such as "5 min", not ${typeof duration === 'number' ? duration : JSON.stringify(duration)}.`,
  );
}

/** Java knows a zone only in its own letter case, which Intl gives. */
function zoneNamed(timeZone: string): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch (cause) {
    const message = `The option "timeZone" must name a zone, such as "Europe/Berlin", not ${JSON.stringify(timeZone)}.`;
    throw new TestkitError('BAD_ARGUMENT', message, { cause });
  }
}
