import { excerpt, JavaException } from './errors';
import { formatDouble } from './numbers';
import { Scanner } from './scanner';

/** JSON as Jackson holds it: keys keep their order, whole numbers are exact, and other numbers are doubles. */
export type JsonValue = null | boolean | string | bigint | number | JsonValue[] | JsonObject;
export type JsonObject = Map<string, JsonValue>;

// Jackson's own limits.
const MAX_DEPTH = 1000;
const MAX_DIGITS = 1000;
const MAX_KEY_LENGTH = 50_000;
const MAX_STRING_LENGTH = 20_000_000;

const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const KEYWORD = /(?:true|false|null)(?![\p{ID_Continue}\p{Sc}](?<=[0-\uffff]))/uy;
// oxlint-disable-next-line no-control-regex
const PLAIN_STRING = /"[^"\\\0-\x1f]*"/y;

class JsonReader extends Scanner {
  readonly #maxStringLength: number;

  constructor(text: string, maxStringLength: number) {
    super(text);
    this.#maxStringLength = maxStringLength;
  }

  readValue(depth: number): JsonValue {
    const first = this.#peek();
    if (first === '"') return this.#readString(this.#maxStringLength);
    if (first === '[' || first === '{') {
      if (depth >= MAX_DEPTH) this.#fail(`at most ${MAX_DEPTH} levels of nesting`);
      this.position++;
      return first === '[' ? this.#readArray(depth + 1) : this.#readObject(depth + 1);
    }
    const number = this.match(NUMBER);
    if (!number) return JSON.parse(this.match(KEYWORD)?.[0] ?? this.#fail('a value')) as boolean | null;
    if (depth === 0 && /[^ \t\r\n]/.test(this.text.charAt(this.position))) this.#fail('the end of the number');
    if (number[0].length > MAX_DIGITS && number[0].replace(/\D/g, '').length > MAX_DIGITS)
      this.#fail('a shorter number');
    return number[1] || number[2] ? Number(number[0]) : BigInt(number[0]);
  }

  #readArray(depth: number): JsonValue[] {
    const array: JsonValue[] = [];
    if (this.#take(']')) return array;
    do array.push(this.readValue(depth));
    while (this.#take(','));
    return this.#take(']') ? array : this.#fail('"," or "]"');
  }

  #readObject(depth: number): JsonObject {
    const object: JsonObject = new Map();
    if (this.#take('}')) return object;
    do {
      const key = this.#peek() === '"' ? this.#readString(MAX_KEY_LENGTH) : this.#fail('a key in double quotes');
      if (!this.#take(':')) this.#fail('":"');
      object.set(key, this.readValue(depth));
    } while (this.#take(','));
    return this.#take('}') ? object : this.#fail('"," or "}"');
  }

  #readString(maxLength: number): string {
    const value = this.match(PLAIN_STRING)?.[0].slice(1, -1) ?? this.#readEscapedString();
    return value.length > maxLength ? this.#fail(`a string of at most ${maxLength} characters`) : value;
  }

  #readEscapedString(): string {
    let end = this.position + 1;
    while (end < this.text.length && this.text[end] !== '"') end += this.text[end] === '\\' ? 2 : 1;
    try {
      const value = JSON.parse(this.text.slice(this.position, end + 1)) as string;
      this.position = end + 1;
      return value;
    } catch {
      return this.#fail('a valid string');
    }
  }

  #peek(): string | undefined {
    let next = this.text[this.position];
    while (next === ' ' || next === '\n' || next === '\r' || next === '\t') next = this.text[++this.position];
    return next;
  }

  #take(symbol: string): boolean {
    return this.#peek() === symbol && this.accept(symbol);
  }

  #fail(expected: string): never {
    const found = this.atEnd ? 'the end' : excerpt(this.text.slice(this.position, this.position + 20));
    throw new JavaException(
      `Not valid JSON: expected ${expected} at character ${this.position + 1}, but found ${found}`,
    );
  }
}

/** Reads a document as Jayway does with Jackson: what follows the first value is ignored, and a bare `null` fails. */
export function parseJson(text: string, { maxStringLength = MAX_STRING_LENGTH } = {}): JsonValue {
  const value = new JsonReader(text, maxStringLength).readValue(0);
  if (value === null) throw new JavaException('A JSON document cannot be null');
  return value;
}

const SHORT_ESCAPES = '"\\\b\t\n\f\r';

function quote(text: string): string {
  // oxlint-disable-next-line no-control-regex
  const escaped = text.replace(/["\\\0-\x1f]/g, (character) =>
    SHORT_ESCAPES.includes(character) ? JSON.stringify(character).slice(1, -1) : unicodeEscape(character),
  );
  return `"${escaped}"`;
}

export function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** Jackson's compact output. */
export function stringifyJson(value: JsonValue): string {
  if (typeof value === 'string') return quote(value);
  if (typeof value === 'number') return Number.isFinite(value) ? formatDouble(value) : `"${value}"`;
  if (Array.isArray(value)) return `[${value.map(stringifyJson).join(',')}]`;
  if (!(value instanceof Map)) return String(value);
  return `{${Array.from(value, ([key, item]) => `${quote(key)}:${stringifyJson(item)}`).join(',')}}`;
}

export function isJsonScalar(value: JsonValue): value is Exclude<JsonValue, object> {
  return typeof value !== 'object' || value === null;
}

/** A result as NiFi shows it: a scalar without quotes, anything else as JSON. */
export function jsonText(value: JsonValue, nullText = ''): string {
  if (value === null) return nullText;
  if (typeof value === 'number') return formatDouble(value);
  return typeof value === 'string' ? value : stringifyJson(value);
}
