import { excerpt, refusal } from '../java/errors';
import { printed } from './casts';
import { compileTerm } from './compile';
import { findParameterTokens, unescapeToken } from './parameters';
import { cutAt, findRanges, halveTrailingDollars } from './ranges';
import type { Run, Term } from './term';

/** A property value as literal texts and expressions. */
export type Template = readonly (string | Term<'STRING'>)[];

/**
 * Throws a `JavaException` if one of the expressions is invalid. Parameters outside expressions are gone
 * from a `property`; in a `value` that `evaluateELString` reads, they count as empty.
 */
export function compileTemplate(text: string, origin: 'property' | 'value', nifiVersion: string): Template {
  const plain = (piece: string): string => withoutParameters(piece, origin);
  const ranges = findRanges(text, 'expressions');
  if (ranges.length === 0) {
    const { pieces, rest } = cutAt(text, findRanges(text, 'escapes'));
    if (pieces.length === 0) return [plain(text)];
    return [...pieces.flat(), rest].map((piece) => plain(halveLeadingDollars(piece)));
  }
  const { pieces, rest } = cutAt(text, ranges);
  const parts = pieces.flatMap(([before, expression]) => {
    const term = compileTerm(expression, { nifiVersion, depth: 0 });
    const lead = halveLeadingDollars(before);
    const halvesAgain = term.role === 'attribute' && /[^$]/.test(lead);
    return [plain(halvesAgain ? halveTrailingDollars(lead) : lead), printed(term)];
  });
  return [...parts, plain(halveLeadingDollars(rest))].filter((part) => part !== '');
}

export function evaluateTemplate(template: Template, run: Run, decorate?: (value: string) => string): string {
  let result = '';
  for (const part of template) {
    const value = typeof part === 'string' ? part : part.evaluate(run);
    if (value !== null) result += decorate && typeof part !== 'string' ? decorate(value) : value;
  }
  return result;
}

/** Turns `$$` into `$` up to the first brace. */
function halveLeadingDollars(text: string): string {
  return text.replace(/^[^{]+/, (lead) => lead.replaceAll('$$', '$'));
}

/** Undoes the escaping of references. NiFi 2.3.0 drops the text between an escape and the token before it. */
function withoutParameters(text: string, origin: 'property' | 'value'): string {
  const tokens = findParameterTokens(text, true);
  if (origin === 'property' && tokens.some(({ name }) => name !== undefined)) {
    throw refusal(`a parameter among the unbalanced braces of ${excerpt(text)}`);
  }
  const parts = tokens.map((token, index) =>
    token.name === undefined ? unescapeToken(text, token) : text.slice(tokens[index - 1]?.end ?? 0, token.start),
  );
  return parts.join('') + text.slice(tokens.at(-1)?.end ?? 0);
}
