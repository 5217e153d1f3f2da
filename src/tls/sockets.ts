import { once } from 'node:events';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect, type ConnectionOptions, type TLSSocket } from 'node:tls';

/** Starts TLS on a socket, and checks the server's certificate against `host`. A failure closes the socket. */
export async function secureClient(socket: Duplex, host: string, options: ConnectionOptions): Promise<TLSSocket> {
  const secure = connect({ socket, host, servername: isIP(host) ? undefined : host, ...options });
  try {
    await once(secure, 'secureConnect');
    return secure;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
