import type { Duplex } from 'node:stream';
import { messageOf } from '../../common/errors';
import { sleep } from '../../common/real-time';
import { Code, Refusal } from '../../site-to-site/codes';
import { PacketCodec } from '../../site-to-site/packets';
import { abandon, admit, finishedCode, type PublicPort, type Site } from './public-port';
import { CODEC, MAGIC, Negotiation, PROTOCOL, RawLink, response } from '../../site-to-site/raw-link';
import { packetsFrom, receiverInto } from './sessions';
import { batchLimits, type BatchLimits, type Peer } from '../../site-to-site/transport';
import { DEFAULT_TIMEOUT_MS, int32, protocolError, utf } from '../../site-to-site/wire';

// Earlier versions have no checksum.
const OLDEST_VERSION = 4;
const MAX_PROPERTIES = 100;
const FULL_RECHECK_MS = 10;

interface Handshake {
  readonly port: PublicPort | undefined;
  readonly compressed: boolean;
  readonly batch: BatchLimits;
}

/** Serves one raw connection until either side ends it. */
export async function serveRaw(site: Site, socket: Duplex, peer: Peer): Promise<void> {
  const link = new RawLink(socket, DEFAULT_TIMEOUT_MS);
  try {
    if (!MAGIC.equals(await link.reader.bytes(MAGIC.length))) return;
    await negotiate(link, PROTOCOL, OLDEST_VERSION);
    const handshake = await shakeHands(site, link);
    while (await link.reader.hasMore({ idle: true })) {
      const request = await link.reader.utf();
      if (request === 'NEGOTIATE_FLOWFILE_CODEC') await negotiate(link, CODEC, CODEC.version);
      else if (request === 'REQUEST_PEER_LIST') await link.write(peerList(site));
      else if (request === 'SEND_FLOWFILES') await transact(link, handshake, peer, 'input-port');
      else if (request === 'RECEIVE_FLOWFILES') await transact(link, handshake, peer, 'output-port');
      else return;
    }
  } catch {
    // A transaction has logged its own failure; any other concerns the client alone.
  } finally {
    socket.end(() => socket.destroy());
  }
}

async function negotiate(link: RawLink, ours: typeof CODEC, oldest: number): Promise<void> {
  for (;;) {
    const [name, version] = [await link.reader.utf(), await link.reader.int32()];
    if (name !== ours.name || version < oldest) {
      const reason = `This server speaks ${ours.name}, from version ${oldest}`;
      await link.write(Buffer.of(Negotiation.ABORTED), utf(reason));
      throw protocolError(reason);
    }
    if (version <= ours.version) return link.write(Buffer.of(Negotiation.ACCEPTED));
    await link.write(Buffer.of(Negotiation.OTHER_VERSION), int32(ours.version));
  }
}

async function shakeHands(site: Site, link: RawLink): Promise<Handshake> {
  const { reader } = link;
  const [_connectionId, _url] = [await reader.utf(), await reader.utf()];
  const asked = new Map<string, string>();
  for (let left = await reader.count('properties', MAX_PROPERTIES); left > 0; left--) {
    asked.set(await reader.utf(), await reader.utf());
  }
  const portId = asked.get('PORT_IDENTIFIER');
  try {
    if (!asked.has('GZIP')) throw new Refusal({ code: Code.MISSING_PROPERTY, message: 'GZIP' });
    const port = portId === undefined ? undefined : admit(site, portId);
    await link.respond(Code.PROPERTIES_OK);
    const batch = batchLimits(asked.get('BATCH_COUNT'), asked.get('BATCH_SIZE'), asked.get('BATCH_DURATION'));
    return { port, batch, compressed: asked.get('GZIP')?.toLowerCase() === 'true' };
  } catch (error) {
    if (error instanceof Refusal) await link.respond(error.response.code, error.response.message);
    throw error;
  }
}

function peerList({ hostname, rawPort, secure }: Site): Buffer {
  return Buffer.concat([int32(1), utf(hostname), int32(rawPort), Buffer.of(Number(secure)), int32(0)]);
}

async function transact(
  link: RawLink,
  { port, compressed, batch }: Handshake,
  peer: Peer,
  kind: PublicPort['kind'],
): Promise<void> {
  if (port?.kind !== kind) throw protocolError(`The handshake named no ${kind}`);
  const session = port.createSession();
  const codec = new PacketCodec(compressed);
  try {
    if (kind === 'input-port') {
      // Only the handshake can refuse for back pressure. Later, as on NiFi, the sender has to wait.
      while (port.isFull() && link.socket.writable) await sleep(FULL_RECHECK_MS);
      await link.readPackets(codec, receiverInto(session, peer).accept);
      await link.confirmReceived(codec);
      session.commit();
      return await link.respond(finishedCode(port));
    }
    const first = session.get();
    if (!first) return await link.respond(Code.NO_MORE_DATA);
    await link.writePackets(response(Code.MORE_DATA), codec, packetsFrom(session, first, peer, batch));
    await link.confirmSent(codec);
    session.commit();
  } catch (error) {
    abandon(port, session, peer.host, messageOf(error));
    throw error;
  }
}
