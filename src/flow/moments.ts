import { types } from 'node:util';
import { TestkitError } from '../common/errors';
import { parseDurationMs } from './units';

// Times, durations and zones as a test writes them.

/** A `Date`, milliseconds since the epoch, or ISO text with a zone, such as `2026-03-28T23:00:00Z`. */
export type Moment = Date | number | string;
/** Milliseconds, or NiFi's spelling, such as `5 min`. */
export type Duration = number | string;

/** How a cluster's clock is set. */
export interface ClockOptions {
  /** Where the cluster's clock starts. Default: the real time. */
  readonly now?: Moment;
  /** The zone of cron schedules and of dates in expressions, such as `Europe/Berlin`. Default: UTC. */
  readonly timeZone?: string;
}

/** Java counts a clock's distance from the real time in nanoseconds, which overflows after 292 years. */
export const LAST_MOMENT_MS = Date.UTC(2200, 0);
const ISO_MOMENT = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/i;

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
export function zoneNamed(timeZone: string): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch (cause) {
    const message = `The option "timeZone" must name a zone, such as "Europe/Berlin", not ${JSON.stringify(timeZone)}.`;
    throw new TestkitError('BAD_ARGUMENT', message, { cause });
  }
}
