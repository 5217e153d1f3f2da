import { quoted } from '../common/suggest';
import { counted } from '../common/text';
import { show, type ExpectedRecord } from '../records/compare';
import { RECORD_FORMATS } from '../records/read';
import { describeBytes } from '../validators/describe';
import { compareLists } from '../validators/lists';
import { recordsMismatch, type RecordOptions } from '../validators/records';
import type { Mismatch } from '../validators/validator';
import {
  about,
  checkOneOf,
  choice,
  convert,
  count,
  fields,
  list,
  oneOrMore,
  text,
  type FieldsOf,
  type Shape,
  type Shapes,
} from './shapes';
import { isText } from './stubs';
import { CONTENT, contentOf, LIMITS, records, textOrPattern } from './values';

// FlowFiles, output files and requests are all items: a content, and some named texts such as attributes.

export interface Item {
  readonly name: string;
  readonly content: Buffer;
}

/** A text that an item must have, such as an attribute. */
export interface Trait<Found> {
  readonly label: string;
  readonly wanted: string | RegExp;
  of(item: Found): string | undefined;
}

export const trait = <Found>(
  label: string,
  wanted: string | RegExp | undefined,
  of: Trait<Found>['of'],
): Trait<Found>[] => (wanted === undefined ? [] : [{ label, wanted, of }]);

export interface ExpectedItem<Found> {
  readonly traits: readonly Trait<Found>[];
  readonly content?: RegExp | (() => Buffer);
  readonly records?: readonly ExpectedRecord[];
}

/** An item with a content or records, and the further keys `own`. */
export function itemOf<Found, Own extends Shapes>(
  own: Own,
  traitsOf: (value: FieldsOf<Own>) => Trait<Found>[],
): Shape<ExpectedItem<Found>> {
  const common = {
    content: about('The whole content, or { matches: REGEX }.', textOrPattern),
    file: CONTENT.file,
    records: about('The records in the content.', records),
  };
  return convert(fields({ ...own, ...common }), (given) => {
    checkOneOf(given, ['content', 'file', 'records']);
    const { content, file, records } = given as FieldsOf<typeof common>;
    const whole =
      file !== undefined ? contentOf({ file }) : typeof content === 'string' ? contentOf({ content }) : content;
    return { traits: traitsOf(given as FieldsOf<Own>), content: whole, records };
  });
}

export function headerTraits<Found>(
  wanted: Readonly<Record<string, string | RegExp>> | undefined,
  headersOf: (item: Found) => Headers,
): Trait<Found>[] {
  return Object.entries(wanted ?? {}).flatMap(([name, value]) =>
    trait<Found>(`header ${name}`, value, (item) => headersOf(item).get(name) ?? undefined),
  );
}

export function itemList<Found, Own extends Shapes>(
  own: Own,
  traitsOf: (value: FieldsOf<Own>) => Trait<Found>[],
): Shape<ExpectedItem<Found>[]> {
  return list(itemOf(own, traitsOf));
}

export const files = itemList({ name: about('Its path in the folder.', textOrPattern) }, ({ name }) =>
  trait<Item>('name', name, (item) => item.name),
);

export function checkExpects(values: object, ...keys: readonly string[]): void {
  if (!keys.some((key) => key in values)) throw new Error(`this step expects nothing. Give one of ${quoted(keys)}`);
  if ('mask' in values && !('golden' in values)) throw new Error('"mask" is only for "golden"');
}

/** The keys that every check of items has beside its list. */
export const ITEM_CHECK = {
  count: about('Exactly this many, whatever they hold.', count),
  records: about('The records of all of them together.', records),
  order: about('Whether the order of the list, and of records, counts. Default exact.', choice('exact', 'any')),
  ignore: about('Fields of records that do not count. With golden: attributes to leave out.', oneOrMore(text)),
  format: about('The format of records. By default the content tells.', choice(...RECORD_FORMATS)),
  delimiter: about('For CSV.', text),
  escape: about('For CSV: what stands before a quote inside quotes.', text),
  columns: about('For CSV with no header line: the names of its columns.', list(text)),
  ...LIMITS,
};

/** `order` is that of the items, and `check.order` that of records. */
export function itemsMismatch<Found extends Item>(
  noun: string,
  wanted: readonly ExpectedItem<Found>[] | undefined,
  found: readonly Found[],
  check: FieldsOf<typeof ITEM_CHECK>,
  order = check.order ?? 'exact',
): Mismatch | undefined {
  const received = counted(found.length, noun);
  if (check.count !== undefined && check.count !== found.length)
    return { expected: `exactly ${counted(check.count, noun)}`, received };
  const inAll = check.records && recordsMismatch(check.records, found, check);
  if (inAll || !wanted) return inAll;

  const loaded = wanted.map((item) => ({
    ...item,
    content: typeof item.content === 'function' ? item.content() : item.content,
  }));
  const lines = compareLists(loaded, found, {
    noun,
    order,
    differences: (want, item) => differences(want, item, check),
    describe: (item) =>
      'traits' in item
        ? [...item.traits.map(({ label, wanted }) => `${label} ${show(wanted)}`), ...describeContent(item)].join(
            ', ',
          ) || 'any'
        : `${item.name} (${describeBytes(item.content)})`,
  });
  if (lines === '') return undefined;
  const [[want], [item]] = [loaded, found];
  const isOnePair =
    loaded.length === 1 && found.length === 1 && Buffer.isBuffer(want!.content) && !want!.content.equals(item!.content);
  return {
    expected: `exactly ${counted(wanted.length, noun)}`,
    received: received + lines,
    contents: isOnePair ? { name: item!.name, expected: want!.content as Buffer, received: item!.content } : undefined,
  };
}

type Loaded<Found> = Omit<ExpectedItem<Found>, 'content'> & { readonly content?: RegExp | Buffer };

function describeContent({ content, records }: Omit<Loaded<never>, 'traits'>): string[] {
  if (records) return [counted(records.length, 'record')];
  return content === undefined
    ? []
    : [Buffer.isBuffer(content) ? describeBytes(content) : `text that matches ${content}`];
}

function differences<Found extends Item>(want: Loaded<Found>, item: Found, options: RecordOptions): string[] {
  const lines = want.traits.flatMap((trait) => {
    const found = trait.of(item);
    if (isText(found, trait.wanted)) return [];
    return `${trait.label}: expected ${show(trait.wanted)}, received ${found === undefined ? 'none' : show(found)}`;
  });
  const { content, records } = want;
  if (content && !(Buffer.isBuffer(content) ? content.equals(item.content) : isText(item.content.toString(), content)))
    lines.push(`content: expected ${describeContent(want)[0]}, received ${describeBytes(item.content)}`);
  const mismatch = records && recordsMismatch(records, [item], options);
  const [first, ...rows] = mismatch?.received.split('\n  ') ?? [];
  return [...lines, ...(rows.length > 0 || first === undefined ? rows : [first])];
}
