import type { Duplex } from 'node:stream';
import { checksumMismatch, Code, expectCode, FINISHED, type Response } from './codes';
import type { Accept, Packet, PacketCodec } from './packets';
import { type ByteReader, protocolError, readerOf, utf, writeAll } from './wire';

export const MAGIC = Buffer.from('NiFi');
export const PROTOCOL = { name: 'SocketFlowFileProtocol', version: 6 };
export const CODEC = { name: 'StandardFlowFileCodec', version: 1 };
export const Negotiation = { ACCEPTED: 20, OTHER_VERSION: 21, ABORTED: 255 } as const;

const MARKER = Buffer.from('RC');
const WITH_MESSAGE: readonly number[] = [
  Code.CONFIRM_TRANSACTION,
  Code.CANCEL_TRANSACTION,
  Code.PORT_NOT_IN_VALID_STATE,
  Code.UNKNOWN_PROPERTY_NAME,
  Code.ILLEGAL_PROPERTY_VALUE,
  Code.MISSING_PROPERTY,
  Code.UNAUTHORIZED,
  Code.ABORT,
];

/** What the two ends of a raw connection have in common. */
export class RawLink {
  readonly reader: ByteReader;

  constructor(
    readonly socket: Duplex,
    private readonly timeoutMs: number,
  ) {
    this.reader = readerOf(socket, timeoutMs);
  }

  write(...parts: readonly Uint8Array[]): Promise<void> {
    return writeAll(this.socket, parts, this.timeoutMs);
  }

  respond(code: number, message?: string): Promise<void> {
    return this.write(response(code, message));
  }

  /** Rejects with a `Refusal` on any other code. */
  async expect(...codes: readonly number[]): Promise<Response> {
    if (!MARKER.equals(await this.reader.bytes(2)))
      throw protocolError('The peer sent data in place of a response code');
    const code = await this.reader.byte();
    return expectCode({ code, message: WITH_MESSAGE.includes(code) ? await this.reader.utf() : undefined }, ...codes);
  }

  /** `opening` and the packets leave in one write, since a small one before them would wait on the peer's delayed ACK. */
  writePackets(opening: Uint8Array, codec: PacketCodec, packets: Iterable<Packet>): Promise<void> {
    async function* chunks(): AsyncGenerator<Uint8Array> {
      yield opening;
      yield* codec.encode(packets, response(Code.CONTINUE_TRANSACTION));
      yield response(Code.FINISH_TRANSACTION);
    }
    return writeAll(this.socket, chunks(), this.timeoutMs);
  }

  async readPackets(codec: PacketCodec, accept: Accept): Promise<void> {
    do await codec.decode(this.reader, accept);
    while ((await this.expect(Code.CONTINUE_TRANSACTION, Code.FINISH_TRANSACTION)).code === Code.CONTINUE_TRANSACTION);
  }

  /** The sender's half of the confirmation. Resolves to whether the receiver, having committed, is full. */
  async confirmSent(codec: PacketCodec): Promise<boolean> {
    const { message } = await this.expect(Code.CONFIRM_TRANSACTION);
    if (message !== codec.checksum) {
      await this.respond(Code.BAD_CHECKSUM);
      throw checksumMismatch(codec.checksum, message);
    }
    await this.respond(Code.CONFIRM_TRANSACTION);
    return (await this.expect(...FINISHED)).code === Code.TRANSACTION_FINISHED_BUT_DESTINATION_FULL;
  }

  /** The receiver's half of the confirmation. When it resolves, the receiver may commit. */
  async confirmReceived(codec: PacketCodec): Promise<void> {
    await this.respond(Code.CONFIRM_TRANSACTION, codec.checksum);
    await this.expect(Code.CONFIRM_TRANSACTION);
  }
}

export function response(code: number, message = ''): Buffer {
  return Buffer.concat([MARKER, Buffer.of(code), ...(WITH_MESSAGE.includes(code) ? [utf(message)] : [])]);
}
