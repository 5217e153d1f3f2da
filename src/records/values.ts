import { isSafeNumber, isLosslessNumber, LosslessNumber, splitNumber } from 'lossless-json';

/** A value as it was read. A number keeps its digits. */
export type Value = null | boolean | string | LosslessNumber | Uint8Array | Value[] | Row;
export type Row = { [field: string]: Value };

/** The records of one file or FlowFile. */
export interface Table {
  readonly rows: readonly Row[];
  /** CSV and XML have no types, so each value is text. */
  readonly isText: boolean;
  /** The only line of a text that was taken for CSV. Any text of one line reads as a header with no records. */
  readonly loneLine?: string;
}

/** `01234` and `+49` are codes, and no numbers. */
export const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

export function isRow(value: unknown): value is Row {
  return Object.prototype.toString.call(value) === '[object Object]' && !isNumber(value);
}

/** A record may have a field called `isLosslessNumber`, but none that is a function. */
export function isNumber(value: unknown): value is LosslessNumber {
  return isLosslessNumber(value) && typeof value.valueOf === 'function' && Object.keys(value).length === 2;
}

export function numberOf(value: number | bigint | string): LosslessNumber {
  return new LosslessNumber(String(value));
}

/** Equal for equal numbers, however they are spelled. */
export function numberKey(text: string): string {
  const { sign, digits, exponent } = splitNumber(text);
  return digits === '0' ? '0' : `${sign}${digits}e${exponent}`;
}

/** The reverse of what `plainRows` does to a value. */
export function valueOf(plain: unknown): Value {
  if (typeof plain === 'number' || typeof plain === 'bigint') return numberOf(plain);
  if (Array.isArray(plain)) return plain.map(valueOf);
  if (!isRow(plain)) return (plain ?? null) as Value;
  return Object.fromEntries(Object.entries(plain).map(([key, each]) => [key, valueOf(each)]));
}

/** The records as a test gets them. No digit is lost, and no text is changed. */
export function plainRows({ rows, isText }: Table, infers: boolean): Record<string, unknown>[] {
  const textFields = new Set<string>();
  const visit = (value: Value, path: string, leaf: (value: Value, path: string) => unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => visit(item, path, leaf));
    if (!isRow(value)) return leaf(value, path);
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, visit(each, `${path}.${key}`, leaf)]));
  };
  const noteText = (value: Value, path: string): unknown => inferred(value) === undefined && textFields.add(path);
  if (isText && infers) for (const row of rows) visit(row, '', noteText);
  const plain = (value: Value, path: string): unknown => {
    if (isText) return infers && !textFields.has(path) && value !== '' ? inferred(value) : value;
    return isNumber(value) ? plainNumber(value.value) : value;
  };
  return rows.map((row) => visit(row, '', plain) as Record<string, unknown>);
}

/** Only what would be written back in the same way, so `12.50` and `1e3` stay text. */
function inferred(value: Value): unknown {
  if (value === 'true' || value === 'false') return value === 'true';
  if (typeof value !== 'string' || value === '') return value;
  const number = NUMBER.test(value) ? plainNumber(value) : undefined;
  return typeof number !== 'string' && number?.toString() === value ? number : undefined;
}

function plainNumber(text: string): number | bigint | string {
  const whole = /^(-?\d+)(\.0+)?$/.exec(text)?.[1];
  if (whole !== undefined) return Number.isSafeInteger(Number(whole)) ? Number(whole) : BigInt(whole);
  return isSafeNumber(text) && numberKey(String(Number(text))) === numberKey(text) ? Number(text) : text;
}
