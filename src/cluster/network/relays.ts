import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { messageOf } from '../../common/errors';
import { clearInterval, setInterval } from '../../common/real-time';
import type { Serve } from './gate';

/** An address on the test's own machine, for a client library that opens its own sockets. */
export interface LocalAddress {
  /** Always the loopback address. */
  readonly host: '127.0.0.1';
  /** A free port that was chosen for it. */
  readonly port: number;
}

/** The only sockets that join a cluster to the world outside it. They end with the cluster. */
export class Relays {
  readonly #open = new Set<{ destroy(): unknown }>();

  /** Listens on loopback, and joins each connection to a new one into the cluster. */
  async inward(dial: () => Promise<Duplex>): Promise<LocalAddress> {
    const server = createServer({ noDelay: true }, (socket) => {
      this.keep(socket);
      dial().then(
        (inner) => join(socket, inner),
        () => socket.destroy(),
      );
    });
    this.#open.add({ destroy: () => server.close() });
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    return { host: '127.0.0.1', port: (server.address() as AddressInfo).port };
  }

  /** Joins each connection from a flow to a new one that this process makes. */
  outward(host: string, port: number, onError: (message: string) => void): Serve {
    return (inner) => {
      const socket = this.keep(connect({ host, port, noDelay: true }));
      once(socket, 'connect').catch((error: unknown) =>
        onError(`The test could not reach ${host}:${port} for a flow: ${messageOf(error)}`),
      );
      join(socket, inner);
    };
  }

  close(): void {
    for (const each of this.#open) each.destroy();
  }

  /** Like `keep`, and keeps the process alive as a real socket would. The link to the keeper does not. */
  hold<Kept extends Duplex>(socket: Kept): Kept {
    const timer = setInterval(() => {}, 60_000);
    return this.keep(socket).on('close', () => clearInterval(timer));
  }

  /** An error on the socket no longer crashes a test that is not listening for one. */
  keep<Kept extends Duplex>(socket: Kept): Kept {
    this.#open.add(socket);
    return socket.on('error', () => {}).on('close', () => this.#open.delete(socket));
  }
}

function join(one: Duplex, other: Duplex): void {
  // Either side learns of a failure by its own socket closing.
  pipeline(one, other, () => {});
  pipeline(other, one, () => {});
}
