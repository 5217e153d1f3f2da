import { excerpt, JavaException, refusal } from './errors';
import { trim } from './strings';

export const LONG_MAX = 2n ** 63n - 1n;
export const LONG_MIN = -(2n ** 63n);
export const INT_MAX = 2 ** 31 - 1;

/** Overflows as a `long` does. */
export function wrapLong(value: bigint): bigint {
  return BigInt.asIntN(64, value);
}

export function exactLong(value: bigint): bigint {
  if (wrapLong(value) !== value) throw new JavaException(`${value} does not fit in 64 bits`);
  return value;
}

/** The cast `(long)`. */
export function longValue(value: bigint | number): bigint {
  if (typeof value === 'bigint') return value;
  if (Number.isNaN(value)) return 0n;
  if (Math.abs(value) >= 2 ** 63) return value > 0 ? LONG_MAX : LONG_MIN;
  return BigInt(Math.trunc(value));
}

/** The cast `(int)` of a `long`. */
export function intValue(value: bigint): number {
  return Number(BigInt.asIntN(32, value));
}

export function floorDiv(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  return dividend % divisor !== 0n && dividend < 0n !== divisor < 0n ? quotient - 1n : quotient;
}

/** `Double.toString`. */
export function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? `${value}.0` : String(value);
  const shortest = value.toExponential();
  return (shortest.includes('.') ? shortest : value.toExponential(1)).replace(/e\+?/, 'E');
}

/** `Long.parseLong`. */
export function parseLong(text: string, radix = 10): bigint {
  if (radix < 2 || radix > 36) throw new JavaException(`The radix ${radix} is not between 2 and 36`);
  if (radix === 10 && /^[+-]?\d{1,18}$/.test(text)) return BigInt(text);
  if (/(?!\d)[\p{Nd}Ａ-Ｚａ-ｚ]/u.test(text)) throw refusal(`the non-ASCII digits in ${excerpt(text)}`);
  const notWhole = (): JavaException =>
    new JavaException(`${excerpt(text)} is not a whole number of 64 bits in base ${radix}`);
  if (!/^[+-]?[\da-z]+$/i.test(text)) throw notWhole();
  let size = 0n;
  for (const character of text.replace(/^[+-]?0*/, '')) {
    const digit = parseInt(character, radix);
    if (Number.isNaN(digit) || size > LONG_MAX) throw notWhole();
    size = size * BigInt(radix) + BigInt(digit);
  }
  return exactLong(text.startsWith('-') ? -size : size);
}

/** `Integer.parseInt`. */
export function parseInteger(text: string, radix = 10): number {
  const value = parseLong(text, radix);
  if (BigInt.asIntN(32, value) !== value) throw new JavaException(`${value} does not fit in 32 bits`);
  return Number(value);
}

const DECIMAL = /^([+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)[fFdD]?$|^[+-]?(?:Infinity|NaN)$/;
const HEXADECIMAL = /^([+-]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([+-]?\d+)[fd]?$/i;

/** `Double.parseDouble`. */
export function parseDouble(text: string): number {
  const decimal = DECIMAL.exec(trim(text));
  if (decimal) return Number(decimal[1] ?? decimal[0]);
  const hexadecimal = HEXADECIMAL.exec(trim(text));
  if (!hexadecimal) throw new JavaException(`${excerpt(text)} is not a number`);
  const [, sign, whole, fraction = '', exponent] = hexadecimal;
  const size = scaleByPowerOfTwo(BigInt(`0x${whole}${fraction}`), Number(exponent) - 4 * fraction.length);
  return sign === '-' ? -size : size;
}

/** The double nearest to `mantissa` × 2^`exponent`, rounded once. */
function scaleByPowerOfTwo(mantissa: bigint, exponent: number): number {
  if (mantissa === 0n) return 0;
  const magnitude = mantissa.toString(2).length + exponent;
  if (Math.abs(magnitude) > 1100) return magnitude > 0 ? Infinity : 0;
  if (exponent >= 0) return Number(mantissa << BigInt(exponent));
  return Number(`${mantissa * 5n ** BigInt(-exponent)}e${exponent}`);
}
