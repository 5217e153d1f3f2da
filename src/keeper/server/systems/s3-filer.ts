import { once } from 'node:events';
import { connect, type ClientHttp2Session } from 'node:http2';
import { posix } from 'node:path';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { unescape } from 'node:querystring';
import { Reconnecting } from './driver';

/** A flag for compression, and the message's length. */
const GRPC_PREFIX_BYTES = 5;
/** The numbers of fields in SeaweedFS's filer.proto. */
const REQUEST = { directory: 1, name: 2, entry: 2 };
const ENTRY = { name: 1, attributes: 4, content: 9 };
const ATTRIBUTES = { size: 1, modified: 2 };

/** The two gRPC calls of SeaweedFS's file tree that do what S3's own API cannot. */
export class Filer {
  readonly #session: Reconnecting<ClientHttp2Session>;

  constructor(dial: () => Promise<Duplex>) {
    this.#session = new Reconnecting(async (onLost) => {
      const socket = await dial();
      return connect('http://filer.invalid', { createConnection: () => socket })
        .on('error', onLost)
        .on('close', onLost);
    });
  }

  write(path: string, text: string): Promise<void> {
    const size = field(ATTRIBUTES.size, Buffer.byteLength(text));
    return this.#create(path, [field(ENTRY.attributes, size), field(ENTRY.content, text)]);
  }

  /** Makes a second file with the content of the first, and with another time. */
  async link(from: string, to: string, modifiedMs: number): Promise<void> {
    const place = [field(REQUEST.directory, posix.dirname(from)), field(REQUEST.name, posix.basename(from))];
    const answer = await this.#call('LookupDirectoryEntry', place);
    // The answer is one field: its number, its length and the entry. Fields that follow an entry's own replace them.
    const entry = answer.subarray(answer.findIndex((byte, at) => at > 0 && byte < 0x80) + 1);
    await this.#create(to, [entry, field(ENTRY.attributes, field(ATTRIBUTES.modified, Math.floor(modifiedMs / 1000)))]);
  }

  async #create(path: string, entry: readonly Buffer[]): Promise<void> {
    const named = Buffer.concat([...entry, field(ENTRY.name, posix.basename(path))]);
    const request = [field(REQUEST.directory, posix.dirname(path)), field(REQUEST.entry, named)];
    const answer = await this.#call('CreateEntry', request);
    // The answer's first field is an error's text.
    if (answer[0] === field(1, '')[0]) throw new Error(/[ -~]{8,}/.exec(answer.toString('latin1', 2))?.[0]);
  }

  async #call(method: string, fields: readonly Buffer[]): Promise<Buffer> {
    const message = Buffer.concat([Buffer.alloc(GRPC_PREFIX_BYTES), ...fields]);
    message.writeUInt32BE(message.length - GRPC_PREFIX_BYTES, 1);
    const stream = (await this.#session.get()).request({
      ':method': 'POST',
      ':path': `/filer_pb.SeaweedFiler/${method}`,
      'content-type': 'application/grpc',
      te: 'trailers',
    });
    const [[headers], answer] = await Promise.all([once(stream.end(message), 'response'), buffer(stream)]);
    if (answer.length < GRPC_PREFIX_BYTES) throw new Error(unescape(headers['grpc-message'] ?? 'it gave no answer'));
    return answer.subarray(GRPC_PREFIX_BYTES);
  }
}

/** One field of a Protocol Buffers message. */
function field(number: number, value: number | string | Buffer): Buffer {
  if (typeof value === 'number') return Buffer.from([number << 3, ...varint(value)]);
  return Buffer.concat([Buffer.from([(number << 3) | 2, ...varint(Buffer.byteLength(value))]), Buffer.from(value)]);
}

function varint(value: number): number[] {
  return value < 0x80 ? [value] : [0x80 | (value % 0x80), ...varint(Math.floor(value / 0x80))];
}
