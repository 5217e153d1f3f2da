import { parse } from 'lossless-json';
import { messageOf, TestkitError } from '../common/errors';
import { checkOptions, FLAG, oneOf, TEXT, TEXTS } from '../common/options';
import { isAvro, readAvro } from './avro';
import { readCsv, type CsvOptions } from './csv';
import { isRow, plainRows, type Table, type Value } from './values';
import { readXml } from './xml';

export const RECORD_FORMATS = ['json', 'csv', 'avro', 'xml'] as const;

/** How to read records. */
export interface RecordFormat extends CsvOptions {
  /**
   * The format. By default the first bytes tell, and text that starts like neither JSON nor XML is CSV. `json` is also
   * for JSON lines.
   */
  readonly format?: (typeof RECORD_FORMATS)[number];
}

/** The options of `records()`. */
export interface ReadRecordsOptions extends RecordFormat {
  /** With `false`, every value of CSV and XML stays text. By default a field of plain numbers or booleans gives those. */
  readonly infer?: boolean;
}

/** Content that may hold records. */
export interface HasRecords {
  /** Reads JSON, JSON lines, CSV, Avro or XML. A long integer is a `bigint`, and a decimal too long for a number is text. */
  records<Row = Record<string, unknown>>(options?: ReadRecordsOptions): Promise<Row[]>;
}

export const FORMAT_KINDS = { format: oneOf(...RECORD_FORMATS), delimiter: TEXT, escape: TEXT, columns: TEXTS };

/** Adds `records`, which is not enumerable, so that it stays out of comparisons and snapshots. */
export function withRecords<T extends object>(
  owner: T,
  name: string,
  bytes: () => Promise<Buffer> | Buffer,
): T & HasRecords {
  const records = async (options: ReadRecordsOptions = {}): Promise<unknown[]> => {
    checkOptions('records', options, { ...FORMAT_KINDS, infer: FLAG });
    return plainRows(readTable(await bytes(), name, options), options.infer ?? true);
  };
  return Object.defineProperty(owner, 'records', { value: records }) as T & HasRecords;
}

/** @internal `name` is what an error calls the content. */
export function readTable(bytes: Buffer, name: string, options: RecordFormat = {}): Table {
  let format = options.format ?? (isAvro(bytes) ? 'avro' : undefined);
  try {
    if (format === 'avro') return typed(readAvro(bytes));
    const text = textOf(bytes);
    const start = /\S/.exec(text)?.[0];
    if (start === undefined) return typed([]);
    format ??= start === '{' || start === '[' ? 'json' : start === '<' ? 'xml' : 'csv';
    if (format === 'json') return typed(readJson(text));
    if (format === 'xml') return { rows: readXml(text), isText: true };
    const rows = readCsv(text, options);
    return { rows, isText: true, ...(rows.length === 0 && !options.format && { loneLine: text.trim() }) };
  } catch (error) {
    const as = format === undefined ? 'records' : format === 'avro' ? 'Avro' : format.toUpperCase();
    throw new TestkitError('BAD_ARGUMENT', `Could not read ${name} as ${as}: ${messageOf(error).replace(/\.$/, '')}.`);
  }
}

function textOf(bytes: Buffer): string {
  const text = new TextDecoder().decode(bytes);
  if (text.includes('\0') || (text.includes('\ufffd') && !bytes.includes('\ufffd')))
    throw new Error('it is neither UTF-8 text nor Avro with an embedded schema');
  return text;
}

function typed(values: readonly Value[]): Table {
  if (values.every(isRow)) return { rows: values, isText: false };
  throw new Error(`item ${values.findIndex((value) => !isRow(value)) + 1} has no fields, so it is no record`);
}

function readJson(text: string): Value[] {
  const lines = text.trim().split('\n');
  const isLines = lines.length > 1 && /^(\{.*\}|\[.*\])\s*$/s.test(lines[0]!);
  if (!isLines) return [parse(text) as Value].flat();
  return lines.flatMap((line, index) => {
    try {
      return line.trim() === '' ? [] : (parse(line) as Value);
    } catch (cause) {
      throw new Error(`in line ${index + 1}, ${messageOf(cause)}`, { cause });
    }
  });
}
