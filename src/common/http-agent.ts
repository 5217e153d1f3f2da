import { Agent, type ClientRequestArgs } from 'node:http';
import type { Duplex } from 'node:stream';
import { socketLike } from './socket-like';

export type Dial = (host: string, port: number) => Promise<Duplex>;

/** A keep-alive agent for `http.request` over sockets that are not the operating system's. For `https:`, `dial` does the handshake. */
export class DialingAgent extends Agent {
  readonly defaultPort: number;

  constructor(
    private readonly dial: Dial,
    readonly protocol: 'http:' | 'https:' = 'http:',
  ) {
    super({ keepAlive: true });
    this.defaultPort = protocol === 'https:' ? 443 : 80;
  }

  override createConnection(
    options: ClientRequestArgs,
    done?: (error: Error | null, socket: Duplex) => void,
  ): undefined {
    this.dial(options.host ?? 'localhost', Number(options.port)).then(
      (socket) => done?.(null, socketLike(socket)),
      (error: Error) => done?.(error, undefined as never),
    );
  }
}
