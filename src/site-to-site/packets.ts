import { crc32 } from 'node:zlib';
import { compress, decompress } from './compression';
import { ByteReader, type Chunks, int32, protocolError } from './wire';

/** A FlowFile on the wire. Its content can be read once. */
export interface Packet {
  readonly attributes: Readonly<Record<string, string>>;
  readonly size: number;
  readonly content: Chunks;
}

/** Must read the packet's content to its end. */
export type Accept = (packet: Packet) => Promise<void>;

// NiFi's own limit.
const MAX_ATTRIBUTES = 25_000;
const MAX_TEXT_BYTES = 256 * 1024 * 1024;

/** Encodes or decodes the packets of one transaction, and keeps their checksum. */
export class PacketCodec {
  private crc = 0;

  constructor(private readonly compressed: boolean) {}

  get checksum(): string {
    return String(this.crc);
  }

  /** The `separator` goes between packets, outside compression and checksum. */
  async *encode(packets: Iterable<Packet>, separator: Uint8Array = Buffer.of()): AsyncGenerator<Uint8Array> {
    let isFirst = true;
    for (const packet of packets) {
      if (!isFirst) yield separator;
      isFirst = false;
      yield* this.compressed ? compress(this.plain(packet)) : this.plain(packet);
    }
  }

  async decode(source: ByteReader, accept: Accept): Promise<void> {
    const reader = this.compressed ? new ByteReader(decompress(source)) : source;
    const entries: [string, string][] = [];
    const count = await reader.count('attributes', MAX_ATTRIBUTES);
    this.sum(int32(count));
    while (entries.length < count) entries.push([await this.text(reader), await this.text(reader)]);
    const size = Number(this.sum(await reader.bytes(8)).readBigInt64BE());
    if (size < 0) throw protocolError(`The peer announced content of ${size} bytes`);
    await accept({ attributes: Object.fromEntries(entries), size, content: this.summed(reader.stream(size)) });
    if (this.compressed && (await reader.hasMore())) throw protocolError('A compressed packet is longer than it says');
  }

  /** Packets back to back, as an HTTP body holds them. Returns how many there were. */
  async decodeAll(reader: ByteReader, accept: Accept): Promise<number> {
    let count = 0;
    for (; await reader.hasMore(); count++) await this.decode(reader, accept);
    return count;
  }

  private async *plain({ attributes, size, content }: Packet): AsyncGenerator<Uint8Array> {
    const entries = Object.entries(attributes);
    const texts = entries.flat().flatMap((text) => [int32(Buffer.byteLength(text)), Buffer.from(text)]);
    const length = Buffer.allocUnsafe(8);
    length.writeBigInt64BE(BigInt(size));
    yield this.sum(Buffer.concat([int32(entries.length), ...texts, length]));
    yield* this.summed(content);
  }

  private async text(reader: ByteReader): Promise<string> {
    const length = await reader.count('bytes in an attribute', MAX_TEXT_BYTES);
    this.sum(int32(length));
    return this.sum(await reader.bytes(length)).toString();
  }

  private async *summed(chunks: Chunks): AsyncGenerator<Uint8Array> {
    for await (const chunk of chunks) yield this.sum(chunk);
  }

  private sum<T extends Uint8Array>(bytes: T): T {
    // Given an empty view that has no memory behind it, zlib starts the checksum anew.
    if (bytes.length > 0) this.crc = crc32(bytes, this.crc);
    return bytes;
  }
}
