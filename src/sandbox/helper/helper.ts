import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import type { Listener } from '../../common/socket-like';
import { byReference } from '../../rpc/peer';
import { toSocketHandle, type SocketHandle } from '../../rpc/sockets';
import type { SharedFiles, SandboxFiles } from '../files';
import type { NameServer } from './name-server';
import { residentMb } from './processes';
import { sendUdp, type UdpTarget } from './udp';

export interface Acceptor {
  accept(socket: SocketHandle): Promise<void>;
}

/** Serves the keeper from inside a cluster's network: it reads and writes the shared files, relays traffic and answers DNS. */
export class Helper {
  readonly #files: SharedFiles;
  readonly #names: NameServer;

  constructor(files: SharedFiles, names: NameServer) {
    this.#files = files;
    this.#names = names;
  }

  async files(): Promise<SandboxFiles> {
    return this.#files;
  }

  async setNames(records: readonly (readonly [name: string, address: string])[]): Promise<void> {
    this.#names.set(records);
  }

  getsForwardedQueries(): Promise<boolean> {
    return this.#names.getsForwardedQueries();
  }

  /** Writes a resolv.conf, for another container to mount, that names the server at `address` alone. */
  writeResolvConf(path: string, address: string): Promise<void> {
    return writeFile(path, `nameserver ${address}\n`);
  }

  async unknownNames(): Promise<string[]> {
    return [...this.#names.unknown];
  }

  residentMb(containerIds: readonly string[]): Promise<number[]> {
    return residentMb(containerIds);
  }

  async connect(address: string, port: number): Promise<SocketHandle> {
    const socket = connect({ host: address, port, noDelay: true, allowHalfOpen: true });
    await once(socket, 'connect');
    return toSocketHandle(socket);
  }

  sendUdp(target: UdpTarget, datagrams: readonly Uint8Array[]): Promise<void> {
    return sendUdp(target, datagrams);
  }

  async listen(port: number, acceptor: Acceptor): Promise<Listener> {
    const sockets = new Set<Socket>();
    const server = createServer({ noDelay: true, allowHalfOpen: true }, (socket) => {
      sockets.add(socket.on('close', () => sockets.delete(socket)));
      acceptor.accept(toSocketHandle(socket)).catch(() => socket.destroy());
    });
    await once(server.listen(port), 'listening');
    return byReference({
      close: async () => {
        server.close();
        for (const socket of sockets) socket.destroy();
      },
    });
  }

  /** Removes the last test's files and failed look-ups. */
  async reset(): Promise<void> {
    this.#names.unknown.clear();
    await this.#files.clear();
  }
}
