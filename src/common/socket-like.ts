import type { Duplex } from 'node:stream';

/** Adds the methods that Node's HTTP and TLS expect of a socket, unless it is one. */
export function socketLike(socket: Duplex): Duplex {
  if ('setKeepAlive' in socket) return socket;
  const ignore = (): Duplex => socket;
  return Object.assign(socket, {
    setNoDelay: ignore,
    setKeepAlive: ignore,
    setTimeout: ignore,
    ref: ignore,
    unref: ignore,
  });
}

/** A port that is open until it is closed. */
export interface Listener {
  /** Stops listening. */
  close(): Promise<void>;
}
