import { parse } from 'lossless-json';
import { NUMBER, numberOf, plainRows, type Row, type Value } from '../../records/values';
import type { SqlResult } from '../../sandbox/servers';

const number = (text: string): Value => (NUMBER.test(text) ? numberOf(text) : text);
const json = (text: string): Value => parse(text, null, { onDuplicateKey: ({ newValue }) => newValue }) as Value;

/** By the numbers in PostgreSQL's catalog `pg_type`. Any other type stays the text that PostgreSQL prints. */
const READERS = new Map<number, (text: string) => Value>([
  [16, (text) => text === 't'],
  [17, (text) => Buffer.from(text.slice('\\x'.length), 'hex')],
  ...[20, 21, 23, 26, 700, 701, 1700].map((typeId) => [typeId, number] as const),
  [114, json],
  [3802, json],
  [1184, (text) => text.replace(/^([\d-]+) ([\d:.]+)\+00$/, '$1T$2Z')],
]);

/** Rows as a test gets them. No digit is lost, and no time depends on the machine's zone. */
export function rowsOf({ columns, rows }: SqlResult): Record<string, unknown>[] {
  const rowOf = (texts: readonly (string | null)[]): Row =>
    Object.fromEntries(
      columns.map(({ name, typeId }, index) => {
        const text = texts[index] ?? null;
        return [name, text === null ? null : (READERS.get(typeId) ?? String)(text)];
      }),
    );
  return plainRows({ rows: rows.map(rowOf), isText: false }, false);
}
