import { excerpt, JavaException, refusal } from './errors';
import { lazy, memoized } from './memo';
import { parseReplacement } from './pattern/replacement';
import { Translation } from './pattern/translate';

/** The flags of `java.util.regex.Pattern`. */
export interface RegexFlags {
  readonly caseInsensitive?: boolean;
  readonly comments?: boolean;
  readonly dotAll?: boolean;
  readonly literal?: boolean;
  readonly multiline?: boolean;
  readonly unicodeCase?: boolean;
  readonly unicodeCharacterClass?: boolean;
  readonly unixLines?: boolean;
}

export interface JavaMatch {
  readonly start: number;
  readonly end: number;
  /** The text of a group, by number or name; 0 is the whole match. `undefined` if the group took no part. */
  group(group: number | string): string | undefined;
}

const LETTERS: Readonly<Record<keyof RegexFlags, string>> = {
  caseInsensitive: 'i',
  comments: 'x',
  dotAll: 's',
  literal: 'L',
  multiline: 'm',
  unicodeCase: 'u',
  unicodeCharacterClass: 'Uu',
  unixLines: 'd',
};
const MAX_PATTERN_LENGTH = 30_000;
const ASTRAL = /[\u{10000}-\u{10ffff}]/gu;

/** A Java regular expression, translated to JavaScript's. */
export class JavaRegex {
  readonly groupCount: number;
  /** Each named group's number. */
  readonly groupNames: ReadonlyMap<string, number>;
  readonly #translation: Translation;
  readonly #search: RegExp;
  readonly #whole = lazy(() => new RegExp(`^(?:${this.#translation.source})$`, 'v'));
  readonly #here = lazy(() => new RegExp(this.#translation.source, 'vy'));
  readonly #behind = lazy(() => new RegExp(`[${this.#translation.setsBehind.join('')}]`, 'v'));

  constructor(translation: Translation) {
    this.#translation = translation;
    this.groupCount = translation.parser.groupCount;
    this.groupNames = translation.parser.groupNames;
    this.#search = new RegExp(translation.source, 'vg');
  }

  /** Whether the whole of `text` matches. */
  matches(text: string): boolean {
    return this.matchWhole(text) !== undefined;
  }

  matchWhole(text: string): JavaMatch | undefined {
    this.#checkBehind(text);
    return this.#run(this.#whole(), text, 0);
  }

  /** The first match anywhere in `text`. */
  find(text: string): JavaMatch | undefined {
    this.#checkBehind(text);
    return this.#run(this.#search, text, 0);
  }

  /** Every match that repeated calls of `Matcher.find` give. */
  *findAll(text: string): Generator<JavaMatch, void> {
    let match = this.find(text);
    while (match) {
      yield match;
      match = this.#findFrom(text, match.end + Number(match.end === match.start));
    }
  }

  /** A string is read as Java's replacement (`$1`, `${name}`, `\$`); what a function returns is taken literally. */
  replaceAll(text: string, replacement: string | ((match: JavaMatch) => string)): string {
    return this.#replace(text, this.findAll(text), replacement);
  }

  replaceFirst(text: string, replacement: string | ((match: JavaMatch) => string)): string {
    const match = this.find(text);
    return this.#replace(text, match ? [match] : [], replacement);
  }

  /** What Java's replacement string stands for in a match. */
  expander(replacement: string): (match: JavaMatch) => string {
    // Java reads the replacement only when something matches, so a bad one may never fail.
    const parts = lazy(() => parseReplacement(replacement, this.groupCount, this.groupNames));
    return (match) => {
      let result = '';
      for (const part of parts()) result += typeof part === 'string' ? part : (match.group(part) ?? '');
      return result;
    };
  }

  /** `String.split`: with the default limit, empty strings at the end are dropped. */
  split(text: string, limit = 0): string[] {
    const parts: string[] = [];
    let position = 0;
    for (const { start, end } of this.findAll(text)) {
      if (parts.length + 1 === limit) break;
      if (end > 0) parts.push(text.slice(position, start));
      position = end;
    }
    parts.push(text.slice(position));
    while (limit === 0 && position > 0 && parts.at(-1) === '') parts.pop();
    return parts;
  }

  #replace(text: string, matches: Iterable<JavaMatch>, replacement: string | ((match: JavaMatch) => string)): string {
    const expand = typeof replacement === 'string' ? this.expander(replacement) : replacement;
    let result = '';
    let position = 0;
    for (const match of matches) {
      result += text.slice(position, match.start) + expand(match);
      position = match.end;
    }
    return result + text.slice(position);
  }

  #findFrom(text: string, position: number): JavaMatch | undefined {
    if (position > text.length) return undefined;
    if (!isInsidePair(text, position)) return this.#run(this.#search, text, position);
    // After an empty match Java goes on in the middle of a surrogate pair, where JavaScript cannot start.
    const inside = /\^|\(\?</.test(this.#translation.source)
      ? this.#run(this.#here(), `${text.slice(0, position - 1)}\udc00${text.slice(position)}`, position)
      : this.#run(this.#here(), text.slice(position), 0, position);
    return inside ?? this.#run(this.#search, text, position + 1);
  }

  #run(regex: RegExp, text: string, from: number, offset = 0): JavaMatch | undefined {
    regex.lastIndex = from;
    let found: RegExpExecArray | null;
    try {
      found = regex.exec(text);
    } catch {
      return this.#translation.parser.refuse(`a match too large for JavaScript (${text.length} characters of text)`);
    }
    if (!found) return undefined;
    const start = found.index + offset;
    // Whether Java's search stops inside a surrogate pair depends on how it compiled the pattern.
    if (found.index > from && isInsidePair(text, start))
      this.#translation.parser.refuse('a match inside an astral character');
    return { start, end: start + found[0].length, group: (group) => this.#group(found, group) };
  }

  #group(found: RegExpExecArray, group: number | string): string | undefined {
    const translated = this.#translation.groups[typeof group === 'string' ? (this.groupNames.get(group) ?? -1) : group];
    if (!translated) throw new JavaException(`The pattern has no group ${excerpt(String(group))}`);
    const value = found[translated.index];
    if (translated.differs === 'always' || (translated.differs === 'when-unset' && value === undefined)) {
      this.#translation.parser.refuse(`the value of group ${group}, which Java may keep from an earlier attempt,`);
    }
    return value;
  }

  #checkBehind(text: string): void {
    if (this.#translation.setsBehind.length === 0) return;
    const behind = this.#behind();
    if (text.match(ASTRAL)?.some((character) => behind.test(character) || behind.test(character[1]!))) {
      this.#translation.parser.refuse('a look-behind over astral characters');
    }
  }
}

function isInsidePair(text: string, position: number): boolean {
  return (text.codePointAt(position - 1) ?? 0) > 0xffff;
}

const compile = memoized((key) => {
  const end = key.indexOf('/');
  return new JavaRegex(new Translation(key.slice(end + 1), key.slice(0, end)));
});

/**
 * `Pattern.compile`, cached. Throws a `JavaException` for a syntax error that Java raises too,
 * and `UNSUPPORTED` for a construct that JavaScript cannot match exactly.
 */
export function compileJavaRegex(pattern: string, flags: RegexFlags = {}): JavaRegex {
  if (pattern.length > MAX_PATTERN_LENGTH)
    throw refusal(`a regular expression of over ${MAX_PATTERN_LENGTH} characters`);
  let letters = '';
  for (const name of Object.keys(flags) as (keyof RegexFlags)[]) if (flags[name]) letters += LETTERS[name];
  return compile(`${letters}/${pattern}`);
}

/** `Matcher.quoteReplacement`. */
export function quoteReplacement(text: string): string {
  return text.replace(/[\\$]/g, '\\$&');
}
