import { Instant, OffsetDateTime, ZoneOffset } from '@js-joda/core';
import { catching, excerpt, JavaException, refusal } from './errors';
import { lazy, memoized } from './memo';
import { floorDiv } from './numbers';
import { translateForParsing } from './time/parse';
import { readPattern } from './time/pattern';
import { translateForPrinting, withJoda } from './time/print';
import { dateOfParts, type Parsed, resolveDate, resolveTime, startOfMonthOrYear, timeOfParts } from './time/resolve';
import { DAY, timeIn, type Zone } from './time/zones';
import { isSince, type Versioned } from './versions';

export { type Zone, zoneOf } from './time/zones';

const NANOS = 1_000_000_000n;
/** About the year 270,000, beyond which `Intl` knows no zones. */
const MAX_SECONDS = 8.5e12;

/** A `DateTimeFormatter` for `Locale.US`. Instants are epoch nanoseconds. */
export interface DatePattern {
  /** Throws `UNSUPPORTED` now, if the pattern cannot be used that way. */
  prepare(use: 'format' | 'parse'): void;
  format(instant: bigint, zone: Zone): string;
  /** Demands a date and a time, in the exact widths and letter case. `zone` applies if the text names none. */
  parse(text: string, zone: Zone): bigint;
  /**
   * As NiFi's `toDate` parses: in any letter case and width. Before 2.5.0, a date alone or a time alone
   * is taken in `defaultZone`, whatever `zone` or the text says.
   */
  parseLeniently(text: string, zone: Zone, defaultZone: Zone, version: Versioned): bigint;
}

function jodaInstant(instant: bigint): Instant {
  const seconds = floorDiv(instant, NANOS);
  if (Math.abs(Number(seconds)) > MAX_SECONDS) throw refusal('a date beyond the year 270,000');
  return Instant.ofEpochSecond(Number(seconds), Number(instant - seconds * NANOS));
}

/** `Instant.toString`. */
export function formatIsoInstant(instant: bigint): string {
  return jodaInstant(instant).toString();
}

function instantAt(seconds: number, nano = 0): bigint {
  return BigInt(seconds) * NANOS + BigInt(nano);
}

/** The offset or zone that the text names comes before `zone`. */
function secondsAt(wallTime: number, parsed: Parsed, zone: Zone, prefers?: 'earlier' | 'later'): number {
  return parsed.fields.X === undefined ? timeIn(parsed.zone ?? zone, wallTime, prefers) : wallTime - parsed.fields.X;
}

/** `Instant.from`. */
function wholeInstant(parsed: Parsed, zone: Zone): bigint {
  const [date, time] = [resolveDate(parsed), resolveTime(parsed)];
  if (!date || !time) throw new JavaException('it gives no whole date and time');
  const wallTime = date.toEpochDay() * DAY + time.second;
  return instantAt(secondsAt(wallTime, parsed, zone, parsed.isStandardTime ? 'later' : 'earlier'), time.nano);
}

/** NiFi's `FormatUtils.parseToInstant`, which 2.4.0 extended and 2.5.0 replaced. */
function lenientInstant(parsed: Parsed, zone: Zone, defaultZone: Zone, version: Versioned): bigint {
  const [date, time] = [resolveDate(parsed), resolveTime(parsed)];
  if (isSince(version, '2.5.0')) {
    const { second, nano } = time ?? timeOfParts(parsed);
    const wallTime = (date ?? dateOfParts(parsed)).toEpochDay() * DAY + (date ? second : second % DAY);
    return instantAt(secondsAt(wallTime, parsed, zone), nano);
  }
  if (date && time) return wholeInstant(parsed, zone);
  const day = date ?? (isSince(version, '2.4.0') ? startOfMonthOrYear(parsed) : undefined);
  if (day) return instantAt(timeIn(defaultZone, day.toEpochDay() * DAY));
  if (!time) throw new JavaException('it gives no whole date or time');
  return instantAt(timeIn(defaultZone, time.second % DAY), time.nano);
}

/** `DateTimeFormatter.ofPattern`, cached. Throws a `JavaException` for a pattern that Java rejects too. */
export const compileDatePattern = memoized((pattern): DatePattern => {
  const elements = readPattern(pattern);
  const printer = lazy(() => translateForPrinting(elements, pattern));
  const strict = lazy(() => translateForParsing(elements, pattern, false));
  const lenient = lazy(() => translateForParsing(elements, pattern, true));
  const reading = (text: string, read: () => bigint): bigint =>
    catching(
      () => withJoda(read),
      (cause) => {
        throw new JavaException(`${excerpt(text)} is no date as ${excerpt(pattern)}: ${cause.message}`, { cause });
      },
    );
  return {
    prepare(use) {
      (use === 'format' ? printer : lenient)();
    },
    format(nanos, zone) {
      const instant = jodaInstant(nanos);
      const offset = ZoneOffset.ofTotalSeconds(zone.offsetAt(instant.epochSecond()));
      return withJoda(() => printer()(OffsetDateTime.ofInstant(instant, offset), zone));
    },
    parse: (text, zone) => reading(text, () => wholeInstant(strict()(text), zone)),
    parseLeniently: (text, zone, defaultZone, version) =>
      reading(text, () => lenientInstant(lenient()(text), zone, defaultZone, version)),
  };
});
