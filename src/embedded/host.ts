import type { Duplex } from 'node:stream';
import type { Listener } from '../common/socket-like';

/**
 * The machine as a flow sees it. Processors reach files and sockets through this alone,
 * so that a flow in the test's own process stays inside its cluster.
 */
export interface EngineHost {
  /** The deployment's host name. */
  readonly hostname: string;
  /** The environment variables that expressions see. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** A real folder of the engine's own, for content too large for memory. It may not exist yet. */
  readonly workFolder: string;
  /** The real path behind a path in a flow. Relative paths start at the engine's working directory. */
  realPath(path: string): string;
  /** Opens a TCP connection. It rejects with the code `ENOTFOUND` or `ECONNREFUSED`, as `net.connect` does. */
  connect(host: string, port: number): Promise<Duplex>;
  /** Listens on a TCP port, or rejects with the code `EADDRINUSE`. Closing also ends the accepted sockets. */
  listen(port: number, accept: (socket: Duplex, peerName: string) => void): Promise<Listener>;
}
