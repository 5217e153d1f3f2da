import { ChronoField, LocalDate, LocalTime, YearMonth } from '@js-joda/core';
import { JavaException, refusal } from '../errors';
import type { Zone } from './zones';

/** What a text gave, by pattern letter. `n` also holds a fraction, and `X` any offset in seconds. */
export interface Parsed {
  readonly fields: Partial<Record<string, number>>;
  zone?: Zone;
  /** A name such as EST picks the second of two equal wall-clock times. */
  isStandardTime?: boolean;
}

/** The one value that several fields give. */
function agreed(what: string, ...values: (number | undefined)[]): number | undefined {
  const given = new Set(values.filter((value) => value !== undefined));
  if (given.size > 1) throw new JavaException(`it disagrees with itself about the ${what}`);
  return [...given][0];
}

function upTo(max: number, value: number | undefined): number | undefined {
  if (value !== undefined && (value < 0 || value > max)) throw new JavaException(`${value} is not within 0 to ${max}`);
  return value;
}

function checkYear(year: number): number {
  if (Math.abs(year) > 999_999_999) throw new JavaException(`there is no year ${year}`);
  if (Math.abs(year) > 270_000) throw refusal(`the year ${year}`);
  return year;
}

/** The date of Java's smart resolver, for which 31 April is 30 April. */
export function resolveDate({ fields: { u, y, Y, M, d, D, E } }: Parsed): LocalDate | undefined {
  if (y !== undefined && (y < 1 || y > 1e9)) throw new JavaException(`there is no year ${y}`);
  if (u !== undefined && u < 1 && y !== undefined) throw refusal('a date with both "u" and "y" before the year 1');
  const year = agreed('year', u, y);
  if (year === undefined || ((M === undefined || d === undefined) && D === undefined)) return undefined;
  checkYear(year);
  if (Y !== undefined) throw refusal('a date with both "Y" and "y"');
  const isByMonth = M !== undefined && d !== undefined;
  const day =
    isByMonth && Math.min(ChronoField.DAY_OF_MONTH.checkValidIntValue(d), YearMonth.of(year, M).lengthOfMonth());
  const date = day ? LocalDate.of(year, M, day) : LocalDate.ofYearDay(year, D!);
  agreed('day of the week', E, date.dayOfWeek().value());
  agreed('day of the year', D, date.dayOfYear());
  agreed('month', M, date.monthValue());
  if (!isByMonth) agreed('day', d, date.dayOfMonth());
  return date;
}

/** For fields that make no whole date: what is missing is that of 1 January 1970. */
export function dateOfParts({ fields: { u, y, M = 1, d = 1 } }: Parsed): LocalDate {
  return LocalDate.of(checkYear(u ?? y ?? 1970), M, d);
}

/** `YearMonth.from`, or else `Year.from`, which also takes over from a month that does not exist. */
export function startOfMonthOrYear({ fields: { u, y, M = 1 } }: Parsed): LocalDate | undefined {
  const year = u ?? y;
  return year === undefined ? undefined : LocalDate.of(checkYear(year), M >= 1 && M <= 12 ? M : 1, 1);
}

interface TimeOfDay {
  readonly second: number;
  readonly nano: number;
}

/** For fields that make no whole time: what is missing is zero, and a fraction counts only beside its second. */
export function timeOfParts(parsed: Parsed): TimeOfDay {
  const { m = 0, s, n = 0 } = parsed.fields;
  return {
    second: LocalTime.of(resolveHour(parsed).hour ?? 0, m, s ?? 0).toSecondOfDay(),
    nano: s === undefined ? 0 : n,
  };
}

function resolveHour({ fields: { H, k, K, h, a } }: Parsed): { hour?: number; ofHalfDay?: number } {
  const ofHalfDay = agreed('hour', K, h === undefined ? h : upTo(12, h)! % 12);
  const fromHalves = a === undefined || ofHalfDay === undefined ? undefined : upTo(1, a)! * 12 + upTo(11, ofHalfDay)!;
  return { hour: agreed('hour', H, k === undefined ? k : upTo(24, k)! % 24, fromHalves), ofHalfDay };
}

/** The time of day, in which 24:00 is allowed. An hour of the clock without AM or PM gives none. */
export function resolveTime(parsed: Parsed): TimeOfDay | undefined {
  const { a, m, s, n } = parsed.fields;
  const { hour: given, ofHalfDay } = resolveHour(parsed);
  let hour = given;
  if (a !== undefined && [hour, m, s, n].every((value) => value === undefined)) hour = upTo(1, a)! * 12 + 6;
  upTo(999_999_999, n);
  if (hour === undefined) {
    upTo(59, m);
    upTo(59, s);
    upTo(11, ofHalfDay);
    upTo(1, a);
  }
  if (hour === undefined || (m === undefined && (s ?? n) !== undefined) || (s === undefined && n !== undefined)) {
    return undefined;
  }
  agreed('hour', ofHalfDay, hour % 12);
  agreed('half of the day', a, Number(hour % 24 >= 12));
  if (hour === 24 && !m && !s && !n) return { second: 86_400, nano: 0 };
  return { second: LocalTime.of(hour, m ?? 0, s ?? 0).toSecondOfDay(), nano: n ?? 0 };
}
