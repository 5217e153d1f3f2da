import { ZoneOffset } from '@js-joda/core';
import { zoneOffsetMs } from '../../../common/zone-offset';
import { excerpt, JavaException, refusal } from '../errors';
import { memoized } from '../memo';
import { zoneName } from './zone-names';

/** A `ZoneId`. Times are epoch seconds, and offsets are seconds. */
export interface Zone {
  readonly id: string;
  offsetAt(time: number): number;
  nameAt(time: number, style: 'short' | 'long'): string;
}

export const DAY = 86_400;
const END_OF_1971 = 63_072_000;

/** The seconds of `+h`, `+hh:mm`, `+hhmmss` and their like. */
export function offsetSeconds(text: string): number {
  const [hours = 0, minutes = 0, seconds = 0] = (text.match(/\d\d?/g) ?? []).map(Number);
  const total = hours * 3600 + minutes * 60 + seconds;
  if (minutes > 59 || seconds > 59 || total > 18 * 3600) throw new JavaException(`The offset ${text} is out of range`);
  return text.includes('-') ? 0 - total : total;
}

function fixedZone(prefix: string, offset: number): Zone {
  const id = prefix && offset === 0 ? prefix : prefix + ZoneOffset.ofTotalSeconds(offset).id();
  return { id, offsetAt: () => offset, nameAt: (_, style) => (/^(UTC|GMT)$/.test(id) ? zoneName(id, 0, style) : id) };
}

function regionZone(id: string): Zone {
  const offsetAt = (time: number): number => zoneOffsetMs(id, time * 1000) / 1000;
  return {
    id,
    offsetAt,
    nameAt(time, style) {
      if (time < END_OF_1971) throw refusal(`the name of the time zone ${id} before 1972`);
      return zoneName(id, offsetAt(time), style);
    },
  };
}

/** `Intl` ignores case, and knows old three-letter names that `ZoneId` does not. */
function isRegion(id: string): boolean {
  if (/^[A-Z]{3}$/i.test(id)) return /^(CET|EET|MET|WET|UCT|PRC|ROK)$/.test(id);
  try {
    const known = new Intl.DateTimeFormat('en-US', { timeZone: id }).resolvedOptions().timeZone;
    return known.toLowerCase() === id.toLowerCase() ? known === id : !/(^|\/)[a-z]|[A-Z]{5}/.test(id);
  } catch {
    return false;
  }
}

/** `ZoneId.of`. */
export const zoneOf = memoized((id): Zone => {
  // The default zone needs no rules, and `Intl` is slow to start.
  if (id === 'Etc/UTC') return { ...fixedZone('UTC', 0), id };
  const fixed = /^(?:Z|(UTC|GMT|UT)?([+-](?:\d|\d\d(?::\d\d){0,2}|\d{4}|\d{6}))?)$/.exec(id);
  if (fixed && id !== '') return fixedZone(fixed[1] ?? '', offsetSeconds(fixed[2] ?? ''));
  if (!isRegion(id)) throw new JavaException(`${excerpt(id)} is not a time zone; try one such as UTC or Europe/Paris`);
  return regionZone(id);
});

/** The epoch seconds of a wall-clock time. A time in a gap moves forward; of two in an overlap, `prefers` picks one. */
export function timeIn(zone: Zone, wallTime: number, prefers: 'earlier' | 'later' = 'earlier'): number {
  const candidates = [-DAY, DAY].map((shift) => wallTime - zone.offsetAt(wallTime + shift));
  const valid = candidates.filter((time) => time + zone.offsetAt(time) === wallTime);
  return valid.at(prefers === 'earlier' ? 0 : -1) ?? candidates[0]!;
}
