import { excerpt, JavaException, refusal } from '../errors';
import { isJsonScalar, type JsonValue, jsonText } from '../json';
import { JavaRegex } from '../regex';
import { InvalidPath } from './steps';

/** A `BigDecimal`, by which Jayway compares all numbers. */
export class Decimal {
  readonly #unscaled: bigint;
  readonly #scale: number;

  private constructor(unscaled: bigint, scale: number) {
    this.#unscaled = unscaled;
    this.#scale = scale;
  }

  static parse(text: string): Decimal | undefined {
    const [, whole, fraction = '', exponent = '0'] =
      /^([+-]?(?=\.?\d)\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
    if (whole === undefined) return undefined;
    if (Math.abs(Number(exponent)) > 10_000) throw refusal(`a filter on the number ${excerpt(text)}`);
    return new Decimal(BigInt(whole + fraction), fraction.length - Number(exponent));
  }

  compare(other: Decimal): number {
    const scale = Math.max(this.#scale, other.#scale);
    const aligned = (decimal: Decimal): bigint => decimal.#unscaled * 10n ** BigInt(scale - decimal.#scale);
    return Number(aligned(this) - aligned(other));
  }

  toString(): string {
    const [, sign, digits] = /^(-?)(.*)$/.exec(String(this.#unscaled))! as unknown as [string, string, string];
    const exponent = digits.length - 1 - this.#scale;
    if (this.#scale < 0 || exponent < -6) {
      return `${sign}${digits.replace(/^(.)(?=.)/, '$1.')}E${exponent < 0 ? '' : '+'}${exponent}`;
    }
    const padded = digits.padStart(this.#scale + 1, '0');
    return sign + (this.#scale === 0 ? digits : `${padded.slice(0, -this.#scale)}.${padded.slice(-this.#scale)}`);
  }
}

/** One side of a comparison; `undefined` for a path that leads nowhere. */
export type Operand = Exclude<JsonValue, number | bigint> | Decimal | JavaRegex | undefined;

export function operandOf(value: JsonValue | undefined): Operand {
  if (typeof value !== 'number' && typeof value !== 'bigint') return value;
  const decimal = Decimal.parse(jsonText(value));
  if (!decimal) throw new JavaException(`A filter cannot compare ${value}`);
  return decimal;
}

const isContainer = (operand: Operand): boolean => Array.isArray(operand) || operand instanceof Map;

function equals(left: Operand, right: Operand): boolean {
  if (isContainer(left) && isContainer(right)) throw refusal('a JSONPath filter that compares two arrays or objects');
  if (typeof left === 'string' && right instanceof Decimal) return left === right.toString();
  if (!(left instanceof Decimal)) return left !== undefined && left === right;
  const other = typeof right === 'string' ? Decimal.parse(right) : right;
  return other instanceof Decimal && left.compare(other) === 0;
}

function strictlyEquals(left: Operand, right: Operand): boolean {
  return typeof left === typeof right && equals(left, right);
}

function ordered(holds: (difference: number) => boolean): (left: Operand, right: Operand) => boolean {
  return (left, right) => {
    if (left instanceof Decimal && right instanceof Decimal) return holds(left.compare(right));
    return typeof left === 'string' && typeof right === 'string' && holds(Number(left > right) - Number(left < right));
  };
}

/** The items of an array; `undefined` for an object. */
function itemsOf(operand: Operand): Operand[] | undefined {
  if (operand instanceof Map) return undefined;
  if (!Array.isArray(operand)) throw new InvalidPath('A filter expected an array');
  return operand.map((item) => {
    if (!isJsonScalar(item)) throw new JavaException('A filter cannot search nested arrays or objects');
    // Jayway reads such a string again, as a path, as JSON or as a quoted string.
    if (typeof item === 'string' && /^\s*[$@[{'"]|\\/.test(item))
      throw refusal(`a filter on the item ${excerpt(item)}`);
    return operandOf(item);
  });
}

function has(list: Operand, wanted: Operand): boolean {
  return itemsOf(list)?.some((item) => equals(wanted, item)) ?? false;
}

function sets(holds: (found: boolean[]) => boolean): (left: Operand, right: Operand) => boolean {
  return (left, right) => {
    const others = itemsOf(right);
    const items = others && itemsOf(left);
    return items !== undefined && holds(items.map((item) => others!.some((other) => equals(item, other))));
  };
}

function matches(left: Operand, right: Operand): boolean {
  const [regex, subject] = left instanceof JavaRegex ? [left, right] : [right, left];
  if (!(regex instanceof JavaRegex) || subject instanceof JavaRegex) return false;
  return (Array.isArray(subject) ? itemsOf(subject)! : [subject]).some((item) =>
    regex.matches(typeof item === 'string' || typeof item === 'boolean' || item instanceof Decimal ? String(item) : ''),
  );
}

function hasSize(left: Operand, right: Operand): boolean {
  if (!(right instanceof Decimal)) return false;
  const size = typeof left === 'string' || Array.isArray(left) ? left.length : left instanceof Map && -1;
  return size === Math.trunc(Number(right.toString()));
}

function isEmpty(left: Operand, right: Operand): boolean {
  if (left instanceof Map) throw new JavaException('A filter cannot ask whether an object is empty');
  if (typeof left !== 'string' && !Array.isArray(left)) return false;
  if (typeof right !== 'boolean') throw new InvalidPath('"empty" needs true or false');
  return (left.length === 0) === right;
}

function contains(left: Operand, right: Operand): boolean {
  if (typeof left === 'string') return typeof right === 'string' && left.includes(right);
  return isContainer(left) && has(left, right);
}

export const OPERATORS = new Map<string, (left: Operand, right: Operand) => boolean>([
  ['==', equals],
  ['!=', (left, right) => !equals(left, right)],
  ['===', strictlyEquals],
  ['!==', (left, right) => !strictlyEquals(left, right)],
  ['<', ordered((difference) => difference < 0)],
  ['<=', ordered((difference) => difference <= 0)],
  ['>', ordered((difference) => difference > 0)],
  ['>=', ordered((difference) => difference >= 0)],
  ['=~', matches],
  ['in', (left, right) => has(right, left)],
  ['nin', (left, right) => !has(right, left)],
  ['subsetof', sets((found) => !found.includes(false))],
  ['anyof', sets((found) => found.includes(true))],
  ['noneof', sets((found) => !found.includes(true))],
  ['size', hasSize],
  ['empty', isEmpty],
  ['contains', contains],
]);
