import { Agent, ClientRequest, OutgoingMessage, type ClientRequestArgs } from 'node:http';
import type { Duplex } from 'node:stream';
import { socketLike } from './socket-like';

export type Dial = (host: string, port: number) => Promise<Duplex>;

/**
 * As `http.request`, but out of reach of nock and msw. They replace that function and `ClientRequest`, and their agent
 * cannot use ours. Node's own class is still the last one before `OutgoingMessage` in the chain of prototypes.
 */
export function request(url: string | URL, options: ClientRequestArgs): ClientRequest {
  let prototype: object = ClientRequest.prototype;
  while (Object.getPrototypeOf(prototype) !== OutgoingMessage.prototype)
    prototype = Object.getPrototypeOf(prototype) as object;
  return Reflect.construct(prototype.constructor, [url, options]) as ClientRequest;
}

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
