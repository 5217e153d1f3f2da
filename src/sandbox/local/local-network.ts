import { duplexPair, type Duplex } from 'node:stream';
import type { Listener } from '../../common/socket-like';
import { socketLike } from '../../common/socket-like';

type Accept = (socket: Duplex, peerName: string) => void;

/** Host names and ports that exist only in memory, so that a flow in the test's process reaches nothing real. */
export class LocalNetwork {
  readonly unknownNames = new Set<string>();
  readonly #hosts = new Map<string, Map<number, Accept>>();

  addHost(name: string): void {
    if (!this.#hosts.has(name.toLowerCase())) this.#hosts.set(name.toLowerCase(), new Map());
  }

  removeHost(name: string): void {
    this.#hosts.delete(name.toLowerCase());
  }

  async listen(name: string, port: number, accept: Accept): Promise<Listener> {
    const ports = this.#hosts.get(name.toLowerCase())!;
    if (ports.has(port)) throw systemError('listen', 'EADDRINUSE', `port ${port}`);
    const sockets = new Set<Duplex>();
    ports.set(port, (socket, peerName) => {
      sockets.add(socket.on('close', () => sockets.delete(socket)));
      accept(socket, peerName);
    });
    return {
      close: async () => {
        ports.delete(port);
        for (const socket of sockets) socket.destroy();
      },
    };
  }

  async connect(from: string, host: string, port: number): Promise<Duplex> {
    const isSelf = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[?::1\]?)$/i.test(host);
    const ports = this.#hosts.get((isSelf ? from : host).toLowerCase());
    if (!ports) {
      this.unknownNames.add(host);
      throw systemError('getaddrinfo', 'ENOTFOUND', host);
    }
    const accept = ports.get(port);
    if (!accept) throw systemError('connect', 'ECONNREFUSED', `${host}:${port}`);
    const [near, far] = duplexPair({ allowHalfOpen: false });
    // As with TCP, the other side reads what was sent before the close, and then the end.
    const hangUp = (closed: Duplex, other: Duplex) => (): void => {
      // A write completes only when it is read, so one to a closed side would wait for ever.
      other._write = (_chunk, _encoding, done) => done();
      other._final = (done) => done();
      closed._read(0);
      if (other.readableEnded) other.destroy();
      else other.once('end', () => other.destroy()).push(null);
    };
    near.on('close', hangUp(near, far));
    far.on('close', hangUp(far, near));
    accept(socketLike(far), from);
    return socketLike(near);
  }
}

function systemError(call: string, code: string, subject: string): Error {
  return Object.assign(new Error(`${call} ${code} ${subject}`), { code });
}
