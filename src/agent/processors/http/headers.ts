import type { IncomingMessage } from 'node:http';

export type Header = readonly [name: string, value: string];

/** As they came: in order, in their own letter case, and with repeats. */
export function headerPairs({ rawHeaders }: IncomingMessage): Header[] {
  return rawHeaders.flatMap((name, index) => (index % 2 === 0 ? [[name, rawHeaders[index + 1]!] as const] : []));
}

export function headerValue(headers: readonly Header[], name: string): string | undefined {
  return headers.findLast(([each]) => each.toLowerCase() === name)?.[1];
}

/** `names` are in lower case. */
export function withoutHeaders(headers: readonly Header[], ...names: readonly string[]): Header[] {
  return headers.filter(([name]) => !names.includes(name.toLowerCase()));
}

/** Undefined if the text is no media type. */
export function mediaType(text: string | undefined): string | undefined {
  return /^[\w!#$%&'*+.^`{|}~-]+\/[\w!#$%&'*+.^`{|}~-]+(;\s*([^\s;=]+=("[^"]*"|[^\s;"]+))?)*$/.test(text ?? '')
    ? text
    : undefined;
}
