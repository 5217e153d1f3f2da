import type { ComponentLog } from '../api/definition';
import type { ProcessSession } from '../api/session';
import { Code, Refusal } from '../../site-to-site/codes';

/** A port of the engine's own flow that is open to site-to-site. */
export interface PublicPort {
  /** The id by which site-to-site clients ask for the port. */
  readonly id: string;
  readonly name: string;
  readonly kind: 'input-port' | 'output-port';
  readonly log: ComponentLog;
  /** A connection from the port is applying back pressure. */
  isFull(): boolean;
  createSession(): ProcessSession;
}

/** What the servers of both transports offer. */
export interface Site {
  readonly hostname: string;
  readonly secure: boolean;
  readonly httpPort: number;
  readonly rawPort: number;
  readonly ports: readonly PublicPort[];
}

/** The port that a client asks for; throws a `Refusal` if it cannot be used now. */
export function admit(site: Site, id: string, kind?: PublicPort['kind']): PublicPort {
  const port = site.ports.find((each) => each.id === id && each.kind === (kind ?? each.kind));
  if (!port) throw new Refusal({ code: Code.UNKNOWN_PORT, message: `There is no such port as ${id}` });
  if (port.kind === 'input-port' && port.isFull()) throw new Refusal({ code: Code.PORTS_DESTINATION_FULL });
  return port;
}

export function finishedCode(port: PublicPort): number {
  return port.isFull() ? Code.TRANSACTION_FINISHED_BUT_DESTINATION_FULL : Code.TRANSACTION_FINISHED;
}

export function abandon(port: PublicPort, session: ProcessSession, peerName: string, reason: string): void {
  session.rollback();
  port.log.warn(`A site-to-site transaction with ${peerName} was rolled back: ${reason}`);
}
