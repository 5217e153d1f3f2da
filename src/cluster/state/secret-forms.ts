/** The spellings in which a secret may show up, once a flow, a log or an explanation has encoded it. */

export const SHORTEST_PIECE = 3;
/** Shorter Base64 would match ordinary words. */
const SHORTEST_BASE64 = 6;

const ENTITIES: Readonly<Record<string, string>> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

function inJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** Writers of JSON differ in whether they escape a slash, and what is not ASCII. */
function jsonForms(text: string): string[] {
  const hex = (unit: string): string => unit.charCodeAt(0).toString(16).padStart(4, '0');
  return [inJson(text), inJson(text).replaceAll('/', '\\/')].flatMap((json) => [
    json,
    json.replace(/[^ -~]/g, (unit) => `\\u${hex(unit)}`),
    json.replace(/[^ -~]/g, (unit) => `\\u${hex(unit).toUpperCase()}`),
  ]);
}

function xmlForms(text: string): string[] {
  return [/[&<>]/g, /[&<"]/g, /[&<>"]/g, /[&<>"']/g].map((special) =>
    text.replace(special, (character) => `&${ENTITIES[character]};`),
  );
}

/** As a form's field, which is how Java encodes too, and as part of a path. */
function urlForms(text: string): string[] {
  const field = new URLSearchParams({ '': text }).toString().slice(1);
  const whole = Buffer.from(text).toString();
  return [field, field.replaceAll('+', '%20'), encodeURIComponent(whole), encodeURI(whole)];
}

/**
 * What precedes a secret, such as the user name of Basic authentication, shifts its Base64 in one of three ways.
 * Each form has the characters that depend on the secret alone. NiFi's HTTP client sends a password in Latin-1.
 */
function base64Forms(text: string): string[] {
  const shifted = (bytes: Buffer, shift: number): string =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3));
  return [Buffer.from(text), Buffer.from(text, 'latin1')]
    .flatMap((bytes) => [0, 1, 2].map((shift) => shifted(bytes, shift)))
    .filter(({ length }) => length >= SHORTEST_BASE64);
}

/** A host name is shown in lower case. A secret of several lines, such as a key, is also indented and logged line by line. */
export function formsOf(secret: string): string[] {
  const lines = secret.includes('\n') ? secret.split('\n').map((line) => line.trim()) : [];
  const pieces = [secret.toLowerCase(), ...lines].filter(({ length }) => length >= SHORTEST_PIECE);
  const encoded = [jsonForms, xmlForms, urlForms, base64Forms].flatMap((forms) => forms(secret));
  // An explanation quotes content as JSON does, and a flow may have put JSON into a JSON string before that.
  return [secret, ...pieces, ...encoded].flatMap((text) => [
    text,
    inJson(text),
    inJson(inJson(text)),
    text.replaceAll("'", "''"),
  ]);
}
