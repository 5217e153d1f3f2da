import { createHash } from 'node:crypto';
import { groupBy } from '../common/collections';
import type { Pair } from './pair';
import type { Item } from './recording';

/** An item as it is compared. */
export interface Entry {
  readonly raw: Item;
  readonly item: Item;
  /** Its component, under the id that both sides share. */
  readonly id: string | undefined;
  /** Entries are compared with those of the same place. */
  readonly place: string;
  /** It is equal for entries that do not differ. */
  readonly key: string;
}

/** An entry that only one side has, or two that are most likely the same thing, changed. */
export type Mismatch = Pair<Entry | undefined>;

/** Past this many combinations, entries are paired in their sorted order. */
const MAX_WEIGHED = 10_000;
const WEIGHED_BYTES = 4096;

export function entryOf(raw: Item, item: Item, id: string | undefined): Entry {
  const place = JSON.stringify([raw.kind, id, raw.relationship]);
  const facts = JSON.stringify([item.name, item.attributes]);
  return { raw, item, id, place, key: createHash('sha256').update(facts).update(item.content).digest('base64') };
}

/** The entries of each side that the other lacks. Order does not count. */
export function unmatched([before, after]: Pair<readonly Entry[]>): Pair<Entry[]> {
  const rest = groupBy(after, ({ place, key }) => place + key);
  return [before.filter(({ place, key }) => !rest.get(place + key)?.pop()), [...rest.values()].flat()];
}

/** Pairs what `unmatched` has left, place by place: first by name and content, then by name, then by likeness. */
export function paired(sides: Pair<readonly Entry[]>): Mismatch[] {
  const pairs: Mismatch[] = [];
  const taken = new Set<Entry>();
  const keys: ((entry: Entry) => string)[] = [
    ({ item }) => `${item.name}\0${createHash('sha256').update(item.content).digest('base64')}`,
    ({ item }) => item.name,
    // Two unread files, or two steps, are never the same thing.
    ({ item }) => (item.kind === 'unread' || item.kind === 'step' ? item.name : ''),
  ];
  for (const keyOf of keys) {
    const [olds, news] = sides.map((entries) =>
      groupBy(
        entries.filter((entry) => !taken.has(entry)),
        (entry) => entry.place + keyOf(entry),
      ),
    );
    for (const [key, group] of olds!) {
      for (const pair of likeliest(group, news!.get(key) ?? [])) {
        pairs.push(pair);
        taken.add(pair[0]).add(pair[1]);
      }
    }
  }
  const [gone, extra] = sides.map((entries) => entries.filter((entry) => !taken.has(entry)));
  return [
    ...pairs,
    ...gone!.map((entry): Mismatch => [entry, undefined]),
    ...extra!.map((entry): Mismatch => [undefined, entry]),
  ];
}

function likeliest(olds: readonly Entry[], news: readonly Entry[]): Pair<Entry>[] {
  const combinations = olds.length * news.length;
  if (combinations <= 1 || combinations > MAX_WEIGHED) {
    const [from, to] = [olds, news].map((entries) =>
      entries.toSorted((first, second) => Buffer.compare(first.item.content, second.item.content)),
    );
    return from!.slice(0, to!.length).map((entry, index) => [entry, to![index]!]);
  }
  const wordsOf = ({ item }: Entry): string[] =>
    `${item.name} ${JSON.stringify(item.attributes)} ${item.content.toString('latin1', 0, WEIGHED_BYTES)}`.split(/\W+/);
  const sets = news.map((entry) => new Set(wordsOf(entry)));
  const scored = olds.flatMap((old) => {
    const words = [...new Set(wordsOf(old))];
    return news.map((fresh, index) => ({ old, fresh, score: words.filter((word) => sets[index]!.has(word)).length }));
  });
  const taken = new Set<Entry>();
  return scored
    .sort((first, second) => second.score - first.score)
    .filter(({ old, fresh }) => !taken.has(old) && !taken.has(fresh) && taken.add(old).add(fresh))
    .map(({ old, fresh }) => [old, fresh]);
}
