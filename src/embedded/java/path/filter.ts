import { excerpt, refusal } from '../errors';
import { compileJavaRegex, type JavaRegex } from '../regex';
import type { Scanner } from '../scanner';
import { Decimal, type Operand, operandOf, OPERATORS } from './operators';
import { type Filter, InvalidPath, type Path, PathNotFound, QUOTED, unquote } from './steps';
import { readPath } from './walk';
import type { JsonValue } from '../json';

type Side = (item: JsonValue, root: JsonValue) => Operand;

const MAX_NESTING = 50;
const STRING = new RegExp(QUOTED, 'y');
const PATH = new RegExp(
  String.raw`[@$](?:\[(?:${QUOTED}|\[(?:${QUOTED}|[^[\]'"])*\]|[^[\]'"])*\]|\(\)|[^[\]()<>=~! '"/])*`,
  'y',
);
const ITEM = String.raw`'[^'\\]*'|"[^"\\]*"|-?(?:0|[1-9]\d{0,14})(?:\.\d{1,3})?|true|false|null`;
const LIST = new RegExp(String.raw`\[ *(?:(?:${ITEM})(?: *, *(?:${ITEM}))* *)?\]`, 'y');

/** Reads the `(…)` of a filter from the scanner of the path around it. */
export class FilterReader {
  readonly #scanner: Scanner;
  readonly #parsePath: (text: string) => Path;

  constructor(scanner: Scanner, parsePath: (text: string) => Path) {
    this.#scanner = scanner;
    this.#parsePath = parsePath;
  }

  readGroup(depth: number): Filter {
    if (depth > MAX_NESTING) this.#refuse();
    this.#scanner.match(/ *\(/y);
    const alternatives: Filter[][] = [];
    do {
      const conditions: Filter[] = [];
      do conditions.push(this.#readCondition(depth));
      while (this.#scanner.match(/ *&&/y));
      alternatives.push(conditions);
    } while (this.#scanner.match(/ *\|\|/y));
    if (!this.#scanner.match(/ *\)/y)) this.#fail();
    return (item, root) => alternatives.some((conditions) => conditions.every((holds) => holds(item, root)));
  }

  #readCondition(depth: number): Filter {
    const scanner = this.#scanner;
    const isNegated = scanner.match(/ *(!?) */y)![1] === '!';
    if (scanner.sees('(')) {
      const group = this.readGroup(depth + 1);
      return (item, root) => group(item, root) !== isNegated;
    }
    const path = this.#readPath();
    const left = path ? valueAt(path) : this.#readLiteral();
    const operator = scanner.match(/ *([<>=~!]+|[a-z]+(?= )) */iy)?.[1]!.toLowerCase();
    // A bare path asks whether it exists, and Jayway then starts even `$` at the item.
    if (!operator && path) return (item, root) => (attempt(path, item, root, true) !== undefined) !== isNegated;
    if (isNegated || /^(all|exists|type|matches)$/.test(operator ?? '')) this.#refuse();
    const compare = OPERATORS.get(operator ?? '') ?? this.#fail();
    const rightPath = this.#readPath();
    const right = rightPath ? valueAt(rightPath) : this.#readLiteral();
    return (item, root) => compare(left(item, root), right(item, root));
  }

  #readPath(): Path | undefined {
    const text = this.#scanner.match(PATH)?.[0];
    if (text === undefined) return undefined;
    if (text.endsWith('.keys()') || this.#scanner.match(/[[\]('"/]/y)) this.#refuse();
    return this.#parsePath(text);
  }

  #readLiteral(): Side {
    const value = this.#readValue();
    return () => value;
  }

  #readValue(): Operand {
    const scanner = this.#scanner;
    const string = scanner.match(STRING)?.[0];
    if (string) return unquote(string);
    const keyword = scanner.match(/true|false|null/y)?.[0];
    if (keyword) return JSON.parse(keyword) as boolean | null;
    const pattern = scanner.match(/\/((?:[^/\\]|\\[^])*)\/([dixmsuU]*)/y);
    if (pattern) return regexOf(pattern[1]!, pattern[2]!);
    const list = scanner.match(LIST)?.[0];
    if (list) return Array.from(list.matchAll(new RegExp(ITEM, 'g')), ([item]) => listItem(item));
    if (scanner.match(/[[{!]/y)) this.#refuse();
    return Decimal.parse(scanner.match(/[\d.eE-]*/y)![0]) ?? this.#fail();
  }

  #fail(): never {
    const { text, position } = this.#scanner;
    throw new InvalidPath(
      `${excerpt(text)} is not a valid JSONPath: its filter is wrong near character ${position + 1}`,
    );
  }

  #refuse(): never {
    throw refusal(`the filter of the JSONPath ${excerpt(this.#scanner.text)}`);
  }
}

function regexOf(pattern: string, flags: string): JavaRegex {
  return compileJavaRegex(flags ? `(?${flags})${pattern}` : pattern);
}

function listItem(text: string): JsonValue {
  if (/^['"]/.test(text)) return text.slice(1, -1);
  return /^-?\d+$/.test(text) ? BigInt(text) : (JSON.parse(text) as number | boolean | null);
}

function attempt(path: Path, start: JsonValue, root: JsonValue, requiresKeys = false): JsonValue | undefined {
  try {
    return readPath(path, start, { root, requiresKeys });
  } catch (error) {
    if (error instanceof PathNotFound) return undefined;
    throw error;
  }
}

function valueAt(path: Path): Side {
  return (item, root) => operandOf(attempt(path, path.text.startsWith('$') ? root : item, root));
}
