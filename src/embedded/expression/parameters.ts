import { refusal } from '../java/errors';
import { withoutInvalidXml } from '../java/escapes';
import type { ParameterLookup } from './scope';

/** A reference, or a piece of escaping: `##{name}`, or a `##` before either. */
export interface ParameterToken {
  readonly start: number;
  readonly end: number;
  readonly name?: string;
}

/** The tokens of `text`. With `skipExpressions`, those inside `${…}` are left to the expression. */
export function findParameterTokens(text: string, skipExpressions: boolean): ParameterToken[] {
  const tokens: ParameterToken[] = [];
  if (!text.includes('#')) return tokens;
  const lastBrace = text.lastIndexOf('}');
  let hashes = 0;
  let depth = 0;
  let oddDollars = false;
  let previous = '';
  for (let index = 0; index < lastBrace; index++) {
    const character = text[index]!;
    if (skipExpressions) {
      if (character === '$') oddDollars = !oddDollars;
      if (character === '}' && depth === 0) continue;
      if (character === '}' && --depth === 0) oddDollars = false;
      if (character === '{' && (depth > 0 || (oddDollars && previous === '$'))) {
        depth++;
        continue;
      }
    }
    if (character === '{' && hashes > 0) index = readToken(text, index, hashes, tokens);
    hashes = character === '#' ? hashes + 1 : 0;
    previous = character;
  }
  return tokens;
}

/** Returns the index of the last character that it used. */
function readToken(text: string, brace: number, hashes: number, tokens: ParameterToken[]): number {
  const end = text.indexOf('}', brace) + 1;
  let start = brace - hashes;
  for (; brace - start > 2; start += 2) tokens.push({ start, end: start + 2 });
  if (hashes % 2 === 1 && text.slice(brace, end) === "{'}") throw refusal("the reference #{'}");
  const name = /^(?:'([^']*)'|([^']*))$/.exec(text.slice(brace + 1, end - 1));
  if (hashes % 2 === 1 && !name) return brace;
  tokens.push(hashes % 2 === 0 ? { start, end } : { start, end, name: name![1] ?? name![2]! });
  return end - 1;
}

export function unescapeToken(text: string, { start, end }: ParameterToken): string {
  return text.slice(start, end).replaceAll('##', '#');
}

function replaceTokens(text: string, tokens: readonly ParameterToken[], by: (token: ParameterToken) => string): string {
  const replaced = tokens.map((token, index) => text.slice(tokens[index - 1]?.end ?? 0, token.start) + by(token));
  return replaced.join('') + text.slice(tokens.at(-1)?.end ?? 0);
}

/**
 * The value that a processor gets for a property: the text with its `#{name}` references filled in.
 * NiFi first drops the characters that XML cannot hold, though it keeps those of a parameter's value.
 *
 * In a property that supports `expressions`, references inside `${…}` stay, and are read when it is evaluated.
 * A text of nothing but references to parameters without a value counts as not set.
 */
export function substituteParameters(
  given: string,
  lookup: ParameterLookup,
  { expressions }: { readonly expressions: boolean },
): string | undefined {
  const text = withoutInvalidXml(given);
  const tokens = findParameterTokens(text, expressions);
  let isSet = tokens.length === 0;
  const result = replaceTokens(text, tokens, (token) => {
    const value = token.name === undefined ? unescapeToken(text, token) : lookup(token.name)?.value;
    isSet ||= typeof value === 'string';
    return value ?? '';
  });
  return isSet || result ? result : undefined;
}

/** Shields whatever looks like a reference, once the real ones have been substituted. */
export function escapeParameters(text: string): string {
  return replaceTokens(
    text,
    findParameterTokens(text, true),
    ({ start, end, name }) => (name === undefined ? '##' : '#') + text.slice(start, end),
  );
}
