import type { Zone } from '../java/dates';
import { excerpt, JavaException, refusal } from '../java/errors';
import { lazy } from '../java/memo';
import { exactLong, floorDiv, parseLong } from '../java/numbers';
import { trim } from '../java/strings';
import type { Run } from './term';

export const NANOS_PER_MILLI = 1_000_000n;

/** js-joda is slow to load, and most flows have no dates. */
export const dates = lazy(() => require('../java/dates') as typeof import('../java/dates'));

export function millisOf(instant: bigint): bigint {
  return exactLong(floorDiv(instant, NANOS_PER_MILLI));
}

export function defaultZone({ scope }: Run): Zone {
  return dates().zoneOf(scope.clock?.timeZone ?? 'Etc/UTC');
}

const DATE_TEXT = 'EEE MMM dd HH:mm:ss zzz';
const START_OF_1900 = -2_208_988_800_000n;

/** `Date.toString`. */
export function dateToText(millis: bigint, run: Run): string {
  // java.util.Date has a calendar and zones of its own for early dates.
  if (millis < START_OF_1900) throw refusal('a date before 1900 as text; use format()');
  return dates()
    .compileDatePattern(`${DATE_TEXT} y`)
    .format(millis * NANOS_PER_MILLI, defaultZone(run));
}

export function instantToText(instant: bigint): string {
  return dates().formatIsoInstant(instant);
}

const IMPLICIT_DATES: readonly (readonly [RegExp, string])[] = [
  [/^([a-zA-Z]{3} ){2}\d\d \d\d:\d\d:\d\d .* \d{4}$/, `${DATE_TEXT} yyyy`],
  [/^\d{4}\/\d\d\/\d\d \d\d:\d\d:\d\d(\.\d{3})?$/, 'yyyy/MM/dd HH:mm:ss[.SSS]'],
];

/** A text where a function wants a date. */
export function dateFromText(untrimmed: string, run: Run): bigint {
  const text = trim(untrimmed);
  if (/^\d+$/.test(text)) return parseLong(text);
  const pattern = IMPLICIT_DATES.find(([form]) => form.test(text))?.[1];
  if (!pattern) throw new JavaException(`${excerpt(text)} is not a date; parse it with toDate(pattern) first`);
  const zone = defaultZone(run);
  return millisOf(dates().compileDatePattern(pattern).parseLeniently(text, zone, zone, run));
}

const IMPLICIT_INSTANTS: readonly (readonly [RegExp, string])[] = [
  [/^\d{4}-\d\d-\d\dT\d\d:\d\d(:[0-5]\d(\.\d{0,9})?)?(Z|[+-]\d\d:\d\d)$/i, "uuuu-MM-dd'T'HH:mm[:ss[.S]]XXX"],
  [
    /^([a-z]{3}, )?\d\d? [a-z]{3} \d{4} \d\d:\d\d(:\d\d)? (GMT|[+-]\d{4})$/i,
    "[EEE, ]d MMM uuuu HH:mm[:ss] ['GMT'][XX]",
  ],
];

/** A text where a function wants an instant: milliseconds, ISO 8601 or RFC 1123. */
export function instantFromText(untrimmed: string, run: Run): bigint {
  const text = trim(untrimmed);
  if (/^\d+$/.test(text)) return parseLong(text) * NANOS_PER_MILLI;
  const pattern = IMPLICIT_INSTANTS.find(([form]) => form.test(text))?.[1];
  const utc = dates().zoneOf('UTC');
  if (pattern) return dates().compileDatePattern(pattern).parseLeniently(text, utc, utc, run);
  if (/\dT\d\d:\d\d.*[Z+-]|\d \w+ \d+ \d+:\d.* (GMT|[+-])/i.test(text)) throw refusal(`${excerpt(text)} as an instant`);
  throw new JavaException(`${excerpt(text)} is not an instant; parse it with toInstant(pattern, zone) first`);
}
