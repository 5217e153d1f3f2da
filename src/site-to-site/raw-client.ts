import { randomUUID } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { clearTimeout, setTimeout, type Timer } from '../common/real-time';
import { Code } from './codes';
import { type Packet, PacketCodec } from './packets';
import { CODEC, MAGIC, Negotiation, PROTOCOL, RawLink } from './raw-link';
import type { Receiver, TransferSettings, Transport } from './transport';
import { DEFAULT_TIMEOUT_MS, int32, protocolError, utf } from './wire';

// NiFi drops a connection that has been idle for 60 s, and logs an error.
const IDLE_MS = 10_000;

/** Keeps its connection between transactions, and makes a new one after any failure. */
export class RawTransport implements Transport {
  private link: RawLink | undefined;
  private idleTimer: Timer | undefined;

  constructor(
    private readonly dial: () => Promise<Duplex>,
    private readonly url: string,
    private readonly portId: string,
    private readonly settings: TransferSettings = {},
  ) {}

  async send(packets: Iterable<Packet>): Promise<{ destinationFull: boolean }> {
    const destinationFull = await this.transact(async (link, codec) => {
      await link.writePackets(utf('SEND_FLOWFILES'), codec, packets);
      return link.confirmSent(codec);
    });
    // Reconnecting lets a full port refuse the handshake. A transaction on this connection would hang instead.
    if (destinationFull) this.close();
    return { destinationFull };
  }

  receive(receiver: Receiver): Promise<boolean> {
    return this.transact(async (link, codec) => {
      await link.write(utf('RECEIVE_FLOWFILES'));
      if ((await link.expect(Code.MORE_DATA, Code.NO_MORE_DATA)).code === Code.NO_MORE_DATA) return false;
      await link.readPackets(codec, receiver.accept);
      await link.confirmReceived(codec);
      receiver.commit();
      await link.respond(Code.TRANSACTION_FINISHED);
      return true;
    });
  }

  close(): void {
    const socket = this.link?.socket;
    if (this.idleTimer) socket?.end(utf('SHUTDOWN'), () => socket.destroy());
    else socket?.destroy();
    clearTimeout(this.idleTimer);
    this.link = this.idleTimer = undefined;
  }

  private async transact<T>(work: (link: RawLink, codec: PacketCodec) => Promise<T>): Promise<T> {
    clearTimeout(this.idleTimer);
    this.idleTimer = undefined;
    try {
      const link = this.link?.socket.writable ? this.link : await this.connect();
      const result = await work(link, new PacketCodec(this.settings.compressed ?? false));
      this.idleTimer = setTimeout(() => this.close(), IDLE_MS).unref();
      return result;
    } catch (error) {
      this.close();
      throw error;
    }
  }

  private async connect(): Promise<RawLink> {
    const { compressed = false, batch, timeoutMs = DEFAULT_TIMEOUT_MS } = this.settings;
    const link = (this.link = new RawLink(await this.dial(), timeoutMs));
    const properties = Object.entries({
      GZIP: compressed,
      PORT_IDENTIFIER: this.portId,
      REQUEST_EXPIRATION_MILLIS: timeoutMs,
      BATCH_COUNT: batch?.count,
      BATCH_SIZE: batch?.bytes,
      BATCH_DURATION: batch?.durationMs,
    }).filter(([, value]) => value !== undefined);
    await negotiate(link, MAGIC, PROTOCOL);
    await link.write(
      utf(randomUUID()),
      utf(this.url),
      int32(properties.length),
      ...properties.flat().map(String).map(utf),
    );
    await link.expect(Code.PROPERTIES_OK);
    await negotiate(link, utf('NEGOTIATE_FLOWFILE_CODEC'), CODEC);
    return link;
  }
}

async function negotiate(link: RawLink, opening: Buffer, { name, version }: typeof CODEC): Promise<void> {
  await link.write(opening, utf(name), int32(version));
  const answer = await link.reader.byte();
  if (answer !== Negotiation.ACCEPTED)
    throw protocolError(`The peer does not speak ${name} ${version}: it answered ${answer}`);
}
