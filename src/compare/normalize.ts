import { types } from 'node:util';
import { steadier } from '../golden/steady';
import type { GoldenItem } from '../golden/folder';
import { nodesOf } from './edits';
import { rowsOf, withoutFields } from './fields';
import type { Item, Recording } from './recording';

/** For a time that is cut to the second, and for a container whose clock is a little off. */
const MARGIN_MS = 2000;
const MINUTE_MS = 60_000;
/** A slow engine may need this long, so only later times on the flow's clock are told apart. */
const ALIKE_MINUTES = 5;
/** Versions 3 and 5 are made from a name, and so are data. */
const NAMED_UUID = /^.{14}[35]/;
/** An engine says this of itself. */
const ENGINE_ATTRIBUTES = ['user-agent', 'flow.id'];

/** The embedded engine gives this as its own address. */
const LOOPBACK = /\b127\.0\.0\.1\b/;

export interface NormalRules {
  readonly ignore: readonly (string | RegExp)[];
  readonly differsInEngine: boolean;
  /** Hears of what was left out. */
  readonly ignored: Set<string>;
}

/** The texts whose ids and times are data: what the test gave, and the flows' properties. */
export function fixedTexts(runs: readonly Recording[]): string[] {
  return runs.flatMap(({ given, graph }) => [
    ...given,
    JSON.stringify([nodesOf(graph).map((node) => 'properties' in node && node.properties), graph.parameterContexts]),
  ]);
}

/** Gives the function that takes out of a run's items what tells where and when it ran, and what the user ignores. */
export function normalizer(run: Recording, fixed: readonly string[], rules: NormalRules): (item: Item) => Item {
  const [{ ignored }, { hosts }] = [rules, run];
  const names = rules.ignore.filter((each) => typeof each === 'string');
  const patterns = rules.ignore.filter(types.isRegExp);
  for (const pattern of patterns) ignored.add(`text that matches ${pattern}, as you asked`);
  const [real, clock] = [run.realPeriod, run.clockPeriod].map(
    ([from, to]) => [from - MARGIN_MS, to + MARGIN_MS] as const,
  );
  const standIn = (token: string, atMs: number | undefined): string => {
    if (atMs === undefined && NAMED_UUID.test(token)) return token;
    ignored.add(atMs === undefined ? 'random UUIDs' : 'times of the run');
    if (atMs === undefined) return '<uuid>';
    const minutes = atMs >= real![0] && atMs <= real![1] ? 0 : Math.floor((atMs - clock![0]) / MINUTE_MS);
    // A time in another format is a difference.
    const format = token.replace(/\.\d+/, '').replace(/\d/g, '0');
    return `<time ${format}${minutes < ALIKE_MINUTES ? '' : `, ${minutes} min after the start`}>`;
  };
  const asked = [...names, ...names.map((name) => name.toLowerCase())];
  const steady = steadier({
    fixed,
    periods: [clock!, real!],
    timeZone: run.timeZone,
    ignore: [...names, ...(rules.differsInEngine ? ENGINE_ATTRIBUTES : [])],
    mask: [...patterns, hosts, ...(rules.differsInEngine ? [LOOPBACK] : [])],
    standIn,
  });
  const noteAsked = (name: string): void => void ignored.add(`${name}, as you asked`);
  const contentOf = (item: GoldenItem): Buffer => {
    if (names.includes('content')) return (noteAsked('content'), Buffer.alloc(0));
    const rows = names.length > 0 ? rowsOf(item) : undefined;
    return (rows && withoutFields(rows, names, noteAsked)) ?? item.content;
  };
  return (item) => {
    const own = Object.entries(item.attributes ?? {});
    // The names of headers come in lower case.
    const given =
      item.kind === 'request' ? Object.fromEntries(own.filter(([name]) => !asked.includes(name))) : item.attributes;
    const { name, attributes, content } = steady({ ...item, attributes: given, content: contentOf(item) });
    for (const [key, value] of own) {
      if (asked.includes(key)) noteAsked(key);
      else if (attributes![key] === undefined)
        ignored.add(`${item.kind === 'request' ? 'header' : 'attribute'} ${key}`);
      else if (attributes![key] !== value && hosts.test(value)) ignored.add('host names');
    }
    const isFlowFile = item.attributes?.['filename'] !== undefined && item.kind !== 'request';
    return { ...item, name: isFlowFile ? (attributes!['filename'] ?? '') : name, attributes, content };
  };
}
