import type { Property } from '../api/properties';
import { refusal } from '../api/refusal';
import type { FlowFile } from '../api/session';
import { JavaException } from '../java/errors';
import { compileJavaRegex, quoteReplacement, type JavaMatch } from '../java/regex';
import { quoteValue } from './patterns';

/** The ways in which ReplaceText changes a piece of text. */

export function replaceLiteral(search: string, replacement: string, isEntire: boolean): (text: string) => string {
  return (text) => {
    if (search === '' && !isEntire) throw refusal('an empty Search Value line by line, on which NiFi hangs');
    return text.replaceAll(search, () => replacement);
  };
}

/** The function gives undefined for text without a match. */
export function replacerOfRegex(
  search: Property<never>,
  replacement: Property<never>,
  flowFile: FlowFile,
): (text: string) => string | undefined {
  const regex = compileJavaRegex(search.evaluate(flowFile, { decorate: quoteValue }));
  const { groupCount } = compileJavaRegex(search.evaluate());
  const expanderOf = (text: string): ((match: JavaMatch) => string) => {
    const escaped = escapeMissingGroups(text, groupCount);
    return regex.expander(/\$\D/.test(escaped) ? quoteReplacement(escaped) : escaped);
  };
  const expandAnew = (match: JavaMatch): string => {
    // Getters, because a group that is never read need not be one that the engine can match exactly.
    const variables = {};
    for (let group = 0; group <= regex.groupCount; group++) {
      Object.defineProperty(variables, `$${group}`, { enumerable: true, get: () => match.group(group) });
    }
    const decorate = (value: string): string => value.replace(/\$\d/g, '\\$&');
    return expanderOf(replacement.evaluate(flowFile, { variables, decorate }))(match);
  };
  const expand = replacement.hasExpression ? expandAnew : expanderOf(replacement.evaluate());
  return (text) => {
    let isMatched = false;
    const result = regex.replaceAll(text, (match) => {
      isMatched = true;
      return expand(match);
    });
    return isMatched ? result : undefined;
  };
}

/** `$7` is plain text where there is no seventh group. As in NiFi, each later backslash lands one place earlier. */
function escapeMissingGroups(replacement: string, groupCount: number): string {
  let result = replacement;
  for (const { index, 1: digit } of groupCount === 0 ? [] : replacement.matchAll(/[^\\]\$(\d)\d*/g)) {
    if (Number(digit) > groupCount) result = `${result.slice(0, index + 1)}\\${result.slice(index + 1)}`;
  }
  return result;
}

/** `${name}` and `${name:-default}` become attributes' values, in which the same is done. `$${` is a plain `${`. */
export function substituteVariables(
  text: string,
  attributes: FlowFile['attributes'],
  open: readonly string[] = [],
): string {
  const pieces = [''];
  let position = 0;
  const add = (piece: string): void => {
    if (piece !== '') pieces.push(piece);
  };
  for (let start = text.indexOf('${'); start >= 0; start = text.indexOf('${', position)) {
    const end = text.indexOf('}', start);
    if (end < 0) break;
    add(text.slice(position, start));
    if (pieces.at(-1)!.endsWith('$')) {
      add('{');
      position = start + 2;
      continue;
    }
    const [, name = '', fallback] = /^(.*?)(?::-(.*))?$/s.exec(text.slice(start + 2, end))!;
    if (open.includes(name)) throw new JavaException(`The attribute "${name}" refers to itself`);
    const value = attributes[name] ?? fallback;
    add(value === undefined ? text.slice(start, end + 1) : substituteVariables(value, attributes, [...open, name]));
    position = end + 1;
  }
  return pieces.join('') + text.slice(position);
}
