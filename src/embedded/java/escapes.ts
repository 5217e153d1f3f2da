/* oxlint-disable no-control-regex */
import { excerpt, JavaException } from './errors';
import { unicodeEscape } from './json';
import { lazy } from './memo';
import { INT_MAX, parseInteger } from './numbers';

// These follow StringEscapeUtils of Apache Commons Text 1.13.

/** What a letter stands for after a backslash. */
export const CONTROLS: Readonly<Record<string, string>> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };

export function escapeJson(text: string): string {
  return text.replace(/["\\/\x08\f\n\r\t]|([^ -~])/g, (character, other?: string) => {
    if (other) return unicodeEscape(character);
    return character === '/' ? '\\/' : JSON.stringify(character).slice(1, -1);
  });
}

export function unescapeJson(text: string): string {
  const escapes = /\\(?:([0-3][0-7]{2}|[0-7]{1,2})|u+\+?([^]{0,4})|([bfnrt\\])?)/g;
  return text.replace(escapes, (escape, octal?: string, hex?: string, other: string = '') => {
    if (hex !== undefined && hex.length < 4) throw new JavaException(`${excerpt(escape)} needs four hex digits`);
    if (octal ?? hex) return String.fromCharCode(octal ? parseInt(octal, 8) : parseInteger(hex!, 16));
    return CONTROLS[other] ?? other;
  });
}

export function escapeCsv(text: string): string {
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function unescapeCsv(text: string): string {
  if (text === '"') throw new JavaException('A lone quote is not a CSV field');
  return text.startsWith('"') && text.endsWith('"') ? text.slice(1, -1).replaceAll('""', '"') : text;
}

export type Markup = 'xml' | 'html3' | 'html4';

function entityTables(entries: [string, string][]): Record<'names' | 'characters', Map<string, string>> {
  return { characters: new Map(entries), names: new Map(entries.map(([name, character]) => [character, name])) };
}

const html4 = (): [string, string][] => Object.entries(require('character-entities-html4') as Record<string, string>);

const ENTITIES = {
  xml: lazy(() => entityTables(Object.entries({ quot: '"', amp: '&', lt: '<', gt: '>', apos: "'" }))),
  html3: lazy(() => entityTables(html4().filter(([, character]) => character <= '\xff'))),
  html4: lazy(() => entityTables(html4())),
};

export function withoutInvalidXml(text: string): string {
  return text.replace(/[\0-\x08\v\f\x0e-\x1f\ufffe\uffff\p{Cs}]/gu, '');
}

export function escapeMarkup(text: string, markup: Markup): string {
  const { names } = ENTITIES[markup]();
  const escaped = text.replace(/["&'<>\xa0-\u2fff]/g, (found) => (names.has(found) ? `&${names.get(found)};` : found));
  if (markup !== 'xml') return escaped;
  return withoutInvalidXml(escaped).replace(/[\x7f-\x84\x86-\x9f]/g, (control) => `&#${control.charCodeAt(0)};`);
}

export function unescapeMarkup(text: string, markup: Markup): string {
  const { characters } = ENTITIES[markup]();
  return text.replace(/&(?:#(\d+|x[\da-f]+)|(\w+));/gi, (entity, number: string | undefined, name: string) => {
    if (number === undefined) return characters.get(name) ?? entity;
    const codePoint = Number(`0${number}`);
    if (codePoint > INT_MAX) return entity;
    if (codePoint > 0x10ffff) throw new JavaException(`${entity} is not a character`);
    return String.fromCodePoint(codePoint);
  });
}
