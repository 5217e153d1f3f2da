import { refusal } from './refusal';

/** A character set that decodes and encodes as Java's does: U+FFFD for bad bytes, `?` for what it cannot hold. */
export interface Charset {
  decode(bytes: Uint8Array): string;
  encode(text: string): Buffer;
  decodeStream(chunks: AsyncIterable<Buffer>): AsyncIterable<string>;
}

const ALIASES: Readonly<Record<string, string>> = {
  utf8: 'utf-8',
  ascii: 'us-ascii',
  latin1: 'iso-8859-1',
  'iso8859-1': 'iso-8859-1',
  iso8859_1: 'iso-8859-1',
  cp1252: 'windows-1252',
  utf16: 'utf-16',
};
const SINGLE_BYTE = /^(us-ascii|iso-8859-([1245679]|13|15)|windows-125[0-4]|koi8-r)$/;
const UNICODE = /^utf-(8|16|16be|16le)$/;
const LONE_SURROGATE = /\p{Surrogate}/gu;
const ASTRAL = /[\u{10000}-\u{10ffff}]/gu;

const UTF8: Charset = {
  decode: (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(),
  encode: (text) => Buffer.from(text.replace(LONE_SURROGATE, '?')),
  decodeStream: (chunks) => decodeStream(chunks, 'utf-8'),
};

/** Throws a refusal for a name that the engine does not know. */
export function charset(name: string): Charset {
  const id = ALIASES[name.toLowerCase()] ?? name.toLowerCase();
  if (id === 'utf-8') return UTF8;
  if (!SINGLE_BYTE.test(id) && !UNICODE.test(id)) throw refusal(`the character set "${name}"`);
  return {
    decode: (bytes) => iconv().decode(bytes, id, decoding(id)),
    encode: (text) => encode(text, id),
    decodeStream: (chunks) => decodeStream(chunks, id),
  };
}

function iconv(): typeof import('iconv-lite') {
  return require('iconv-lite') as typeof import('iconv-lite');
}

// Java keeps a byte order mark as a character, except in plain UTF-16, which is big-endian without one.
function decoding(id: string): import('iconv-lite').DecodeOptions {
  return { stripBOM: id === 'utf-16', defaultEncoding: 'utf16be' };
}

function encode(text: string, id: string): Buffer {
  if (SINGLE_BYTE.test(id)) return iconv().encode(text.replace(ASTRAL, '?').replaceAll('\ufffd', '?'), id);
  const whole = text.replace(LONE_SURROGATE, '\ufffd');
  return id === 'utf-16' ? iconv().encode(whole, 'utf-16be', { addBOM: text !== '' }) : iconv().encode(whole, id);
}

async function* decodeStream(chunks: AsyncIterable<Buffer>, id: string): AsyncIterable<string> {
  const decoder = iconv().getDecoder(id, decoding(id));
  for await (const chunk of chunks) yield decoder.write(chunk);
  yield decoder.end() ?? '';
}
