import { isIPv6 } from 'node:net';
import { UTF_8 } from './charsets';
import { excerpt, JavaException, refusal } from './errors';

function percentEncode(text: string): string {
  return UTF_8.encode(text).toString('hex').toUpperCase().replace(/../g, '%$&');
}

/** `URLEncoder.encode` with UTF-8. */
export function urlEncode(text: string): string {
  return text.replace(/[^\w.* -]+/g, percentEncode).replaceAll(' ', '+');
}

/** `URLDecoder.decode` with UTF-8. */
export function urlDecode(text: string): string {
  if (/%([+-][\da-f]|.?\p{Nd}(?<!\d))/iu.test(text)) throw refusal(`the odd escape in ${excerpt(text)}`);
  if (/%(?![\da-f]{2})/i.test(text)) throw new JavaException(`${excerpt(text)} has a "%" without two hex digits`);
  return text
    .replaceAll('+', ' ')
    .replace(/(?:%..)+/g, (escapes) => UTF_8.decode(Buffer.from(escapes.replaceAll('%', ''), 'hex')));
}

export interface UriParts {
  readonly scheme: string | undefined;
  readonly user: string | undefined;
  readonly host: string | undefined;
  readonly port: number;
  readonly path: string | undefined;
  readonly query: string | undefined;
  readonly fragment: string | undefined;
}

function quote(text: string, illegal: RegExp): string {
  return text.replace(/[\0-\x9f\p{Z}]/gu, (character) =>
    illegal.test(character) ? percentEncode(character.normalize()) : character,
  );
}

const LABEL = String.raw`[a-z\d](?:[a-z\d-]*[a-z\d])?`;
const HOST_NAME = new RegExp(String.raw`^(?:${LABEL}|(?:${LABEL}\.)+(?=[a-z])${LABEL})\.?$`, 'i');

function checkedHost(host: string): string {
  const bare = host.replace(/^\[(.*)\]$/, '$1');
  if (isIPv6(bare) && !bare.includes('%')) return `[${bare}]`;
  const isIPv4 = /^(\d{1,9}\.){3}\d{1,9}$/.test(host) && host.split('.').every((part) => Number(part) < 256);
  if (isIPv4 || HOST_NAME.test(host)) return host;
  if (/^$|[/?#@[\]%]|:.*:/.test(host)) throw refusal(`getUri() with the host ${excerpt(host)}`);
  throw new JavaException(`${excerpt(host)} is not a valid host`);
}

/** The text of `new URI(scheme, user, host, port, path, query, fragment)`. */
export function buildUri({ scheme, user, host, port, path = '', query, fragment }: UriParts): string {
  const isAbsolute = path.startsWith('/');
  if (scheme !== undefined && path !== '' && !isAbsolute) throw new JavaException('the path must begin with "/"');
  if (/[:/?#]/.test(scheme ?? '')) throw refusal(`getUri() with the scheme ${excerpt(scheme!)}`);
  if (scheme !== undefined && !/^[a-z][a-z\d+.-]*$/i.test(scheme)) {
    throw new JavaException(`${excerpt(scheme)} is not a valid scheme`);
  }
  if (host === undefined ? !/^\/(?!\/)/.test(path) : path !== '' && !isAbsolute) {
    throw refusal('getUri() with neither a host nor an absolute path');
  }
  const illegalInQuery = /[^\w!.~'()*;/?:@&=+$,[\]-]/;
  const parts = [scheme === undefined ? '' : `${scheme}:`];
  if (host !== undefined) {
    parts.push('//', user === undefined ? '' : `${quote(user, /[^\w!.~'()*;:&=+$,-]/)}@`, checkedHost(host));
    if (port < -1) throw new JavaException(`${port} is not a valid port`);
    if (port >= 0) parts.push(`:${port}`);
  }
  parts.push(quote(path, /[^\w!.~'()*;/:@&=+$,-]/));
  if (query !== undefined) parts.push('?', quote(query, illegalInQuery));
  if (fragment !== undefined) parts.push('#', quote(fragment, illegalInQuery));
  return parts.join('');
}
