import { charsetFor, type Charset as JavaCharset } from '../java/charsets';

/** One of Java's character sets, which can also convert content as it streams by. */
export interface Charset extends JavaCharset {
  decodeStream(chunks: AsyncIterable<Buffer>): AsyncIterable<string>;
  encodeStream(texts: AsyncIterable<string>): AsyncIterable<Buffer>;
}

/** Throws for a name that Java, or the engine, does not know. */
export function charset(name: string): Charset {
  const set = charsetFor(name);
  return {
    ...set,
    decodeStream: (chunks) => decodeStream(chunks, set),
    encodeStream: (texts) => encodeStream(texts, set),
  };
}

async function* decodeStream(chunks: AsyncIterable<Buffer>, set: JavaCharset): AsyncIterable<string> {
  // UTF-16 may depend on a mark at its very start, so it is decoded in one piece.
  const isWide = set.encode('a').length > 1;
  let rest: Buffer[] = [];
  for await (const chunk of chunks) {
    if (isWide) {
      rest.push(chunk);
      continue;
    }
    const bytes = rest.length === 0 ? chunk : Buffer.concat([...rest, chunk]);
    const end = lastBoundary(bytes);
    yield set.decode(bytes.subarray(0, end));
    rest = end < bytes.length ? [bytes.subarray(end)] : [];
  }
  if (rest.length > 0) yield set.decode(Buffer.concat(rest));
}

async function* encodeStream(texts: AsyncIterable<string>, set: JavaCharset): AsyncIterable<Buffer> {
  const markLength = 2 * set.encode('a').length - set.encode('aa').length;
  let skip = 0;
  for await (const text of texts) {
    if (text === '') continue;
    yield set.encode(text).subarray(skip);
    skip = markLength;
  }
}

/** Where a UTF-8 character that may be unfinished begins. A single-byte character set can be cut anywhere. */
function lastBoundary(bytes: Buffer): number {
  for (let at = bytes.length - 1; at >= Math.max(0, bytes.length - 3); at--) if (bytes[at]! >= 0xc0) return at;
  return bytes.length;
}
