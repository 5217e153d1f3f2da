import { TestkitError } from '../common/errors';
import { zoneOffsetMs } from '../common/zone-offset';

// NiFi's cron is Spring's. Node's cron libraries reject `LW` and `L-2`, and read `5L` and steps of weekdays differently.

/** Gives the next time after `after`, both in milliseconds since the epoch. Infinity if there is none. */
export type CronSchedule = (after: number) => number;

interface Field {
  readonly noun: string;
  readonly min: number;
  readonly max: number;
  /** The names of the values from 1 on. */
  readonly names?: readonly string[];
}

const SECOND: Field = { noun: 'second', min: 0, max: 59 };
const MINUTE: Field = { noun: 'minute', min: 0, max: 59 };
const HOUR: Field = { noun: 'hour', min: 0, max: 23 };
const DATE: Field = { noun: 'day of the month', min: 1, max: 31 };
const MONTH: Field = {
  noun: 'month',
  min: 1,
  max: 12,
  names: 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' '),
};
const WEEKDAY: Field = { noun: 'day of the week', min: 1, max: 7, names: 'MON TUE WED THU FRI SAT SUN'.split(' ') };

const MACROS: Readonly<Record<string, string>> = {
  '@yearly': '0 0 0 1 1 *',
  '@annually': '0 0 0 1 1 *',
  '@monthly': '0 0 0 1 * *',
  '@weekly': '0 0 0 * * 0',
  '@daily': '0 0 0 * * *',
  '@midnight': '0 0 0 * * *',
  '@hourly': '0 0 * * * *',
};

const DAY_MS = 86_400_000;
/** 29 February falls on a given weekday at least every 40 years. */
const SEARCHED_DAYS = 41 * 366;

interface Day {
  readonly date: number;
  /** From 1 for Monday to 7 for Sunday. */
  readonly weekday: number;
  readonly daysLeftInMonth: number;
}

type DayTest = (day: Day) => boolean;

/** NiFi's cron has six fields, seconds first, and a day has to match both of its day fields. Throws if it is not valid. */
export function parseCron(expression: string, timeZone: string): CronSchedule {
  const text = expression.trim();
  const fields = ((text.startsWith('@') && MACROS[text.toLowerCase()]) || text).split(/\s+/);
  if (fields.length !== 6) {
    throw new TestkitError('BAD_ARGUMENT', `needs six fields, from second to day of week, and has ${fields.length}`);
  }
  const listOf = (index: number, field: Field): number[] =>
    fields[index]!.split(',')
      .flatMap((part) => valuesOf(part, field))
      .sort((a, b) => a - b);
  const [seconds, minutes, hours, months] = [listOf(0, SECOND), listOf(1, MINUTE), listOf(2, HOUR), listOf(4, MONTH)];
  const dayFields = [fields[3]!.split(',').map(dateTest), fields[5]!.toUpperCase().split(',').map(weekdayTest)];

  function isChosen(midnight: Date): boolean {
    const [month, date] = [midnight.getUTCMonth() + 1, midnight.getUTCDate()];
    if (!months.includes(month)) return false;
    const daysLeftInMonth = new Date(Date.UTC(midnight.getUTCFullYear(), month, 0)).getUTCDate() - date;
    const day = { date, weekday: midnight.getUTCDay() || 7, daysLeftInMonth };
    return dayFields.every((tests) => tests.some((test) => test(day)));
  }

  function timeAfter(msOfDay: number): number | undefined {
    for (const hour of hours.filter((each) => (each + 1) * 3_600_000 > msOfDay)) {
      for (const minute of minutes) {
        const startMs = (hour * 60 + minute) * 60_000;
        const second = seconds.find((each) => startMs + each * 1000 > msOfDay);
        if (second !== undefined) return startMs + second * 1000;
      }
    }
    return undefined;
  }

  return (after) => {
    // NiFi keeps the zone's present offset, so the first run after a change of daylight saving time is an hour off.
    const offsetMs = zoneOffsetMs(timeZone, after);
    const wallTime = after + offsetMs;
    for (let days = 0; days < SEARCHED_DAYS; days++) {
      const midnight = (Math.floor(wallTime / DAY_MS) + days) * DAY_MS;
      const time = isChosen(new Date(midnight)) ? timeAfter(wallTime - midnight) : undefined;
      if (time !== undefined) return midnight + time - offsetMs;
    }
    return Infinity;
  };
}

/** `L` is the last day, `L-2` two days before it, `LW` the last workday, and `15W` the workday nearest to the 15th. */
function dateTest(part: string): DayTest {
  if (part === 'LW')
    return ({ weekday, daysLeftInMonth: left }) => (weekday === 5 ? left <= 2 : weekday < 5 && left === 0);
  const fromEnd = /^L(?:-([1-9]\d*))?$/.exec(part);
  if (fromEnd) return ({ daysLeftInMonth }) => daysLeftInMonth === Number(fromEnd[1] ?? 0);
  if (part.endsWith('W')) {
    const wanted = valueOf(part.slice(0, -1), DATE);
    return ({ date, weekday, daysLeftInMonth }) =>
      (weekday <= 5 && date === wanted) ||
      (weekday === 5 && date === wanted - 1 && daysLeftInMonth > 0) ||
      (weekday === 1 && (date === wanted + 1 || (wanted === 1 && date === 3)));
  }
  const dates = valuesOf(part === '?' ? '*' : part, DATE);
  return ({ date }) => dates.includes(date);
}

/** `FRIL` is the last Friday of the month, and `FRI#2` the second. */
function weekdayTest(part: string): DayTest {
  const [, name, ordinal] = /^(\w+)(?:L|#([1-9]\d*))$/.exec(part) ?? [];
  const weekdays = (name ? [valueOf(name, WEEKDAY)] : valuesOf(part === '?' ? '*' : part, WEEKDAY)).map(
    (each) => each || 7,
  );
  return ({ date, weekday, daysLeftInMonth }) =>
    weekdays.includes(weekday) && (!name || (ordinal ? Math.ceil(date / 7) === Number(ordinal) : daysLeftInMonth < 7));
}

/** The values of `*`, `5` or `1-5`, each of which may have a step such as `/2`. */
function valuesOf(part: string, field: Field): number[] {
  const [, from, to, step] = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/(0*[1-9]\d*))?$/.exec(part) ?? reject(part, field);
  let first = from === undefined ? field.min : valueOf(from, field);
  const last = to === undefined ? (from === undefined || step ? field.max : first) : valueOf(to, field);
  if (field === WEEKDAY && to !== undefined) first %= 7;
  if (first > last) reject(part, field);
  const stride = Number(step ?? 1);
  return Array.from({ length: Math.floor((last - first) / stride) + 1 }, (_, index) => first + index * stride);
}

function valueOf(text: string, field: Field): number {
  const value = /^\d+$/.test(text) ? Number(text) : (field.names?.indexOf(text.toUpperCase()) ?? -1) + 1 || NaN;
  // Sunday is 0 as well as 7.
  return value <= field.max && value >= (field === WEEKDAY ? 0 : field.min) ? value : reject(text, field);
}

function reject(text: string, { noun }: Field): never {
  throw new TestkitError('BAD_ARGUMENT', `has "${text}", which is not valid as the ${noun}`);
}
