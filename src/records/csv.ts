import type { Row } from './values';

const DELIMITERS = [',', ';', '\t', '|'];

/** How to read CSV. */
export interface CsvOptions {
  /**
   * For CSV: what separates the fields. Default: whichever of comma, semicolon, tab and bar the first line has most of.
   */
  readonly delimiter?: string;
  /**
   * For CSV: what stands before a quote inside quotes. NiFi's default format has a backslash, and most others a second
   * quote. By default it is a backslash if each one in the text could be such an escape.
   */
  readonly escape?: string;
  /** For CSV with no header line: the names of its columns. */
  readonly columns?: readonly string[];
}

/** @internal */
export function readCsv(text: string, { delimiter = delimiterOf(text), escape, columns }: CsvOptions): Row[] {
  const lines = linesOf(text, delimiter, escape);
  const names = columns ?? lines.shift() ?? [];
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice !== undefined) throw new Error(`two columns are called "${twice}"`);
  if (lines[0] && lines[0].length !== names.length)
    throw new Error(`it has ${lines[0].length} columns, and "columns" names ${names.length}`);
  return lines.map((line) => Object.fromEntries(names.map((name, index) => [name, line[index]!])));
}

/** NiFi's default format writes `\"` and `\\` inside quotes. Its other formats, like most programs, double a quote. */
function linesOf(text: string, delimiter: string, escape: string | undefined): string[][] {
  const { parse } = require('csv-parse/sync') as typeof import('csv-parse/sync');
  const options = { delimiter, record_delimiter: ['\r\n', '\n', '\r'], skip_empty_lines: true };
  if (escape === undefined && text.includes('\\') && !text.replace(/\\[\\"]/g, '').includes('\\')) {
    try {
      return parse(text, { ...options, escape: '\\' });
    } catch {
      // A value such as "C:\" only looked like NiFi's format.
    }
  }
  return parse(text, { ...options, escape: escape ?? '"' });
}

function delimiterOf(text: string): string {
  const first = /[^\r\n]+/.exec(text)?.[0].replace(/"[^"]*"/g, '') ?? '';
  const count = (delimiter: string): number => first.split(delimiter).length;
  return DELIMITERS.reduce((best, each) => (count(each) > count(best) ? each : best));
}
