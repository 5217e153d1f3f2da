import { printable } from '../../common/printable';
import { listed } from '../../common/text';

/** A flow's names stay text in what is written, whatever characters they have. */

const LINE_BREAKS = /[\n\u2028\u2029]/g;

/** In double quotes, as both YAML and TypeScript read them. */
export function quote(text: string): string {
  return printable(JSON.stringify(text)).replace(LINE_BREAKS, (each) => `\\u${each.charCodeAt(0).toString(16)}`);
}

/** For a comment. */
export function oneLine(text: string): string {
  return printable(text).replace(LINE_BREAKS, ' ');
}

export function describeDisabled(names: readonly string[]): string {
  return oneLine(`These are disabled, and run only if "enable" names them: ${listed(names)}.`);
}

export const SYSTEMS_NOTE =
  'To test against a real server, uncomment it here, and take its processors out of "mock" and "without".';
export const MOCK_NOTE =
  'Each mock passes a FlowFile on as it is. It can also choose a relationship, attributes and content.';
export const INPUT_NOTE = 'A sample of what the flow gets.';
export const EXPECT_NOTE = 'Say what is right: the content, the attributes or the records.';
export const ONCE = '1 day';

/** A heading and its lines, or nothing if it has none. */
export function section(open: string, lines: readonly string[], close?: string): string[] {
  return lines.length === 0 ? [] : [open, ...lines.map((line) => `  ${line}`), ...(close === undefined ? [] : [close])];
}
