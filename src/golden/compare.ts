import { groupBy } from '../common/collections';
import { counted } from '../common/text';
import { show } from '../records/compare';
import { describeBytes } from '../validators/describe';
import { compareLists } from '../validators/lists';
import type { Mismatch } from '../validators/validator';
import type { GoldenItem } from './folder';

/** Engines do not keep one order between runs, so a golden folder has an order of its own. */
export function sorted(items: readonly GoldenItem[]): GoldenItem[] {
  const byKey = groupBy(items, keyOf);
  return [...byKey.keys()].sort().flatMap((key) => byKey.get(key)!);
}

export function goldenMismatch(
  folder: string,
  noun: string,
  stored: readonly GoldenItem[],
  received: readonly GoldenItem[],
): Mismatch | undefined {
  const lines = compareLists(stored, received, {
    noun,
    order: 'any',
    differences,
    describe: ({ name, content }) => `${name} (${describeBytes(content)})`,
    keyOf,
  });
  if (lines === '') return undefined;
  const without = (items: readonly GoldenItem[], others: readonly GoldenItem[]): GoldenItem | undefined => {
    const contents = new Set(others.map(({ content }) => content.toString('latin1')));
    return items.find(({ content }) => !contents.has(content.toString('latin1')));
  };
  const [old, fresh] = [without(stored, received), without(received, stored)];
  return {
    expected: `the ${counted(stored.length, noun)} in ${folder}`,
    received: counted(received.length, noun) + lines,
    contents:
      old && fresh?.name === old.name ? { name: old.name, expected: old.content, received: fresh.content } : undefined,
  };
}

function keyOf({ name, content, attributes = {} }: GoldenItem): string {
  const pairs = Object.entries(attributes).map((pair) => pair.join('='));
  return [name, content.toString('latin1'), ...pairs.sort()].join('\0');
}

function differences(old: GoldenItem, fresh: GoldenItem): string[] {
  const change = (place: string, from: string | undefined, to: string | undefined): string[] =>
    from === to
      ? []
      : [
          `${place}: expected ${from === undefined ? 'none' : show(from)}, received ${to === undefined ? 'none' : show(to)}`,
        ];
  const names = new Set([...Object.keys(old.attributes ?? {}), ...Object.keys(fresh.attributes ?? {})]);
  return [
    ...(old.attributes && fresh.attributes ? [] : change('name', old.name, fresh.name)),
    ...[...names].flatMap((name) => change(`attribute ${name}`, old.attributes?.[name], fresh.attributes?.[name])),
    ...(old.content.equals(fresh.content)
      ? []
      : [`content of ${old.name}: expected ${describeBytes(old.content)}, received ${describeBytes(fresh.content)}`]),
  ];
}
