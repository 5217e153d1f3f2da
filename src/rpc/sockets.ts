import { Duplex } from 'node:stream';
import { socketLike } from '../common/socket-like';
import { byReference } from './peer';

/** A stream as calls. Waiting for each answer is the back pressure. */
export interface SocketHandle {
  /** The next bytes, or nothing at the end. */
  read(): Promise<Uint8Array | undefined>;
  write(bytes: Uint8Array): Promise<void>;
  end(): Promise<void>;
  destroy(): Promise<void>;
}

export function toSocketHandle(socket: Duplex): SocketHandle {
  const chunks = socket.iterator({ destroyOnReturn: false }) as AsyncIterator<Buffer, undefined>;
  // The next read or write reports the error.
  socket.on('error', () => {});
  return byReference({
    read: async () => (await chunks.next()).value,
    write: (bytes) =>
      new Promise((resolve, reject) => socket.write(bytes, (error) => (error ? reject(error) : resolve()))),
    end: async () => void socket.end(),
    destroy: async () => void socket.destroy(),
  });
}

export function fromSocketHandle(handle: SocketHandle): Duplex {
  const socket = new Duplex({
    allowHalfOpen: false,
    read() {
      handle.read().then(
        (bytes) => this.push(bytes ?? null),
        (error: Error) => this.destroy(error),
      );
    },
    writev(chunks, done) {
      handle.write(Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer))).then(() => done(), done);
    },
    final(done) {
      handle.end().then(() => done(), done);
    },
    destroy(error, done) {
      handle.destroy().catch(() => {});
      done(error);
    },
  });
  return socketLike(socket);
}
