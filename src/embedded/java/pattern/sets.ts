import { lazy } from '../memo';
import { foldCodePoint, upperCodePoint } from '../strings';

/** Java's inline flags that are in force: any of `idmsuxU`. */
export type Flags = string;

function escapeCodePoint(codePoint: number): string {
  const character = String.fromCodePoint(codePoint);
  return /[a-zA-Z]/.test(character) ? character : `\\u{${codePoint.toString(16)}}`;
}

interface CasedLetter {
  readonly letter: number;
  readonly upper: number;
  readonly folded: number;
}

function casedLettersBelow(limit: number): CasedLetter[] {
  const letters: CasedLetter[] = [];
  for (let letter = 0; letter < limit; letter++) {
    if (!/\p{Changes_When_Casemapped}/u.test(String.fromCodePoint(letter))) continue;
    letters.push({ letter, upper: upperCodePoint(letter), folded: foldCodePoint(letter) });
  }
  return letters;
}

const asciiLetters = lazy(() => casedLettersBelow(0x80));
const unicodeLetters = lazy(() => casedLettersBelow(0x1f000));

// JavaScript's `i` flag covers the whole pattern and folds all of Unicode, so each letter's other cases are spelled out.
function withOtherCases(source: string, flags: Flags, belongs: (letter: CasedLetter) => boolean): string {
  if (!flags.includes('i')) return source;
  const others = (flags.includes('u') ? unicodeLetters() : asciiLetters()).filter(belongs);
  return others.length === 0 ? source : `[${source}${others.map(({ letter }) => escapeCodePoint(letter)).join('')}]`;
}

export function singleSet(codePoint: number, flags: Flags): string {
  const ignoresCase = flags.includes('i') && (flags.includes('u') || codePoint < 0x80);
  const own = ignoresCase && upperCodePoint(codePoint) !== foldCodePoint(codePoint) ? foldCodePoint(codePoint) : -1;
  return withOtherCases(escapeCodePoint(codePoint), flags, ({ folded }) => folded === own);
}

export function rangeSet(first: number, last: number, flags: Flags): string {
  const has = (codePoint: number): boolean => codePoint >= first && codePoint <= last;
  const source = `[${escapeCodePoint(first)}-${escapeCodePoint(last)}]`;
  return withOtherCases(source, flags, ({ letter, upper, folded }) => !has(letter) && (has(upper) || has(folded)));
}

export const ANY = String.raw`[\u{0}-\u{10ffff}]`;

// Node 20 mishandles `[^…]` around nested sets under the `v` flag; subtraction is sound.
export function complement(set: string): string {
  return `[${ANY}--${set}]`;
}

const CASED = String.raw`[\p{Lowercase}\p{Uppercase}\p{Lt}]`;
const UNICODE_WORD = String.raw`[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]`;
const UNICODE_GRAPH = complement(String.raw`[\p{Z}\p{Cc}\p{Cs}\p{Cn}]`);

/** Each POSIX class as ASCII has it, and as `(?U)` has it. */
const POSIX = new Map<string, readonly [string, string]>([
  ['Lower', ['[a-z]', String.raw`\p{Lowercase}`]],
  ['Upper', ['[A-Z]', String.raw`\p{Uppercase}`]],
  ['Alpha', ['[a-zA-Z]', String.raw`\p{Alphabetic}`]],
  ['Digit', ['[0-9]', String.raw`\p{Nd}`]],
  ['Alnum', ['[a-zA-Z0-9]', String.raw`[\p{Alphabetic}\p{Nd}]`]],
  ['Punct', [String.raw`[\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e]`, String.raw`\p{P}`]],
  ['Graph', [String.raw`[\x21-\x7e]`, UNICODE_GRAPH]],
  ['Print', [String.raw`[\x20-\x7e]`, String.raw`[${UNICODE_GRAPH}\p{Zs}]`]],
  ['Blank', [String.raw`[\x20\t]`, String.raw`[\p{Zs}\t]`]],
  ['Cntrl', [String.raw`[\x00-\x1f\x7f]`, String.raw`\p{Cc}`]],
  ['XDigit', ['[0-9a-fA-F]', String.raw`[\p{Nd}\p{Hex_Digit}]`]],
  ['Space', [String.raw`[\x20\t-\r]`, String.raw`\p{White_Space}`]],
]);

const NAMED = new Map<string, string>(
  Object.entries({
    ASCII: String.raw`\p{ASCII}`,
    all: ANY,
    L1: String.raw`[\x00-\xff]`,
    LD: String.raw`[\p{L}\p{Nd}]`,
    javaLowerCase: String.raw`\p{Lowercase}`,
    javaUpperCase: String.raw`\p{Uppercase}`,
    javaAlphabetic: String.raw`\p{Alphabetic}`,
    javaDigit: String.raw`\p{Nd}`,
    javaLetter: String.raw`\p{L}`,
    javaLetterOrDigit: String.raw`[\p{L}\p{Nd}]`,
    javaSpaceChar: String.raw`\p{Z}`,
    javaWhitespace: String.raw`[[\p{Z}\t-\r\x1c-\x1f]--[\xa0\u2007\u202f]]`,
    javaISOControl: String.raw`\p{Cc}`,
    IsAlphabetic: String.raw`\p{Alphabetic}`,
    IsIdeographic: String.raw`\p{Ideographic}`,
    IsLetter: String.raw`\p{L}`,
    IsLowercase: String.raw`\p{Lowercase}`,
    IsUppercase: String.raw`\p{Uppercase}`,
    IsPunctuation: String.raw`\p{P}`,
    IsControl: String.raw`\p{Cc}`,
    IsWhite_Space: String.raw`\p{White_Space}`,
    IsWhiteSpace: String.raw`\p{White_Space}`,
    IsWord: UNICODE_WORD,
    InBasicLatin: String.raw`\p{ASCII}`,
    InCombiningDiacriticalMarks: String.raw`[\u0300-\u036f]`,
    InGreek: String.raw`[\u0370-\u03ff]`,
    InCyrillic: String.raw`[\u0400-\u04ff]`,
    InHebrew: String.raw`[\u0590-\u05ff]`,
    InArabic: String.raw`[\u0600-\u06ff]`,
    InHiragana: String.raw`[\u3040-\u309f]`,
    InKatakana: String.raw`[\u30a0-\u30ff]`,
    InCJKUnifiedIdeographs: String.raw`[\u4e00-\u9fff]`,
  }),
);

const CATEGORY = /^(?:Is|gc=|general_category=)?(L[ultmoC]?|M[nce]?|N[dlo]?|Z[slp]?|C[cfosn]?|P[dsecoif]?|S[mcko]?)$/;
const SCRIPT =
  /^(?:Is|sc=|script=)(Latin|Greek|Cyrillic|Armenian|Hebrew|Arabic|Devanagari|Bengali|Tamil|Thai|Georgian|Hangul|Hiragana|Katakana|Han|Common)$/;

const WHEN_IGNORING_CASE = new Map<string, string>([
  ['[a-z]', '[a-zA-Z]'],
  ['[A-Z]', '[a-zA-Z]'],
  [String.raw`\p{Lowercase}`, CASED],
  [String.raw`\p{Uppercase}`, CASED],
  ...['Lu', 'Ll', 'Lt'].map((category) => [`\\p{${category}}`, String.raw`\p{LC}`] as const),
]);

/** The set of `\p{name}`, if it is one that can be translated. */
export function propertySet(name: string, flags: Flags): string | undefined {
  const category = CATEGORY.exec(name)?.[1];
  const script = SCRIPT.exec(name)?.[1];
  const set =
    (category && `\\p{${category}}`) ??
    (script && `\\p{Script=${script}}`) ??
    NAMED.get(name) ??
    POSIX.get(name.replace(/^Is/, ''))?.[Number(flags.includes('U') || name.startsWith('Is'))];
  return (set && flags.includes('i') && WHEN_IGNORING_CASE.get(set)) || set;
}

export const VERTICAL_SPACE = String.raw`[\n-\r\x85\u2028\u2029]`;

/** The set of `\d`, `\W` and their like. */
export function shorthandSet(letter: string, flags: Flags): string {
  const lower = letter.toLowerCase();
  if (lower !== letter) return complement(shorthandSet(lower, flags));
  if (letter === 'w') return flags.includes('U') ? UNICODE_WORD : String.raw`\w`;
  if (letter === 'h') return String.raw`[\x20\t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000]`;
  return letter === 'v' ? VERTICAL_SPACE : propertySet(letter === 'd' ? 'Digit' : 'Space', flags)!;
}
