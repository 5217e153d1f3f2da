import { excerpt, JavaException, refusal } from '../errors';

/** A run of one letter, such as `yyyy`. */
export interface Field {
  readonly letter: string;
  readonly count: number;
}

/** Literal text, a field, or the start or end of an optional section. */
export type Element = string | Field | { readonly bracket: '[' | ']' };

/** The lengths that each of `DateTimeFormatter`'s letters may have. */
const LENGTHS: readonly (readonly [string, RegExp])[] = [
  ['uyYgAnN', /^(\d|1\d)$/],
  ['S', /^\d$/],
  ['GMLQqEeXxZ', /^[1-5]$/],
  ['z', /^[1-4]$/],
  ['D', /^[1-3]$/],
  ['dhHkKmsw', /^[12]$/],
  ['aFW', /^1$/],
  ['c', /^[1345]$/],
  ['B', /^[145]$/],
  ['Ov', /^[14]$/],
  ['V', /^2$/],
];

export function readPattern(pattern: string): Element[] {
  const fail = (reason: string): never => {
    throw new JavaException(`${excerpt(pattern)} is not a valid date pattern: ${reason}`);
  };
  let open = 0;
  const tokens = pattern.matchAll(/(p+[a-oq-zA-Z])|([a-zA-Z])\2*|'((?:[^']|'')*)'(?!')|[^]/g);
  const elements = Array.from(tokens, ([token, padded, letter, quoted]): Element => {
    if (padded) throw refusal(`the padding letter "p" in the date pattern ${excerpt(pattern)}`);
    if (quoted !== undefined) return quoted.replaceAll("''", "'") || "'";
    if (letter) {
      const lengths = LENGTHS.find(([letters]) => letters.includes(letter))?.[1];
      if (!lengths) fail(`"${letter}" is no pattern letter; put text in single quotes`);
      return lengths!.test(String(token.length))
        ? { letter, count: token.length }
        : fail(`"${token}" has a wrong length`);
    }
    if ("'{}#".includes(token)) fail(token === "'" ? 'a quote is not closed' : `"${token}" is reserved`);
    if (token !== '[' && token !== ']') return token;
    open += token === '[' ? 1 : -1;
    return open < 0 ? fail('a "]" has no "["') : { bracket: token };
  });
  return [...elements, ...Array.from({ length: open }, () => ({ bracket: ']' }) as const)];
}

/** How a numeric field is written. `sign` is Java's `SignStyle`. */
export interface NumberStyle {
  readonly min: number;
  readonly max: number;
  readonly sign: 'NORMAL' | 'EXCEEDS_PAD' | 'NOT_NEGATIVE';
}

/** `undefined` for a field that is no number. */
export function numberStyle({ letter, count }: Field): NumberStyle | undefined {
  const fixed = { min: count, max: count, sign: 'NOT_NEGATIVE' } as const;
  if ('uyY'.includes(letter))
    return count === 2 ? fixed : { min: count, max: 19, sign: count < 4 ? 'NORMAL' : 'EXCEEDS_PAD' };
  if (letter === 'S') return fixed;
  if ('AnN'.includes(letter)) return { ...fixed, max: 19 };
  if (letter === 'g' || (count === 1 && 'MLQqDdhHkKmsFWwec'.includes(letter)))
    return { min: count, max: 19, sign: 'NORMAL' };
  if (letter === 'D') return { ...fixed, max: 3 };
  return count === 2 && 'MLQqdhHkKmswe'.includes(letter) ? fixed : undefined;
}

/** How `X`, `x` or `Z` writes an offset, in the notation of `appendOffset`, and what it writes for zero. */
export function offsetStyle({ letter, count }: Field): readonly [string, string] | undefined {
  if (letter === 'Z') return count === 4 ? undefined : count === 5 ? ['+HH:MM:ss', 'Z'] : ['+HHMM', '+0000'];
  if (letter !== 'X' && letter !== 'x') return undefined;
  const zero = count === 1 ? '+00' : count % 2 === 0 ? '+0000' : '+00:00';
  return [['+HHmm', '+HHMM', '+HH:MM', '+HHMMss', '+HH:MM:ss'][count - 1]!, letter === 'X' ? 'Z' : zero];
}

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const DAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ');

/** The American English words of a textual field, in the order of its values. */
export function wordsOf({ letter, count }: Field): readonly string[] | undefined {
  if (letter === 'a') return ['AM', 'PM'];
  if (letter === 'G')
    return [
      ['BC', 'AD'],
      ['Before Christ', 'Anno Domini'],
      ['B', 'A'],
    ][Math.max(0, count - 3)];
  if (letter === 'Q' || letter === 'q') {
    return ['1st', '2nd', '3rd', '4th'].map((nth) => [`Q${nth[0]}`, `${nth} quarter`, nth[0]!][count - 3]!);
  }
  const names = 'ML'.includes(letter) ? MONTHS : 'Eec'.includes(letter) ? DAYS : undefined;
  return names?.map((name) => (count === 4 ? name : name.slice(0, count === 5 ? 1 : 3)));
}
