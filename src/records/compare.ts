import { types } from 'node:util';
import { TestkitError } from '../common/errors';
import { CUT_OFF } from '../common/text';
import { isNumber, isRow, NUMBER, numberKey, type Row, type Value } from './values';

const SHOWN_CHARACTERS = 120;

/** A record as a test writes it. */
export type ExpectedRecord = Readonly<Record<string, unknown>>;

/** @internal */
export interface FoundRow {
  readonly row: Row;
  readonly isText: boolean;
}

/** A `Map`, a function or `NaN` would match nothing, or anything. */
export function checkRecords(owner: string, rows: readonly object[]): void {
  const visit = (value: unknown, path: string): void => {
    if (Array.isArray(value) || isRow(value)) {
      for (const [key, each] of Object.entries(value)) visit(each, `${path}.${key}`);
    } else if (
      textOf(value) === undefined &&
      !types.isRegExp(value) &&
      !types.isDate(value) &&
      !ArrayBuffer.isView(value)
    ) {
      const kinds = 'text, a number, a boolean, null, a pattern, a date, bytes, an array or an object';
      throw new TestkitError('BAD_ARGUMENT', `${owner}: the field "${path.slice(1)}" must be ${kinds}.`);
    }
  };
  if (!Array.isArray(rows) || !rows.every(isRow))
    throw new TestkitError('BAD_ARGUMENT', `${owner} takes an array of records, such as [{ id: 1 }].`);
  for (const row of rows) visit(row, '');
}

/** @internal One line for each field that differs. `ignored` has paths such as `buyer.id`, which pass through arrays. */
export function rowDifferences(
  wanted: ExpectedRecord,
  { row, isText }: FoundRow,
  ignored: ReadonlySet<string>,
): string[] {
  const lines: string[] = [];
  const visit = (want: unknown, found: Value | undefined, place: string, path: string): void => {
    // XML cannot tell a list of one from a single value.
    const list = isText && Array.isArray(want) && want.length === 1 && !Array.isArray(found) ? [found] : found;
    if (Array.isArray(want) && Array.isArray(list) && want.length === list.length) {
      for (const [index, item] of want.entries()) visit(item, list[index], `${place}[${index}]`, path);
    } else if (isRow(want) && isRow(found)) {
      for (const key of new Set([...Object.keys(want), ...Object.keys(found)])) {
        const under = (parent: string): string => (parent === '' ? key : `${parent}.${key}`);
        if (!ignored.has(under(path))) visit(own(want, key), own(found, key), under(place), under(path));
      }
    } else if (want === undefined || found === undefined || !isSame(want, found, isText)) {
      lines.push(`${place}: expected ${show(want)}, received ${show(found)}`);
    }
  };
  visit(wanted, row, '', '');
  return lines;
}

/** Gives the same text for a record and for any that it matches, from the fields that all of `wanted` spell out. */
export function rowKeys(
  wanted: readonly ExpectedRecord[],
  ignored: ReadonlySet<string>,
): (row: ExpectedRecord) => string {
  const leaves = (value: unknown, path: readonly string[]): (readonly string[])[] => {
    if (ignored.has(path.join('.'))) return [];
    return isRow(value) ? Object.entries(value).flatMap(([key, each]) => leaves(each, [...path, key])) : [path];
  };
  const at = (row: unknown, path: readonly string[]): string | undefined =>
    textOf(path.reduce((value, key) => (isRow(value) ? own(value, key) : undefined), row));
  const paths = leaves(wanted[0] ?? {}, []).filter((path) => wanted.every((row) => at(row, path) !== undefined));
  const keyOf = (text = ''): string => (NUMBER.test(text) ? numberKey(text) : text);
  return (row) => paths.map((path) => keyOf(at(row, path))).join('\0');
}

function own(row: Row, key: string): Value | undefined {
  return Object.hasOwn(row, key) ? row[key] : undefined;
}

function isSame(want: unknown, found: Value, isText: boolean): boolean {
  if (ArrayBuffer.isView(want)) return ArrayBuffer.isView(found) && Buffer.compare(want as Uint8Array, found) === 0;
  const text = textOf(found);
  if (text === undefined) return false;
  if (types.isRegExp(want)) return found !== null && text.search(want) >= 0;
  if (types.isDate(want))
    return want.getTime() === (/^\d{4}-.*T.*(Z|[+-]\d\d:?\d\d)$/.test(text) ? Date.parse(text) : Number(text || NaN));
  const wantedText = textOf(want);
  if (wantedText === undefined) return false;
  if (isNumber(want) || typeof want === 'number' || typeof want === 'bigint')
    return (isText || isNumber(found)) && NUMBER.test(text) && numberKey(text) === numberKey(wantedText);
  // A decimal that is too long for a number can only be written as text.
  if (isNumber(found) && NUMBER.test(wantedText) && wantedText.includes('.'))
    return (
      numberKey(text) === numberKey(wantedText) &&
      Number.isFinite(Number(text)) &&
      numberKey(String(Number(text))) !== numberKey(text)
    );
  return isText ? text === wantedText : want === found;
}

/** As CSV would have it. Undefined for all but a single value. */
function textOf(value: unknown): string | undefined {
  if (value === null) return '';
  if (isNumber(value)) return value.value;
  if (typeof value === 'number') return Number.isFinite(value) ? String(value) : undefined;
  return typeof value === 'string' || typeof value === 'boolean' || typeof value === 'bigint'
    ? String(value)
    : undefined;
}

export function show(value: unknown): string {
  if (value === undefined) return 'no such field';
  if (typeof value === 'string' && value.length > SHOWN_CHARACTERS)
    return `${JSON.stringify(value.slice(0, SHOWN_CHARACTERS)).slice(0, -1)}${CUT_OFF}${value.length} characters)`;
  if (types.isRegExp(value)) return String(value);
  if (ArrayBuffer.isView(value)) return `${value.byteLength} bytes`;
  const few = (items: readonly string[]): string =>
    [...items.slice(0, 8), ...(items.length > 8 ? ['...'] : [])].join(', ');
  if (Array.isArray(value)) return `[${few(value.slice(0, 9).map(show))}]`;
  if (isRow(value)) return `{ ${few(Object.entries(value).map(([key, each]) => `${key}: ${show(each)}`))} }`;
  return typeof value === 'string' || value === null ? JSON.stringify(value) : (textOf(value) ?? JSON.stringify(value));
}
