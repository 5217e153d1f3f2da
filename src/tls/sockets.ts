import { once } from 'node:events';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { connect, createServer, type ConnectionOptions, type TlsOptions, type TLSSocket } from 'node:tls';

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

/** Starts TLS as the server on an accepted socket. A failed handshake closes the socket. */
export function secureServer(
  socket: Duplex,
  options: TlsOptions,
  serve: (secure: TLSSocket) => void,
  onFailure?: (error: Error) => void,
): void {
  createServer(options, serve)
    .on('tlsClientError', (error) => {
      socket.destroy();
      onFailure?.(error);
    })
    .emit('connection', socket);
}
