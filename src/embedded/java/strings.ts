import { excerpt, refusal } from './errors';
import { bucketOf, hashCode } from '../../common/java';

/** `String.trim`, which drops control characters but no Unicode spaces. */
export function trim(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && text.charCodeAt(start) <= 32) start++;
  while (end > start && text.charCodeAt(end - 1) <= 32) end--;
  return text.slice(start, end);
}

/** Letters that got their other case after Unicode 15, the version of Java 21. */
const NEWLY_CASED =
  /[\u019b\u0264\u1c89\u1c8a\ua7cb-\ua7cf\ua7d2-\ua7d5\ua7da-\ua7dc\u{10d50}-\u{10d85}\u{16ea0}-\u{16ed3}]/u;

export function changeCase(text: string, to: 'toUpperCase' | 'toLowerCase'): string {
  // Java picks the final form of a sigma by word boundaries, JavaScript by the next letter. They agree in plain words.
  const hasOddSigma =
    to === 'toLowerCase' && text.includes('Σ') && /\p{Lm}|[^\p{LC}\s]Σ|Σ[^\p{LC}\s]+\p{LC}/u.test(text);
  if (hasOddSigma || NEWLY_CASED.test(text)) throw refusal(`the letter case of ${excerpt(text)}`);
  return text[to]();
}

/** `Character.toUpperCase`, which maps one character to one. */
export function upperCodePoint(codePoint: number): number {
  // Greek letters with a subscript iota have a one-letter capital that JavaScript never gives.
  if (codePoint >= 0x1f80 && codePoint <= 0x1faf) return codePoint | 8;
  if (codePoint === 0x1fb3 || codePoint === 0x1fc3 || codePoint === 0x1ff3) return codePoint + 9;
  const [upper, more] = String.fromCodePoint(codePoint).toUpperCase();
  return more === undefined ? upper!.codePointAt(0)! : codePoint;
}

/** The form by which Java compares characters when it ignores case. */
export function foldCodePoint(codePoint: number): number {
  return String.fromCodePoint(upperCodePoint(codePoint)).toLowerCase().codePointAt(0)!;
}

export function equalsIgnoreCase(first: string, second: string): boolean {
  const fold = (text: string): string =>
    text.replace(/[^\p{ASCII}]|[A-Z]/gu, (letter) => String.fromCodePoint(foldCodePoint(letter.codePointAt(0)!)));
  return first.length === second.length && fold(first) === fold(second);
}

/** The bucket of `key` in a `HashMap` that grew from the default capacity to `size` entries. */
export function hashBucket(key: string, size: number): number {
  let capacity = 16;
  while (size > capacity * 0.75) capacity *= 2;
  return bucketOf(hashCode(key), capacity);
}

/** Distinct keys, given in order of insertion, as a default `HashMap` or `HashSet` iterates over them. */
export function inHashOrder(keys: readonly string[]): string[] {
  return keys
    .map((key) => ({ key, bucket: hashBucket(key, keys.length) }))
    .sort((first, second) => first.bucket - second.bucket)
    .map(({ key }) => key);
}
