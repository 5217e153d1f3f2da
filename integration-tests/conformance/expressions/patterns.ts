import { type Random, words } from './random';

const CHARACTERS = [
  ' ',
  ...words`a a b A l o e 1 , _ - é É ß 😀 ] } \. \$ \\ \n \r \t \x41 \u00e9 \0141 \x{1F600} \cJ \Qa.\E`,
];
const SETS = words`. . \d \D \w \W \s \S \h \v \V \p{L} \pL \P{L} \p{Lu} \p{Lower} \p{Alpha} \p{Punct} \p{IsLatin}
  \p{IsAlphabetic} \p{javaLowerCase} \p{Sc} \p{InGreek} \P{ASCII}`;
const CLASS_ITEMS = words`a b e-o A-Z 0-9 à-ÿ , . $ \\ \] \- \d \s \W \p{L} \P{Lu} 😀 [b-d] [^a-m] \r\n`;
const ANCHORS = words`^ $ \b \B \A \z \Z`;
const QUANTIFIERS = words`* + ? * + ? {2} {1,} {0,2} *? +? ?? {1,2}? *+ ++ ?+`;
const FLAGS = words`i s m iu x d U ms -i md iU`;
const BROKEN = words`( ) [a * a** a{ a{2,1} [b-a] \y \p{Nope} (?<1>a) (?P<n>a) \x4 \k<n> \0 (?#c) [] \E`;
const IDIOMS = words`(?s)(^.*$) (\w)\1 (?<n>a|b)\k<n> (.*)\.(.*) ^\s+|\s+$ (a)|(b) (\d+)(?:\.(\d+))? (?<=\s+)\w
  (?<!\\), (a*)? (\w*,?)* [[:alpha:]]+ []a] [a-] \R+ (?m)^ (?m)$ {2}a (?i)[^a]`;

export const REPLACEMENTS = ['', '-', '-', '<$0>', '<$0>', '$1', '[$1|$2]', '$10', '\\$\\\\', '\\n', '$', '😀'];

function characterClass(random: Random): string {
  const items = (): string => random.some(1, 3, () => random.pick(CLASS_ITEMS));
  return `[${random.chance(30) ? '^' : ''}${items()}${random.chance(15) ? `&&[${random.pick(['', '^'])}${items()}]` : ''}]`;
}

function piece(random: Random, depth: number): string {
  const single = (): string => random.pick(CHARACTERS);
  const group = (opener: string): string => `(${opener}${random.some(1, 2, () => sequence(random, depth - 1), '|')})`;
  const quantifier = random.chance(35) ? random.pick(QUANTIFIERS) : '';
  if (random.chance(10)) return random.pick(ANCHORS);
  if (random.chance(4))
    return `(?${random.pick(['<=', '<!'])}${random.oneOf(
      single,
      () => '\\d',
      () => '^|,',
    )})`;
  if (depth > 0 && random.chance(25)) {
    const opener = random.pick(['', '', '', '?:', '?>', '?=', '?!', `?${random.pick(FLAGS)}:`]);
    return random.chance(25) ? `(${opener}${single()}${sequence(random, depth - 1)})${quantifier}` : group(opener);
  }
  return (
    random.oneOf(
      single,
      () => random.pick(SETS),
      () => characterClass(random),
      () => random.pick([...SETS, '\\R']),
    ) + quantifier
  );
}

function sequence(random: Random, depth: number): string {
  return random.some(1, random.pick([1, 2, 3]), () => piece(random, depth));
}

/** A Java regular expression, now and then a broken one. */
export function regex(random: Random): string {
  if (random.chance(4)) return random.pick(BROKEN);
  if (random.chance(12)) return random.pick(IDIOMS);
  return (random.chance(30) ? `(?${random.pick(FLAGS)})` : '') + sequence(random, 2);
}

const STEPS = words`.a .a .a .b .b .c .nope .10 ['a'] ["b"] ['a','c'] [0] [1] [-1] [9] [0,2] [1:] [:2] [-2:] [1:3] [*] .* ..a ..c`;
const OPERANDS = words`@.a @.a @.c @.b @ @.nope $.a @.b.length() @['c']`;
const VALUES = words`1 2 2.0 '2' '1' 'x' "Xy" null true -2`;
const CONDITIONS = [
  '=~ /x.*/i',
  "in ['x', 2]",
  'nin [1,null]',
  'size 2',
  'empty false',
  'contains 1',
  'anyof [2,3]',
  'subsetof [1,2]',
];

function condition(random: Random): string {
  const left = random.pick(OPERANDS);
  return random.oneOf(
    () => `${left} ${random.pick(words`== == != < <= > >= === !==`)} ${random.pick(VALUES)}`,
    () => `${left}${random.pick(words`== > !=`)}${random.pick(VALUES)}`,
    () => `${left} ${random.pick(CONDITIONS)}`,
    () => random.pick(['', '!']) + left,
  );
}

/** A JSONPath. One for a change never ends in a function. */
export function jsonPath(random: Random, isForReading: boolean): string {
  if (random.chance(5))
    return random.pick(['', '$', '$.', 'a.b', '$.a b', "$['a b']", '$[a]', '$[0]x', '$[?(@.a ==)]', '$..*']);
  const filter = (): string => `[?(${random.some(1, 2, () => condition(random), random.pick([' && ', ' || ']))})]`;
  const steps = random.some(1, random.pick([1, 2, 3]), () => (random.chance(20) ? filter() : random.pick(STEPS)));
  const hasFunction = isForReading && !steps.startsWith('..') && random.chance(20);
  return `$${steps}${hasFunction ? `.${random.pick(words`length length size sum min max avg stddev last nope`)}()` : ''}`;
}

export const ZONES = words`UTC UTC GMT Z America/New_York America/Los_Angeles Europe/Paris Europe/London Asia/Kolkata
  Australia/Sydney US/Central +05:30 GMT-8 UTC+01:00 Etc/UTC EST utc`;

const LETTERS = words`yyyy yy y uuuu YYYY YY MM M MMM MMMM MMMMM LLL dd d D DDD E EEEE e cccc a HH H hh h kk K mm ss
  S SSS SSSSSS n N A Q QQQ QQQQ G GGGG w ww W F z VV X XX XXX x xxx Z ZZZZ ZZZZZ O OOOO 'T' '' [HH]`;

/** A pattern to print with. */
export function datePattern(random: Random): string {
  if (random.chance(5)) return random.pick(words`T ddd 'open yyyy# aa ] V`);
  return random.some(1, 5, () => random.pick(LETTERS), random.pick(['-', ' ', '/', ':']));
}

type Layout = readonly [pattern: string, ...texts: string[]];

const DATES: readonly Layout[] = [
  ['yyyy-MM-dd', '2024-03-10', '2024-11-03', '2023-02-31', '2024-3-1', '2024-13-01', '24-01-02'],
  ['yyyyMMdd', '20240229', '19991231', '2024011'],
  ['MM/dd/yy', '12/31/99', '1/2/2014'],
  ['d MMM uuuu', '5 Jan 2021', '05 JANUARY 2021', '5 1 2021'],
  ['EEE, MMMM d, y', 'Sun, March 31, 2024', 'Mon, March 31, 2024'],
  ['yyyy.DDD', '2024.366', '2023.366'],
  ['YYYY-MM-dd', '2024-06-15'],
  ['yyyy-MM', '2024-06'],
];
const TIMES: readonly Layout[] = [
  [' HH:mm:ss', ' 02:30:00', ' 01:30:00', ' 23:59:59', ' 24:00:00', ' 7:5:3', ' 25:00:00'],
  ["'T'HH:mm:ss.SSS", 'T10:15:30.123', 't10:15:30.5', 'T10:15:30.123456'],
  ['HHmmssSSS', '101530123'],
  [' hh:mm a', ' 12:05 AM', ' 03:05 pm', ' 13:05 PM'],
  [' hh:mm:ss', ' 03:04:05'],
  [' HH:mm[:ss]', ' 08:09', ' 08:09:10'],
  [' kk', ' 24', ' 09'],
];
const OFFSETS: readonly Layout[] = [
  ['XXX', 'Z', '+05:30', '-0800'],
  ['X', '+01', '-0330', 'Z'],
  [' Z', ' +0000', ' -0800', ' +01:00'],
  [' z', ' UTC', ' GMT', ' PST', ' EDT', ' CET', ' GMT+02:00'],
  [' VV', ' Europe/Paris', ' +02:00'],
];

/** A pattern, and a text that fits it or nearly does. */
export function dateToParse(random: Random): [pattern: string, text: string] {
  const layouts = [DATES, TIMES, OFFSETS].filter((_, index) => random.chance([92, 80, 30][index]!));
  const chosen = layouts.map((options) => random.pick(options));
  const texts = chosen.map(([, ...options]) => (random.chance(50) ? options[0] : random.pick(options)));
  return [chosen.map(([pattern]) => pattern).join(''), texts.join('')];
}
