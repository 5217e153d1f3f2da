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

/** The date of Java's smart resolver, for which 31 April is 30 April. */
export function resolveDate({ fields: { u, y, Y, M, d, D, E } }: Parsed): LocalDate | undefined {
  if (y !== undefined && (y < 1 || y > 1e9)) throw new JavaException(`there is no year ${y}`);
  if (u !== undefined && u < 1 && y !== undefined) throw refusal('a date with both "u" and "y" before the year 1');
  const year = agreed('year', u, y);
  if (year === undefined || ((M === undefined || d === undefined) && D === undefined)) return undefined;
  if (Math.abs(year) > 999_999_999) throw new JavaException(`there is no year ${year}`);
  if (Math.abs(year) > 270_000 || Y !== undefined)
    throw refusal(Y ? 'a date with both "Y" and "y"' : `the year ${year}`);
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

/** The time of day, in which 24:00 is allowed. An hour of the clock without AM or PM gives none. */
export function resolveTime({ fields }: Parsed): { second: number; nano: number } | undefined {
  const { H, k, K, h, a, m, s, n } = fields;
  const ofHalfDay = agreed('hour', K, h === undefined ? h : upTo(12, h)! % 12);
  const fromHalves = a === undefined || ofHalfDay === undefined ? undefined : upTo(1, a)! * 12 + upTo(11, ofHalfDay)!;
  let hour = agreed('hour', H, k === undefined ? k : upTo(24, k)! % 24, fromHalves);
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
