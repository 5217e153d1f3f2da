import { refusal } from '../../api/refusal';
import { deflate, newTotals, packed } from '../deflate';

/** ZIP and TAR, laid out byte for byte as NiFi's libraries do it. */

export interface Entry {
  readonly name: string;
  readonly size: number;
  read(): AsyncIterable<Buffer>;
}

/** The UTC fields of `wallTime` are the local time, which is what a ZIP records. */
export async function* zip(entries: readonly Entry[], level: number, wallTime: Date): AsyncIterable<Uint8Array> {
  const directory: Buffer[] = [];
  let offset = 0;
  // Version 2.0, sizes after the data and UTF-8 names, deflate, and the time.
  const fixed = packed([2, 20], [2, 0x0808], [2, 8], [4, dosTime(wallTime)]);
  for (const entry of entries) {
    const name = Buffer.from(entry.name);
    const lengths = packed([2, name.length], [2, 0]);
    const header = Buffer.concat([packed([4, 0x04034b50]), fixed, Buffer.alloc(12), lengths, name]);
    const totals = newTotals();
    yield header;
    yield* deflate(entry.read(), { level, raw: true }, totals);
    const sizes = packed([4, totals.crc], [4, totals.compressedSize], [4, totals.size]);
    yield Buffer.concat([packed([4, 0x08074b50]), sizes]);
    directory.push(
      packed([4, 0x02014b50], [2, 20]),
      fixed,
      sizes,
      lengths,
      Buffer.alloc(10),
      packed([4, offset]),
      name,
    );
    offset += header.length + totals.compressedSize + 16;
    if (entries.length >= 0xffff || Math.max(offset, totals.size) >= 0xffffffff) throw refusal('ZIP64 archives');
  }
  const listing = Buffer.concat(directory);
  yield listing;
  yield packed(
    [4, 0x06054b50],
    [4, 0],
    [2, entries.length],
    [2, entries.length],
    [4, listing.length],
    [4, offset],
    [2, 0],
  );
}

function dosTime(date: Date): number {
  const day = ((date.getUTCFullYear() - 1980) << 9) | ((date.getUTCMonth() + 1) << 5) | date.getUTCDate();
  return day * 0x10000 + ((date.getUTCHours() << 11) | (date.getUTCMinutes() << 5) | (date.getUTCSeconds() >> 1));
}

export interface TarEntry extends Entry {
  readonly mode: number | undefined;
  readonly modifiedMs: number;
}

const BLOCK = 512;
const FILE_MODE = 0o100644;

export async function* tar(entries: readonly TarEntry[]): AsyncIterable<Uint8Array> {
  const padding = (size: number): Buffer => Buffer.alloc((BLOCK - (size % BLOCK)) % BLOCK);
  for (const entry of entries) {
    const { size, mode = FILE_MODE, modifiedMs } = entry;
    const name = Buffer.from(entry.name.replace(/^\/+/, ''));
    if (entry.name.endsWith('/')) throw refusal('a TAR entry that is named like a directory');
    if (name.length >= 100) {
      yield tarHeader(Buffer.from('././@LongLink'), FILE_MODE, name.length + 1, modifiedMs, 'L', 'ustar  ');
      yield Buffer.concat([name, Buffer.alloc(1), padding(name.length + 1)]);
    }
    yield tarHeader(name, mode, size, modifiedMs, '0', 'ustar\u000000');
    yield* entry.read();
    yield padding(size);
  }
  yield Buffer.alloc(2 * BLOCK);
}

function tarHeader(name: Buffer, mode: number, size: number, modifiedMs: number, type: string, magic: string): Buffer {
  const octal = (value: number, digits: number): string => {
    if (value < 0 || value >= 8 ** digits) throw refusal(`the number ${value} in a TAR header`);
    return `${value.toString(8).padStart(digits, '0')} `;
  };
  const header = Buffer.alloc(BLOCK);
  const zeros = octal(0, 7).repeat(2);
  name.copy(header, 0, 0, 100);
  header.write(
    `${octal(mode, 7)}${zeros}${octal(size, 11)}${octal(Math.floor(modifiedMs / 1000), 11)}        ${type}`,
    100,
  );
  header.write(magic, 257);
  header.write(zeros, 329);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  header.write(`${octal(checksum, 6).trim()}\0`, 148);
  return header;
}
