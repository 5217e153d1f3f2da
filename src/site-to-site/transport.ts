import type { Accept, Packet } from './packets';

/** How much one transaction may carry. The first limit that is reached ends it. */
export interface BatchLimits {
  readonly count?: number;
  readonly bytes?: number;
  readonly durationMs?: number;
}

/** What a client asks for in its handshake. */
export interface TransferSettings {
  readonly compressed?: boolean;
  readonly batch?: BatchLimits;
  /** The longest silence of the peer. */
  readonly timeoutMs?: number;
}

/** The other end of a connection. */
export interface Peer {
  readonly host: string;
  readonly port?: number;
  /** Where provenance says that FlowFiles went, or came from. */
  readonly url: string;
}

/** The receiving end of one transaction. */
export interface Receiver {
  readonly accept: Accept;
  /** Called once the checksums agree. */
  commit(): void;
}

/** A client of one remote port. It runs one transaction at a time. */
export interface Transport {
  /** Sends at least one packet, and resolves once the peer has committed them all. */
  send(packets: Iterable<Packet>): Promise<{ readonly destinationFull: boolean }>;
  /** False if the port had nothing. */
  receive(receiver: Receiver): Promise<boolean>;
  close(): void;
}

/** A handshake's limits, given as text. Zero and absence both mean no limit. */
export function batchLimits(count: unknown, bytes: unknown, durationMs: unknown): BatchLimits {
  const limit = (value: unknown): number | undefined => (Number(value) > 0 ? Number(value) : undefined);
  return { count: limit(count), bytes: limit(bytes), durationMs: limit(durationMs) };
}
