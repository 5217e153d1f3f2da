import { monotonicMs } from '../../common/real-time';
import type { FlowFile, ProcessSession } from '../api/session';
import type { Packet } from '../../site-to-site/packets';
import type { BatchLimits, Peer, Receiver } from '../../site-to-site/transport';

const DEFAULT_BATCH_MS = 500;

/** Takes FlowFiles from the session's queues, for as long as the limits allow. They are gone once it commits. */
export function* packetsFrom(
  session: ProcessSession,
  first: FlowFile,
  peer: Peer,
  { count = Infinity, bytes = Infinity, durationMs = DEFAULT_BATCH_MS }: BatchLimits = {},
): Generator<Packet> {
  const endMs = monotonicMs() + durationMs;
  for (let flowFile: FlowFile | undefined = first; flowFile;) {
    yield { attributes: flowFile.attributes, size: flowFile.size, content: session.read(flowFile) };
    session.provenance.send(flowFile, `${peer.url}/${flowFile.attributes.uuid}`, `Remote Host=${peer.host}`);
    session.remove(flowFile);
    count -= 1;
    bytes -= flowFile.size;
    flowFile = count > 0 && bytes > 0 && monotonicMs() < endMs ? session.get() : undefined;
  }
}

/** Makes a FlowFile of each packet, with the attributes that NiFi adds. */
export function receiverInto(session: ProcessSession, peer: Peer, added: Record<string, string> = {}): Receiver {
  const origin = { 's2s.host': peer.host, 's2s.address': `${peer.host}:${peer.port ?? 'unknown'}`, ...added };
  return {
    async accept({ attributes, content }) {
      const flowFile = session.create();
      await session.write(flowFile, content);
      session.putAttributes(flowFile, { ...attributes, ...origin });
      session.provenance.receive(flowFile, `${peer.url}/${attributes.uuid ?? ''}`, `Remote Host=${peer.host}`);
      session.transfer(flowFile, '');
    },
    commit: () => session.commit(),
  };
}
