import { DOCUMENTS, IMPLICIT_DATES, MILLIS, NUMBERS, TEXTS } from './inputs';
import { datePattern, dateToParse, jsonPath, regex, REPLACEMENTS, ZONES } from './patterns';
import { quote, Random, words } from './random';

const LITERALS = [
  ...words`'a' 'b' '.' ',' "l" '' 'World' '$' '$$' '\\' '\\\\' '\n' '\r\n' '\t' '\.' '\'' "\"" '😀' 'É' '}' 'true' null
    12 1.50 false`,
  "' '",
  "'\u0001'",
  "'<${text0}>'",
  "'$$${text1}'",
  "'$${text1}'",
  '#{word}',
];
const PLAIN = words`toUpper toLower trim toString urlEncode urlDecode base64Encode base64Decode escapeJson escapeXml
  escapeCsv escapeHtml3 escapeHtml4 unescapeJson unescapeXml unescapeCsv unescapeHtml3 unescapeHtml4 evaluateELString`;
const WITH_TEXT = words`append prepend substringBefore substringBeforeLast substringAfter substringAfterLast replaceNull
  replaceEmpty`;
const HASHES = words`MD5 SHA SHA-1 sha-256 SHA-224 SHA-384 SHA-512 SHA-512/256 SHA3-256 CRC`;
const NAMESPACES = words`'6ba7b810-9dad-11d1-80b4-00c04fd430c8' '1-2-3-4-5' null 'nope'`;
const MATH = words`abs ceil floor round rint signum sqrt atan toDegrees toRadians nextUp ulp negateExact toIntExact nope`;
const MATH_OF_TWO = words`max min floorDiv floorMod ceilDiv addExact multiplyExact multiplyHigh copySign`;
const AROUND = [
  ' ',
  'x',
  '$',
  '$$',
  '\\',
  '{',
  '}',
  "'",
  '"',
  '\r\n',
  '😀',
  '$${text0}',
  '#',
  '#{word}',
  '##{word}',
  '#{inner}',
];
const NOISE = [' ', ' ', '\n', '# note\n', ...words`: , ( ) { } $ ' " \ . 1 - ; *`];
/** The results of these differ from run to run, so only their shape is compared. */
const VOLATILE = [
  "UUID():matches('[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}')",
  'now():toNumber():gt(1700000000000)',
  "now():format('yyyy'):length()",
  'nextInt():ge(0)',
  'random():ge(0)',
  "math('random'):lt(1)",
  'hostname():isEmpty()',
  'hostname(true):isEmpty()',
  "ip():matches('[0-9.]+')",
  "thread():startsWith('Timer-Driven Process Thread-')",
  "literal('ab'):repeat(1, 3):matches('(ab){1,3}')",
  'entryDate:ge(${lineageStartDate})',
  'fileSize',
  "getStateValue('missing')",
];

/** Builds the inside of a `${…}`, by the type of its result. */
class Generator {
  readonly #random: Random;
  #depth = 0;

  constructor(seed: number) {
    this.#random = new Random(seed);
  }

  /** A whole property value. */
  value(): string {
    const random = this.#random;
    const one = (): string => `\${${this.#any()}}`;
    if (random.chance(1)) return `\${${random.pick(VOLATILE)}}`;
    if (random.chance(8)) return random.some(2, 5, () => (random.chance(35) ? one() : random.pick(AROUND)));
    if (!random.chance(6)) return one();
    const characters = Array.from(
      `\${${random.oneOf(
        () => this.#test(),
        () => this.#number(),
      )}}`,
    );
    // A misspelt parameter would stop NiFi from validating the other properties of its processor.
    if (characters.includes('#')) return characters.join('');
    characters.splice(random.below(characters.length), random.below(2), random.pick(NOISE));
    return characters.join('');
  }

  #any(): string {
    const [text, date] = [(): string => this.#text(), (): string => this.#date()];
    const others = [() => this.#number(), () => this.#test(), () => this.#json(), () => this.#several()];
    return this.#random.oneOf(text, text, date, () => this.#replaced(), ...others);
  }

  /** `make()` while there is depth left, and otherwise a plain subject. */
  #deeper(make: () => string, plain: string): string {
    if (this.#depth >= 3 || this.#random.chance(20 + 25 * this.#depth)) return plain;
    this.#depth++;
    const result = this.#random.chance(5) ? this.#any() : make();
    this.#depth--;
    return result;
  }

  #attribute(prefix: string, values: readonly string[]): string {
    return this.#random.chance(4) ? 'missing' : prefix + this.#random.below(values.length);
  }

  #textSubject(): string {
    const odd = [
      "'my name'",
      "${'my name'}",
      '"count"',
      '#{word}',
      "#{'two words'}",
      `literal(${this.#random.pick(LITERALS)})`,
    ];
    return this.#deeper(
      () => this.#text(),
      this.#random.chance(10) ? this.#random.pick(odd) : this.#attribute('text', TEXTS),
    );
  }

  #textArgument(): string {
    return this.#random.chance(80) ? this.#random.pick(LITERALS) : `\${${this.#textSubject()}}`;
  }

  #numberSubject(): string {
    return this.#deeper(() => this.#number(), this.#attribute('number', NUMBERS));
  }

  #numberArgument(): string {
    return this.#random.chance(60)
      ? this.#random.pick(words`0 1 2 -3 10 1000 2.5 -0.5 1e2 '4'`)
      : `\${${this.#numberSubject()}}`;
  }

  #small(): string {
    return this.#random.pick(words`0 1 1 2 2 3 4 5 8 16 20 -1 '2' 2.9 4294967298`.concat('${missing}'));
  }

  #text(): string {
    const random = this.#random;
    if (random.chance(3)) return this.#uri();
    if (random.chance(6)) return `${this.#test()}:ifElse(${this.#textArgument()}, ${this.#textArgument()})`;
    if (random.chance(4))
      return `${this.#numberSubject()}:toRadix(${random.pick([2, 16, 36, 99])}${random.pick(['', ', 8'])})`;
    const plain = (): string => `${random.pick(PLAIN)}()`;
    const withText = (): string => `${random.pick(WITH_TEXT)}(${this.#textArgument()})`;
    const fieldOptions = ["','", `'"'`, "'\\\\'", 'true'].map((usual) =>
      random.chance(85) ? usual : random.pick(LITERALS),
    );
    const call = random.oneOf(
      plain,
      plain,
      plain,
      plain,
      withText,
      withText,
      () => `replace(${this.#textArgument()}, ${this.#textArgument()})`,
      () => `substring(${random.some(1, 2, () => this.#small(), ', ')})`,
      () =>
        `${random.pick(['padLeft', 'padRight'])}(${this.#small()}${random.chance(60) ? `, ${this.#textArgument()}` : ''})`,
      () => `getDelimitedField(${[this.#small(), ...fieldOptions.slice(0, random.below(5))].join(', ')})`,
      () =>
        random.pick([
          `repeat(${this.#small()})`,
          `hash('${random.pick(HASHES)}')`,
          `UUID${random.pick([3, 5])}(${random.pick(NAMESPACES)})`,
        ]),
    );
    return `${this.#textSubject()}:${call}`;
  }

  #uri(): string {
    const parts = [
      words`'https' 'https' 'x+y' null ''`,
      words`null '' 'me:p@ss%41'`,
      words`'example.com' 'example.com' '10.0.0.1' '::1' 'a_b'`,
      words`8443 -1 '80' 0 'x'`,
      ["'/a b/é%41'", "'/'", "''", 'null', "'/😀?[x]'"],
      ["'q=a b&c=%41%'", 'null', "''", '${text5}', '${text4}'],
      ["'top#1'", 'null', '${text7}'],
    ];
    return `getUri(${parts.map((options) => this.#random.pick(options)).join(', ')})`;
  }

  #replaced(): string {
    const random = this.#random;
    const [subject, pattern] = [this.#attribute('text', TEXTS), quote(regex(random))];
    if (random.chance(20)) return `${subject}:${random.pick(['find', 'matches'])}(${pattern})`;
    const replacement = quote(random.pick(/\((?!\?)/.test(pattern) || random.chance(10) ? REPLACEMENTS : ['<$0>']));
    return `${subject}:${random.chance(80) ? 'replaceAll' : 'replaceFirst'}(${pattern}, ${replacement})`;
  }

  #number(): string {
    const random = this.#random;
    const arithmetic = (): string =>
      `${this.#numberSubject()}:${random.pick(words`plus minus multiply divide mod`)}(${this.#numberArgument()})`;
    return random.oneOf(
      arithmetic,
      arithmetic,
      arithmetic,
      () => `${this.#numberSubject()}:${random.pick(['toNumber', 'toDecimal'])}()`,
      () => `${this.#numberSubject()}${random.pick(['', ':toDecimal()', ':toDecimal()'])}:math('${random.pick(MATH)}')`,
      () => `${this.#numberSubject()}:math('${random.pick(MATH_OF_TWO)}', ${this.#numberArgument()})`,
      () => `${this.#attribute('number', NUMBERS)}:fromRadix(${random.pick([10, 16, 36, 1])})`,
      () =>
        `${this.#textSubject()}:${random.pick(['length()', `indexOf(${this.#textArgument()})`, `lastIndexOf(${this.#textArgument()})`])}`,
    );
  }

  #textTest(): string {
    const random = this.#random;
    return random.oneOf(
      () => `${random.pick(words`isNull notNull isEmpty isJson`)}()`,
      () => `${random.pick(words`equals equalsIgnoreCase startsWith endsWith contains`)}(${this.#textArgument()})`,
      () => `in(${random.some(1, 3, () => this.#textArgument(), ', ')})`,
    );
  }

  #test(): string {
    const random = this.#random;
    const operand = (): string =>
      this.#deeper(() => this.#test(), random.pick(['text19', 'text20', 'text0', 'missing']));
    const text = this.#attribute('text', TEXTS);
    return random.oneOf(
      () => `${this.#textSubject()}:${this.#textTest()}`,
      () =>
        `${text}:${random.pick(['equals', 'equalsIgnoreCase'])}(\${${text}:${random.pick(['toUpper', 'toLower'])}()})`,
      () => `${this.#numberSubject()}:${random.pick(words`gt ge lt le equals`)}(${this.#numberArgument()})`,
      () => `${operand()}:${random.pick(['not()', `and(\${${operand()}})`, `or(\${${operand()}})`])}`,
    );
  }

  #date(): string {
    const random = this.#random;
    const zone = (): string => `, '${random.pick(ZONES)}'`;
    const [pattern, text] = dateToParse(random).map(quote);
    const millis = this.#attribute('millis', MILLIS);
    const asDate = (): string =>
      random.oneOf(
        () => `${millis}:toDate()`,
        () => `literal(${text}):toDate(${pattern}${random.pick(['', zone()])})`,
      );
    const asInstant = (): string =>
      random.oneOf(
        () => `${millis}:toInstant()`,
        () => `literal(${text}):toInstant(${pattern}${zone()})`,
      );
    const implicit = random.chance(75) ? millis : this.#attribute('date', IMPLICIT_DATES);
    return random.oneOf(
      () => `${implicit}:format(${quote(datePattern(random))}${random.pick(['', zone()])})`,
      () => `${implicit}:formatInstant(${quote(datePattern(random))}${zone()})`,
      () =>
        asDate() +
        random.pick(['', ':toNumber()', ':plus(1)', ":format('yyyy-MM-dd HH:mm:ss.SSS')", `:equals(\${${millis}})`]),
      () =>
        asInstant() +
        random.pick(['', ':toNumber()', ':toMicros()', ':toNanos()', ":formatInstant('d HH:mm n', 'UTC')"]),
    );
  }

  #json(): string {
    const random = this.#random;
    const path = (isForReading: boolean): string => quote(jsonPath(random, isForReading));
    const value = (): string =>
      random.oneOf(
        () => this.#textArgument(),
        () => this.#numberArgument(),
      );
    const read = (): string => `jsonPath(${path(true)})`;
    const call = random.oneOf(
      read,
      read,
      read,
      read,
      () => random.pick(['isJson()', `jsonPathDelete(${path(false)})`, `jsonPathDelete(${path(false)})`]),
      () => `jsonPath${random.pick(['Set', 'Add'])}(${path(false)}, ${value()})`,
      () => `jsonPathPut(${path(false)}, ${value()}, ${value()})`,
    );
    return `${random.chance(75) ? `json${random.below(3)}` : this.#attribute('json', DOCUMENTS)}:${call}`;
  }

  #several(): string {
    const random = this.#random;
    const names = random.some(1, 3, () => quote(this.#attribute('text', TEXTS)), ', ');
    const patterns = random.some(1, 2, () => quote(random.pick(words`text[0-3] json\d none.* my.* date1?0 (`)), ', ');
    const list = `\${${this.#attribute('text', TEXTS)}}, ${quote(random.pick([',', ' ', '\\.', '', '\\R', 'a', '\\b']))}`;
    const each = random.chance(30) ? `:${random.pick(words`trim toUpper length`)}()` : '';
    const any = [`anyAttribute(${names})`, `anyMatchingAttribute(${patterns})`, `anyDelineatedValue(${list})`];
    const all = [`allAttributes(${names})`, `allMatchingAttributes(${patterns})`, `allDelineatedValues(${list})`];
    const [test, join] = [this.#textTest(), `join(${this.#textArgument()})`];
    if (random.chance(35)) return `${random.pick(any)}${each}:${random.chance(95) ? test : join}`;
    return `${random.pick(all)}${each}:${random.pick([test, test, join, join, 'count()', `${test}:count()`])}`;
  }
}

/** `count` distinct property values. */
export function generateExpressions(seed: number, count: number): string[] {
  const generator = new Generator(seed);
  const values = new Set<string>();
  while (values.size < count) values.add(generator.value());
  return [...values];
}
