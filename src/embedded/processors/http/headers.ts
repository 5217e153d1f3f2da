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

const WELL_KNOWN =
  /^(accept(-(charset|encoding|language))?|authorization|cache-control|connection|content-(encoding|language|length|location|range|type)|cookie|date|expect|forwarded|from|host|if-(match|modified-since|none-match|range|unmodified-since)|keep-alive|origin|pragma|proxy-authorization|range|referer|transfer-encoding|upgrade|user-agent|via|x-forwarded-(for|host|port|proto|server))$/i;

/** Jetty gives the headers that it knows their usual letter case, and leaves others as they came. */
export function canonicalName(name: string): string {
  return WELL_KNOWN.test(name) ? name.toLowerCase().replace(/\b\w/g, (letter) => letter.toUpperCase()) : name;
}

/** Undefined if the text is no media type. */
export function mediaType(text: string | undefined): string | undefined {
  return /^[\w!#$%&'*+.^`{|}~-]+\/[\w!#$%&'*+.^`{|}~-]+(;\s*([^\s;=]+=("[^"]*"|[^\s;"]+))?)*$/.test(text ?? '')
    ? text
    : undefined;
}
