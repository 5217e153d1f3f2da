import type { Readable } from 'node:stream';

/** A message that Java can read with no library: its length, and then each field after its own length, or -1 for null. */

export type Field = string | number | Uint8Array | null;

const LENGTH_BYTES = 4;

export function encodeFields(fields: readonly Field[]): Buffer {
  const parts = fields.flatMap((field) => {
    if (field === null) return [lengthOf(-1)];
    const bytes = typeof field === 'object' ? field : Buffer.from(String(field));
    return [lengthOf(bytes.length), bytes];
  });
  return Buffer.concat([lengthOf(parts.reduce((sum, { length }) => sum + length, 0)), ...parts]);
}

function lengthOf(length: number): Buffer {
  const bytes = Buffer.alloc(LENGTH_BYTES);
  bytes.writeInt32BE(length);
  return bytes;
}

/** Reads one message, and leaves the stream open. */
export async function readFields(stream: Readable): Promise<(Buffer | null)[]> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  let wanted: number | undefined;
  for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Uint8Array>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size >= LENGTH_BYTES) wanted ??= LENGTH_BYTES + Buffer.concat(chunks, LENGTH_BYTES).readUInt32BE();
    if (size >= (wanted ?? Infinity)) return decodeFields(Buffer.concat(chunks, wanted));
  }
  throw new Error('The connection was closed before a whole message had come.');
}

function decodeFields(message: Buffer): (Buffer | null)[] {
  const fields: (Buffer | null)[] = [];
  for (let at = LENGTH_BYTES; at < message.length;) {
    const length = message.readInt32BE(at);
    const start = at + LENGTH_BYTES;
    at = start + Math.max(length, 0);
    fields.push(length < 0 ? null : message.subarray(start, at));
  }
  return fields;
}
