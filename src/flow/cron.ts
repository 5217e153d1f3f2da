import { TestkitError } from '../common/errors';
import { zoneOffsetMs } from '../common/zone-offset';

/** Gives the next time after `after`, both in milliseconds since the epoch. */
export type CronSchedule = (after: number) => number;

/** NiFi's cron has six fields, seconds first, and a day has to match both of its day fields. Throws if it is not valid. */
export function parseCron(expression: string, timezone: string): CronSchedule {
  const fields = expression.trim().split(/\s+/);
  if (fields.length !== 6 && !expression.startsWith('@')) {
    throw new TestkitError('BAD_ARGUMENT', `needs six fields, from second to day of week, and has ${fields.length}`);
  }
  const { Cron } = require('croner') as typeof import('croner');
  const cron = new Cron(fields.join(' ').replaceAll('?', '*'), { utcOffset: 0, legacyMode: false });
  return (after) => {
    // NiFi keeps the zone's present offset, so the first run after a change of daylight saving time is an hour off.
    const offsetMs = zoneOffsetMs(timezone, after);
    return (cron.nextRun(new Date(after + offsetMs))?.getTime() ?? Infinity) - offsetMs;
  };
}
