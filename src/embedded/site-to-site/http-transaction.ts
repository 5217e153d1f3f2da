import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { messageOf } from '../../common/errors';
import { clearTimeout, setTimeout, type Timer } from '../../common/real-time';
import type { ProcessSession } from '../api/session';
import { checksumMismatch, Code, Refusal } from '../../site-to-site/codes';
import { HEADER } from '../../site-to-site/http-api';
import { PacketCodec } from '../../site-to-site/packets';
import { abandon, finishedCode, type PublicPort } from './public-port';
import { packetsFrom, receiverInto } from './sessions';
import { batchLimits, type Peer } from '../../site-to-site/transport';
import { DEFAULT_TIMEOUT_MS, readerOf, writeAll } from '../../site-to-site/wire';

export const TTL_SECONDS = 30;

/** The server's side of a transaction, which spans requests. It rolls back unless the client confirms it in time. */
export class HttpTransaction {
  private state: 'open' | 'moving' | 'moved' | 'over' = 'open';
  private response: ServerResponse | undefined;
  private readonly session: ProcessSession;
  private readonly codec: PacketCodec;
  private expiry = this.newExpiry();

  constructor(
    readonly port: PublicPort,
    private readonly peer: Peer,
    private readonly handshake: IncomingHttpHeaders,
    private readonly onOver: () => void,
  ) {
    this.session = port.createSession();
    this.codec = new PacketCodec(String(handshake[HEADER.compression]).toLowerCase() === 'true');
  }

  async move(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (this.state !== 'open') throw new Refusal({ code: Code.ABORT, message: 'The transaction has had its data' });
    this.state = 'moving';
    this.response = response;
    try {
      const isMoved = await (this.port.kind === 'input-port' ? this.take(request, response) : this.give(response));
      this.state = 'moved';
      this.extend();
      if (!isMoved) this.close();
    } catch (error) {
      this.fail(messageOf(error));
      throw error;
    }
  }

  extend(): void {
    clearTimeout(this.expiry);
    this.expiry = this.newExpiry();
  }

  /** Takes the client's verdict, and returns the code to answer with. */
  end(code: number, checksum: string | null): number {
    if (this.state === 'moving') {
      // The transfer then fails, and rolls back.
      this.response?.destroy();
      return Code.CANCEL_TRANSACTION;
    }
    if (code !== Code.CONFIRM_TRANSACTION) {
      this.fail(new Refusal({ code }).message);
      return Code.CANCEL_TRANSACTION;
    }
    if (this.port.kind === 'output-port' && checksum !== this.codec.checksum) {
      const { message } = checksumMismatch(this.codec.checksum, checksum ?? undefined);
      this.fail(message);
      throw new Refusal({ code: Code.BAD_CHECKSUM, message });
    }
    this.session.commit();
    this.close();
    return this.port.kind === 'input-port' ? finishedCode(this.port) : Code.CONFIRM_TRANSACTION;
  }

  private newExpiry(): Timer {
    return setTimeout(() => this.expire(), TTL_SECONDS * 1000).unref();
  }

  /** A transfer that is under way does not expire: its socket has a deadline of its own. */
  expire(): void {
    if (this.state !== 'moving') this.fail('the client did not confirm it');
  }

  private async take(request: IncomingMessage, response: ServerResponse): Promise<boolean> {
    const { accept } = receiverInto(this.session, this.peer);
    const count = await this.codec.decodeAll(readerOf(request, DEFAULT_TIMEOUT_MS), accept);
    if (count === 0) throw new Refusal({ code: Code.ABORT, message: 'The request had no FlowFile' });
    response.writeHead(202, { 'content-type': 'text/plain' }).end(this.codec.checksum);
    return true;
  }

  private async give(response: ServerResponse): Promise<boolean> {
    const first = this.session.get();
    response.writeHead(first ? 202 : 200, { 'content-type': 'application/octet-stream' });
    if (first) {
      const { handshake } = this;
      const limits = batchLimits(
        handshake[HEADER.batchCount],
        handshake[HEADER.batchSize],
        handshake[HEADER.batchDuration],
      );
      await writeAll(
        response,
        this.codec.encode(packetsFrom(this.session, first, this.peer, limits)),
        DEFAULT_TIMEOUT_MS,
      );
    }
    response.end();
    return first !== undefined;
  }

  private fail(reason: string): void {
    abandon(this.port, this.session, this.peer.host, reason);
    this.close();
  }

  private close(): void {
    this.state = 'over';
    clearTimeout(this.expiry);
    this.onOver();
  }
}
