import { groupBy } from '../common/collections';

const SHOWN_DIFFERENCES = 10;
/** How many spare items are searched for the one that is nearest to a missing one. */
const MAX_SEARCHED = 2000;
/** Once an item is missing the verdict is known, and further comparisons only serve the message. */
const MAX_COMPARISONS = 50_000;

/** How to compare a list of things with what a test expects of each. */
export interface ListComparison<Wanted, Found> {
  /** What a message calls an item, before its number. */
  readonly noun: string;
  readonly order: 'exact' | 'any';
  differences(wanted: Wanted, found: Found): string[];
  describe(item: Wanted | Found): string;
  /** Items that match have the same key. It spares comparing each item with every other. */
  keyOf?(item: Wanted | Found): string;
}

/** The first differences, each on a line of its own. Nothing if the lists match. */
export function compareLists<Wanted, Found>(
  wanted: readonly Wanted[],
  found: readonly Found[],
  how: ListComparison<Wanted, Found>,
): string {
  const differences = (want: number, find: number): string[] => how.differences(wanted[want]!, found[find]!);
  const isInOrder = wanted.length === found.length && wanted.every((_, at) => differences(at, at).length === 0);
  if (isInOrder) return '';
  // In exact order too, so that one missing row is not shown as a change to every row after it.
  const { missing, spare, isCut } = pair(wanted, found, how);
  if (missing.length + spare.length === 0) {
    if (how.order === 'any') return '';
    const at = wanted.findIndex((_, index) => differences(index, index).length > 0);
    const first = differences(at, at)[0];
    return `\n  they are in another order, which order: "any" allows\n  ${how.noun} ${at + 1}, ${first}`;
  }

  const lines: string[] = [];
  while (missing.length > 0 && lines.length < SHOWN_DIFFERENCES) {
    const want = missing.shift()!;
    const costs = spare
      .slice(0, MAX_SEARCHED)
      .map((find) => differences(want, find).length - (find === want ? 0.5 : 0));
    const [find] = costs.length > 0 ? spare.splice(costs.indexOf(Math.min(...costs)), 1) : [];
    const place = `${how.noun} ${want + 1}`;
    if (find === undefined) lines.push(`${place} is missing: ${how.describe(wanted[want]!)}`);
    else {
      const moved = find === want ? '' : ` (received as ${find + 1})`;
      lines.push(
        ...differences(want, find)
          .slice(0, SHOWN_DIFFERENCES)
          .map((each) => `${place}${moved}, ${each}`),
      );
    }
  }
  for (const find of spare.splice(0, isCut ? 0 : Math.max(0, SHOWN_DIFFERENCES - lines.length)))
    lines.push(`${how.noun} ${find + 1} is not expected: ${how.describe(found[find]!)}`);
  const left = Math.max(missing.length, spare.length);
  const rest = isCut ? ['the rest were not compared'] : left > 0 ? [`and ${left} more`] : [];
  return [...lines, ...rest].map((line) => `\n  ${line}`).join('');
}

/** Pairs as many as possible. One item may fit several patterns, so an earlier pattern gives way if it can. */
function pair<Wanted, Found>(
  wanted: readonly Wanted[],
  found: readonly Found[],
  how: ListComparison<Wanted, Found>,
): { missing: number[]; spare: number[]; isCut: boolean } {
  const keyOf = (item: Wanted | Found): string => how.keyOf?.(item) ?? '';
  const candidates = groupBy(found.keys(), (find) => keyOf(found[find]!));
  const free = new Map([...candidates].map(([key, all]) => [key, new Set(all)]));
  const owners = new Map<number, number>();
  const tried = new Set<number>();
  let comparisons = 0;
  const place = (want: number, key: string): boolean => {
    const fits = (find: number): boolean =>
      ++comparisons > 0 && how.differences(wanted[want]!, found[find]!).length === 0;
    for (const find of free.get(key) ?? []) {
      if (!fits(find)) continue;
      owners.set(find, want);
      return free.get(key)!.delete(find);
    }
    if (!free.get(key)?.size) return false;
    for (const find of candidates.get(key)!) {
      if (!owners.has(find) || tried.has(find) || !fits(find)) continue;
      tried.add(find);
      if (!place(owners.get(find)!, key)) continue;
      owners.set(find, want);
      return true;
    }
    return false;
  };
  const missing: number[] = [];
  let isCut = false;
  for (const [want, item] of wanted.entries()) {
    isCut = missing.length > 0 && comparisons > wanted.length + MAX_COMPARISONS;
    if (isCut) break;
    if (place(want, keyOf(item))) tried.clear();
    else missing.push(want);
  }
  return { missing, spare: [...found.keys()].filter((find) => !owners.has(find)), isCut };
}
