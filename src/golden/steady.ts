import { isUtf8 } from 'node:buffer';
import { stringify } from 'lossless-json';
import { zoneOffsetMs } from '../common/zone-offset';
import { isAvro } from '../records/avro';
import { readTable } from '../records/read';
import type { GoldenItem } from './folder';

/** These say where and when a flow ran, and nothing of what it did. */
const CHANGING_ATTRIBUTES = new RegExp(
  `^(${[
    'uuid',
    'file\\.(lastModifiedTime|lastAccessTime|creationTime|owner|group|permissions)',
    'merge\\.bin\\.age',
    'invokehttp\\.request\\.duration',
    'restlistener\\.remote\\.source\\.host',
    'http\\.(remote\\.(addr|host)|local\\.name)',
    's2s\\.(host|address)',
    '(tcp|udp|syslog)\\.sender(\\.port)?',
    'executesql\\.query\\.(duration|executiontime|fetchtime)',
  ].join('|')})$`,
);

const UUID = String.raw`[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}`;
const ISO_TIME = String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?`;
/** As in an HTTP header, and as Java prints a date. */
const WORDED_TIME = String.raw`[a-z]{3}, \d\d? [a-z]{3} \d{4} [\d:]{8} GMT|[a-z]{3} [a-z]{3} \d\d [\d:]{8} [a-z]{3,4} \d{4}`;
const COMPACT_TIME = String.raw`\d{8}[T_-]?\d{6}(?:\d{3})?`;
const TOKEN = new RegExp(`(${UUID})|(?<![\\d.])(?:${ISO_TIME}|${WORDED_TIME}|${COMPACT_TIME}|\\d{13})(?!\\d)`, 'gi');

export interface SteadyRules {
  /** Texts whose ids and times are the same on each run. */
  readonly fixed: Iterable<string>;
  /** When the run took place. Other times are data. */
  readonly periods: readonly (readonly [fromMs: number, toMs: number])[];
  readonly timeZone: string;
  readonly ignore: readonly string[];
  readonly mask: readonly RegExp[];
  /** What stands for an id, or for a time of the run, which comes with the moment that it names. */
  readonly standIn?: (token: string, atMs: number | undefined) => string;
}

/** Gives the function that takes out of an item what changes on each run. */
export function steadier(rules: SteadyRules): (item: GoldenItem) => GoldenItem {
  const { fixed, periods, timeZone, ignore, mask } = rules;
  const { standIn = (_, atMs) => (atMs === undefined ? '<uuid>' : '<time>') } = rules;
  const kept = new Set([...fixed].flatMap((text) => text.match(TOKEN) ?? []).map((token) => token.toLowerCase()));
  const offsets = [...new Set([0, ...periods.flat().map((ms) => zoneOffsetMs(timeZone, ms))])];
  const steadyTime = (token: string): string => {
    const atMs = offsets
      .map((offset) => msOf(token) - offset)
      .find((ms) => periods.some(([from, to]) => ms >= from && ms <= to));
    return atMs === undefined ? token : standIn(token, atMs);
  };
  const patterns = mask.map((each) => new RegExp(each, `${each.flags.replace(/[gy]/g, '')}g`));
  const steady = (text: string): string =>
    patterns
      .reduce((masked, pattern) => masked.replace(pattern, (found) => found && '<masked>'), text)
      .replace(TOKEN, (token, uuid: string | undefined) =>
        kept.has(token.toLowerCase()) ? token : uuid ? standIn(token, undefined) : steadyTime(token),
      );
  return ({ name, attributes, storedAs, content }) => ({
    name: steady(name),
    attributes:
      attributes &&
      Object.fromEntries(
        Object.keys(attributes)
          .filter((key) => !CHANGING_ATTRIBUTES.test(key) && !ignore.includes(key))
          .sort()
          .map((key) => [key, steady(attributes[key]!)]),
      ),
    storedAs,
    content: isUtf8(content) ? Buffer.from(steady(content.toString())) : content,
  });
}

/** Avro has random bytes in it, and no reviewer can read it, so its records stand for it. */
export function readable(item: GoldenItem): GoldenItem {
  if (!isAvro(item.content)) return item;
  const text = stringify(readTable(item.content, item.name).rows, undefined, 2);
  return { ...item, storedAs: 'records', content: Buffer.from(`${text}\n`) };
}

/** A time with no zone is read as UTC. */
function msOf(token: string): number {
  if (/^\d{13}$/.test(token)) return Number(token);
  const iso = token.replace(/^(\d{4})(\d\d)(\d\d)\D?(\d\d)(\d\d)(\d\d).*/, '$1-$2-$3T$4:$5:$6');
  if (/^\d/.test(iso)) return Date.parse(/(Z|[+-]\d\d:?\d\d)$/i.test(iso) ? iso : `${iso}Z`);
  return Date.parse(token.replace(/ [a-z]{3,4}(?= \d{4}$)/i, ' UTC'));
}
