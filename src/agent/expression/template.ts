import { printed } from './casts';
import { compileTerm } from './compile';
import { findParameterTokens, unescapeToken } from './parameters';
import { cutAt, findRanges, halveTrailingDollars } from './ranges';
import type { Run, Term } from './term';

/** A property value as literal texts and expressions. */
export type Template = readonly (string | Term<'STRING'>)[];

/** Throws a `JavaException` if one of the expressions is invalid. */
export function compileTemplate(text: string): Template {
  const ranges = findRanges(text, 'expressions');
  if (ranges.length === 0) {
    const { pieces, rest } = cutAt(text, findRanges(text, 'escapes'));
    if (pieces.length === 0) return [withoutParameters(text)];
    return [...pieces.flat(), rest].map((piece) => withoutParameters(halveLeadingDollars(piece)));
  }
  const { pieces, rest } = cutAt(text, ranges);
  const parts = pieces.flatMap(([before, expression]) => {
    const term = compileTerm(expression);
    const lead = halveLeadingDollars(before);
    const halvesAgain = term.role === 'attribute' && /[^$]/.test(lead);
    return [withoutParameters(halvesAgain ? halveTrailingDollars(lead) : lead), printed(term)];
  });
  return [...parts, withoutParameters(halveLeadingDollars(rest))].filter((part) => part !== '');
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
function withoutParameters(text: string): string {
  const tokens = findParameterTokens(text, true);
  const parts = tokens.map((token, index) =>
    token.name === undefined ? unescapeToken(text, token) : text.slice(tokens[index - 1]?.end ?? 0, token.start),
  );
  return parts.join('') + text.slice(tokens.at(-1)?.end ?? 0);
}
