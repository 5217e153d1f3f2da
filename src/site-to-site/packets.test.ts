import { crc32, deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { PacketCodec } from './packets';
import { BLOCK_BYTES, ByteReader, collect, int32 } from './wire';

const RUNS = { seed: 20_270_102, numRuns: 100 };
const text = fc.string({ unit: 'grapheme' });
const content = fc.oneof(
  fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  fc.integer({ min: BLOCK_BYTES - 40, max: BLOCK_BYTES + 1 }).map((size) => Buffer.alloc(size, 'abc')),
);
const flowFiles = fc.array(fc.record({ attributes: fc.dictionary(text, text), content }), {
  minLength: 1,
  maxLength: 4,
});

async function encode(files, compressed) {
  const codec = new PacketCodec(compressed);
  const packets = files.map(({ attributes, content }) => ({ attributes, size: content.length, content: [content] }));
  return { bytes: await collect(codec.encode(packets)), checksum: codec.checksum };
}

async function decode(chunks, compressed) {
  const codec = new PacketCodec(compressed);
  const files = [];
  await codec.decodeAll(new ByteReader(chunks), async ({ attributes, content }) => {
    files.push({ attributes, content: await collect(content) });
  });
  return { files, checksum: codec.checksum };
}

const comparable = (files) => files.map((file) => [Object.entries(file.attributes), file.content.toString('base64')]);

test('a packet has the layout and checksum that NiFi expects', async () => {
  const expected = Buffer.from('00000001' + '000000016b' + '00000002c3a9' + '0000000000000002' + '6869', 'hex');
  const encoded = await encode([{ attributes: { k: 'é' }, content: Buffer.from('hi') }], false);
  expect(encoded).toEqual({ bytes: expected, checksum: String(crc32(expected)) });
});

test('packets survive any chunking, and compression does not change their checksum', async () => {
  await fc.assert(
    fc.asyncProperty(flowFiles, fc.boolean(), fc.array(fc.nat()), async (files, compressed, cuts) => {
      const { bytes, checksum } = await encode(files, compressed);
      const ends = [...cuts.map((cut) => cut % bytes.length).sort((a, b) => a - b), bytes.length];
      const decoded = await decode(
        ends.map((end, at) => bytes.subarray(ends[at - 1] ?? 0, end)),
        compressed,
      );
      expect(comparable(decoded.files)).toEqual(comparable(files));
      expect(decoded.checksum).toBe(checksum);
      expect(checksum).toBe(String(crc32((await encode(files, false)).bytes)));
    }),
    RUNS,
  );
});

test('a packet that is cut short is an error', async () => {
  await fc.assert(
    fc.asyncProperty(flowFiles, fc.boolean(), fc.nat(), async ([file], compressed, cut) => {
      const { bytes } = await encode([file], compressed);
      await expect(decode([bytes.subarray(0, 1 + (cut % (bytes.length - 1)))], compressed)).rejects.toThrow(/early/);
    }),
    RUNS,
  );
});

test('a changed byte gives an error or another checksum', async () => {
  await fc.assert(
    fc.asyncProperty(flowFiles, fc.nat(), fc.integer({ min: 1, max: 255 }), async (files, at, mask) => {
      const { bytes, checksum } = await encode(files, false);
      bytes[at % bytes.length] ^= mask;
      expect(await decode([bytes], false).then((decoded) => decoded.checksum, String)).not.toBe(checksum);
    }),
    RUNS,
  );
});

test('wild sizes are refused before anything is read or inflated', async () => {
  await expect(decode([int32(25_001)], false)).rejects.toThrow('25001 attributes; the limit is 25000');
  await expect(decode([int32(1), int32(-1)], false)).rejects.toThrow('-1 bytes in an attribute');
  const large = deflateSync(Buffer.alloc(1_000_000));
  const frame = [Buffer.from('SYNC'), int32(12), int32(large.length), large, Buffer.of(0)];
  await expect(decode(frame, true)).rejects.toThrow(/larger than 12 bytes/);
});
