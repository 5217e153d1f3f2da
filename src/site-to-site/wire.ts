import type { Readable, Writable } from 'node:stream';
import { withDeadline } from '../common/deadline';
import { TestkitError } from '../common/errors';

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export const BLOCK_BYTES = 64 * 1024;
export const DEFAULT_TIMEOUT_MS = 30_000;

/** The other side broke the protocol, or refused. */
export function protocolError(message: string): TestkitError {
  return new TestkitError('ENGINE_FAILED', message);
}

export function int32(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(4);
  bytes.writeInt32BE(value);
  return bytes;
}

/** Java's `writeUTF`, for the plain text that the protocol carries in it. */
export function utf(text: string): Buffer {
  const bytes = Buffer.from(`..${text}`);
  bytes.writeUInt16BE(bytes.length - 2);
  return bytes;
}

/** Reads Java's data types from chunks that may break anywhere. */
export class ByteReader {
  private held: Uint8Array = new Uint8Array(0);
  private readonly source: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;

  constructor(
    chunks: Chunks,
    private readonly timeoutMs?: number,
  ) {
    this.source = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
  }

  /** Waits for the next byte or the end. Between requests a peer may be `idle` for as long as it likes. */
  async hasMore({ idle = false } = {}): Promise<boolean> {
    while (this.held.length === 0) {
      const reading = Promise.resolve(this.source.next());
      const next = await (idle || this.timeoutMs === undefined ? reading : inTime(reading, this.timeoutMs));
      if (next.done) return false;
      this.held = next.value;
    }
    return true;
  }

  async *stream(length: number): AsyncGenerator<Uint8Array> {
    for (let left = length; left > 0;) {
      if (!(await this.hasMore())) throw protocolError(`The peer's data ended ${left} bytes early`);
      const part = this.take(left);
      left -= part.length;
      yield part;
    }
  }

  async bytes(length: number): Promise<Buffer> {
    if (length > this.held.length) return collect(this.stream(length));
    const { buffer, byteOffset } = this.take(length);
    return Buffer.from(buffer, byteOffset, length);
  }

  async byte(): Promise<number> {
    return (await this.bytes(1)).readUInt8();
  }

  async int32(): Promise<number> {
    return (await this.bytes(4)).readInt32BE();
  }

  /** A number that sizes what follows, so that a wild one must be refused before it is trusted. */
  async count(what: string, limit: number): Promise<number> {
    const count = await this.int32();
    if (count < 0 || count > limit) throw protocolError(`The peer announced ${count} ${what}; the limit is ${limit}`);
    return count;
  }

  async utf(): Promise<string> {
    return (await this.bytes((await this.bytes(2)).readUInt16BE())).toString();
  }

  private take(atMost: number): Uint8Array {
    const part = this.held.subarray(0, atMost);
    this.held = this.held.subarray(part.length);
    return part;
  }
}

export async function collect(chunks: Chunks): Promise<Buffer> {
  const parts: Uint8Array[] = [];
  for await (const chunk of chunks) parts.push(chunk);
  return Buffer.concat(parts);
}

/** The same bytes in blocks of `BLOCK_BYTES`, and a last shorter one. */
export async function* blocks(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let parts: Uint8Array[] = [];
  let room = BLOCK_BYTES;
  for await (let chunk of chunks) {
    while (chunk.length >= room) {
      const last = chunk.subarray(0, room);
      yield parts.length === 0 ? last : Buffer.concat([...parts, last]);
      chunk = chunk.subarray(room);
      parts = [];
      room = BLOCK_BYTES;
    }
    if (chunk.length > 0) parts.push(chunk);
    room -= chunk.length;
  }
  if (parts.length > 0) yield Buffer.concat(parts);
}

/** Writes at the pace of the reader, and leaves the stream open. */
export async function writeAll(target: Writable, chunks: Chunks, timeoutMs: number): Promise<void> {
  for await (const block of blocks(chunks)) {
    let onClose = (): void => {};
    const written = new Promise<void>((resolve, reject) => {
      onClose = () => reject(target.errored ?? protocolError('The peer closed the connection'));
      target.once('close', onClose).write(block, (error) => (error ? reject(error) : resolve()));
    });
    await inTime(written, timeoutMs).finally(() => target.off('close', onClose));
  }
}

/** Errors reach the reader through its next read. */
export function readerOf(stream: Readable, timeoutMs: number): ByteReader {
  return new ByteReader(
    stream.on('error', () => {}),
    timeoutMs,
  );
}

export function inTime<T>(work: Promise<T>, timeoutMs: number): Promise<T> {
  return withDeadline(work, timeoutMs, `The peer did not respond for ${timeoutMs} ms`);
}
