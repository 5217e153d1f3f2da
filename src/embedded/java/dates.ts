import { Instant, OffsetDateTime, ZoneOffset } from '@js-joda/core';
import { catching, excerpt, JavaException, refusal } from './errors';
import { lazy, memoized } from './memo';
import { floorDiv } from './numbers';
import { translateForParsing } from './time/parse';
import { readPattern } from './time/pattern';
import { translateForPrinting, withJoda } from './time/print';
import { type Parsed, resolveDate, resolveTime } from './time/resolve';
import { timeIn, type Zone } from './time/zones';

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
   * As NiFi's `toDate` parses: in any letter case and width. A date alone, or a time alone,
   * is taken in `defaultZone`, whatever `zone` or the text says.
   */
  parseLeniently(text: string, zone: Zone, defaultZone: Zone): bigint;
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

function instantOf(parsed: Parsed, zone: Zone, zoneOfParts?: Zone): bigint {
  const [date, time] = [resolveDate(parsed), resolveTime(parsed)];
  if (!(date && time) && !(zoneOfParts && (date ?? time))) {
    throw new JavaException(`it gives no whole date ${zoneOfParts ? 'or' : 'and'} time`);
  }
  const wallTime = date ? date.toEpochDay() * 86_400 + (time?.second ?? 0) : time!.second % 86_400;
  let seconds: number;
  if (!date || !time) seconds = timeIn(zoneOfParts!, wallTime);
  else if (parsed.fields.X !== undefined) seconds = wallTime - parsed.fields.X;
  else seconds = timeIn(parsed.zone ?? zone, wallTime, parsed.isStandardTime ? 'later' : 'earlier');
  return BigInt(seconds) * NANOS + BigInt(time?.nano ?? 0);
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
    parse: (text, zone) => reading(text, () => instantOf(strict()(text), zone)),
    parseLeniently: (text, zone, defaultZone) => reading(text, () => instantOf(lenient()(text), zone, defaultZone)),
  };
});
