import { deflateSync, inflateSync } from 'node:zlib';
import { blocks, type ByteReader, type Chunks, int32, protocolError } from './wire';

const SYNC = Buffer.from('SYNC');
const MAX_FRAME_BYTES = 16 * 1024 * 1024;

/** One packet as NiFi frames it: each block is a zlib stream of its own, and a byte after it says whether more follow. */
export async function* compress(chunks: Chunks): AsyncGenerator<Uint8Array> {
  let separator = Buffer.of();
  for await (const block of blocks(chunks)) {
    const deflated = deflateSync(block, { level: 1 });
    yield Buffer.concat([separator, SYNC, int32(block.length), int32(deflated.length), deflated]);
    separator = Buffer.of(1);
  }
  yield Buffer.of(0);
}

export async function* decompress(reader: ByteReader): AsyncGenerator<Uint8Array> {
  for (let more = true; more;) {
    if (!SYNC.equals(await reader.bytes(SYNC.length)))
      throw protocolError('A compressed block does not start with SYNC');
    const length = await reader.count('bytes in a block', MAX_FRAME_BYTES);
    const deflated = await reader.bytes(await reader.count('bytes in a compressed block', MAX_FRAME_BYTES));
    more = (await reader.byte()) === 1;
    yield inflateSync(deflated, { maxOutputLength: Math.max(length, 1) });
  }
}
