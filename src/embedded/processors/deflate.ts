import { crc32 } from 'node:zlib';
import { lazy } from '../java/memo';

// Node's own zlib is a fork, which compresses to other bytes than Java's does.
const pako = lazy(() => require('pako') as typeof import('pako'));

/** Level 0 is left out, because its blocks end wherever Java's buffers happen to end. */
export const EXACT_LEVELS = ['1', '2', '3', '4', '5', '6', '7', '8', '9'];

/** What has passed through a compressor. */
export interface Totals {
  crc: number;
  size: number;
  compressedSize: number;
}

export function newTotals(): Totals {
  return { crc: 0, size: 0, compressedSize: 0 };
}

/** Java's `Deflater`. `raw` leaves out zlib's header and checksum. */
export async function* deflate(
  chunks: AsyncIterable<Buffer>,
  options: { readonly level: number; readonly raw: boolean },
  totals = newTotals(),
): AsyncIterable<Uint8Array> {
  const deflater = new (pako().Deflate)({ ...options, legacyHash: true });
  const output: Uint8Array[] = [];
  deflater.onData = (chunk) => {
    output.push(chunk);
    totals.compressedSize += chunk.length;
  };
  for await (const chunk of chunks) {
    totals.crc = crc32(chunk, totals.crc);
    totals.size += chunk.length;
    deflater.push(chunk);
    yield* output.splice(0);
  }
  deflater.push(new Uint8Array(), true);
  yield* output;
}

/** Unsigned little-endian numbers, each with its width in bytes. */
export function packed(...fields: readonly (readonly [width: number, value: number])[]): Buffer {
  return Buffer.concat(
    fields.map(([width, value]) => {
      const bytes = Buffer.alloc(width);
      bytes.writeUIntLE(value % 256 ** width, 0, width);
      return bytes;
    }),
  );
}
