import { messageOf } from '../common/errors';
import { checkOptions, oneOf, TEXTS } from '../common/options';
import { counted } from '../common/text';
import { checkRecords, rowDifferences, rowKeys, show, type ExpectedRecord, type FoundRow } from '../records/compare';
import { FORMAT_KINDS, readTable, type RecordFormat } from '../records/read';
import { compareLists } from './lists';
import type { Mismatch, OutputFile, OutputValidator } from './validator';

/** How records are read and compared. */
export interface RecordOptions extends RecordFormat {
  /** Whether the records must come in the given order. Default `exact`. */
  readonly order?: 'exact' | 'any';
  /** Fields that do not count, such as `loadedAt`. `buyer.id` names a nested field, also inside an array. */
  readonly ignore?: readonly string[];
}

export const RECORD_OPTIONS = { ...FORMAT_KINDS, order: oneOf('exact', 'any'), ignore: TEXTS };

/**
 * Exactly these records, in all files together. A value may be a pattern.
 *
 * @example new RecordsOutputValidator([{ id: 1, ref: /^ORD-/ }], { order: 'any', ignore: ['loadedAt'] })
 */
export class RecordsOutputValidator implements OutputValidator {
  readonly atLeast = false;
  readonly #rows: readonly object[];
  readonly #options: RecordOptions;

  constructor(rows: readonly object[], options: RecordOptions = {}) {
    checkRecords('A check of records', rows);
    checkOptions('A check of records', options, RECORD_OPTIONS);
    this.#rows = rows;
    this.#options = options;
  }

  async validate(files: readonly OutputFile[]): Promise<Mismatch | undefined> {
    const contents = [];
    for (const file of files) contents.push({ name: file.name, content: await file.bytes() });
    return recordsMismatch(this.#rows as ExpectedRecord[], contents, this.#options);
  }
}

export function recordsMismatch(
  wanted: readonly ExpectedRecord[],
  sources: readonly { readonly name: string; readonly content: Buffer }[],
  options: RecordOptions,
): Mismatch | undefined {
  const { order = 'exact' } = options;
  const expected = `exactly ${counted(wanted.length, 'record')}${order === 'any' ? ', in any order' : ''}`;
  let found: FoundRow[];
  try {
    found = sources.flatMap(({ name, content }) => {
      const { rows, isText, loneLine } = readTable(content, name, options);
      if (loneLine !== undefined && !mayBeHeader(loneLine, wanted))
        throw new Error(`${name} has no records, only ${show(loneLine)}. If that is a header, give the format "csv".`);
      return rows.map((row) => ({ row, isText }));
    });
  } catch (error) {
    return { expected, received: messageOf(error) };
  }
  const differences = rowListDifferences(wanted, found, { noun: 'row', order, ignore: options.ignore });
  return differences === '' ? undefined : { expected, received: counted(found.length, 'record') + differences };
}

/** @internal The first differences, each on a line of its own. `noun` is what a line calls a record. */
export function rowListDifferences(
  wanted: readonly ExpectedRecord[],
  found: readonly FoundRow[],
  {
    noun,
    order,
    ignore,
  }: { readonly noun: string; readonly order: 'exact' | 'any'; readonly ignore?: readonly string[] },
): string {
  const ignored = new Set(ignore);
  const keyOf = rowKeys(wanted, ignored);
  return compareLists(
    wanted.map((row) => ({ row })),
    found,
    {
      noun,
      order,
      differences: ({ row }, each) => rowDifferences(row, each, ignored),
      describe: ({ row }) => show(row),
      keyOf: ({ row }) => keyOf(row),
    },
  );
}

/** A header has the expected fields, or several names if no record is expected. */
function mayBeHeader(line: string, [row]: readonly ExpectedRecord[]): boolean {
  return row ? Object.keys(row).every((field) => line.includes(field)) : /\S[,;\t|]\S/.test(line);
}
