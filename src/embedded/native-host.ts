import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { hostname } from 'node:os';
import { resolve } from 'node:path';
import type { EngineHost } from './host';

/** The machine as it is. */
export function nativeHost(workFolder: string): EngineHost {
  return {
    hostname: hostname(),
    env: process.env,
    workFolder,
    realPath: (path) => resolve(path),
    async connect(host, port) {
      const socket = connect({ host, port, noDelay: true });
      await once(socket, 'connect');
      return socket;
    },
    async listen(port, accept) {
      const sockets = new Set<Socket>();
      const server = createServer({ noDelay: true }, (socket) => {
        sockets.add(socket.once('close', () => sockets.delete(socket)));
        accept(socket, socket.remoteAddress?.replace(/^::ffff:/, '') ?? '');
      });
      await once(server.listen(port), 'listening');
      return {
        async close() {
          for (const socket of sockets) socket.destroy();
          await once(server.close(), 'close');
        },
      };
    },
  };
}
