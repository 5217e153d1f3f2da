import { stringify } from 'lossless-json';
import { readTable } from '../records/read';
import { isRow, type Row, type Value } from '../records/values';
import type { GoldenItem } from '../golden/folder';

/** The records of an item, if it holds any. Any text would pass for CSV, so that needs a name or a type that says so. */
export function rowsOf({ name, attributes, content }: GoldenItem): readonly Row[] | undefined {
  const type = attributes?.['mime.type'] ?? attributes?.['content-type'] ?? '';
  const isLikely = /^\s*[[{<]/.test(content.toString('utf8', 0, 64)) || /\.csv$/i.test(name) || type.includes('csv');
  if (!isLikely) return undefined;
  try {
    return readTable(content, name).rows;
  } catch {
    return undefined;
  }
}

/** Each single value of some records, by a name such as `record 2, buyer.id`. */
export function fieldsOf(rows: readonly Row[]): Map<string, Value> {
  const fields = new Map<string, Value>();
  const visit = (value: Value, place: string): void => {
    if (Array.isArray(value) && value.length > 0) value.forEach((each, index) => visit(each, `${place}[${index}]`));
    else if (isRow(value) && Object.keys(value).length > 0)
      for (const [key, each] of Object.entries(value)) visit(each, `${place}.${key}`);
    else fields.set(place, value);
  };
  for (const [index, row] of rows.entries())
    for (const [key, value] of Object.entries(row)) visit(value, `record ${index + 1}, ${key}`);
  return fields;
}

/** The records as JSON lines, without the fields at paths such as `buyer.id`. Undefined if they have none of those. */
export function withoutFields(
  rows: readonly Row[],
  paths: readonly string[],
  onFound: (path: string) => void,
): Buffer | undefined {
  let isFound = false;
  const visit = (value: Value, prefix: string): Value => {
    if (Array.isArray(value)) return value.map((each) => visit(each, prefix));
    if (!isRow(value)) return value;
    const kept = Object.entries(value).filter(([key]) => {
      if (!paths.includes(prefix + key)) return true;
      onFound(prefix + key);
      isFound = true;
      return false;
    });
    return Object.fromEntries(kept.map(([key, each]) => [key, visit(each, `${prefix}${key}.`)]));
  };
  const text = rows.map((row) => `${stringify(visit(row, ''))}\n`).join('');
  return isFound ? Buffer.from(text) : undefined;
}
