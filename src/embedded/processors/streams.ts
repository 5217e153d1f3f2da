import { linesOf } from './lines';

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

export async function* joined(parts: Iterable<Chunks>): AsyncIterable<Uint8Array> {
  for (const part of parts) yield* part;
}

/** Reads no further than it has to. */
export async function firstBytes(chunks: AsyncIterable<Buffer>, maxBytes: number): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    parts.push(chunk);
    size += chunk.length;
    if (size >= maxBytes) break;
  }
  return Buffer.concat(parts, Math.min(size, maxBytes));
}

/** Lines with one character for each byte, for processors that cut content without decoding it. */
export function byteLinesOf(chunks: AsyncIterable<Buffer>): AsyncIterable<string[]> {
  async function* texts(): AsyncIterable<string> {
    for await (const chunk of chunks) yield chunk.toString('latin1');
  }
  return linesOf(texts());
}
