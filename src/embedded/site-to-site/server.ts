import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { secureServer } from '../../tls/sockets';
import { SITE_TO_SITE_PORTS } from '../../flow/site-to-site';
import type { TlsIdentity } from '../../flow/runtime';
import type { Listener } from '../../common/socket-like';
import type { EngineHost } from '../host';
import { HttpSiteServer } from './http-server';
import type { PublicPort, Site } from './public-port';
import { serveRaw } from './raw-server';
import type { Peer } from '../../site-to-site/transport';

export interface PublicPorts {
  readonly host: EngineHost;
  /** With it, only clients with a certificate from its authority are served. */
  readonly tls?: TlsIdentity;
  readonly ports: readonly PublicPort[];
}

/** Opens the ports to both transports, where NiFi would. */
export async function servePublicPorts({ host, tls, ports }: PublicPorts): Promise<Listener> {
  const { http, https, raw } = SITE_TO_SITE_PORTS;
  const site: Site = {
    hostname: host.hostname,
    secure: tls !== undefined,
    httpPort: tls ? https : http,
    rawPort: raw,
    ports,
  };
  const api = new HttpSiteServer(site);
  const listeners: Listener[] = [];

  async function listen(port: number, scheme: string, serve: (socket: Duplex, peer: Peer) => void): Promise<void> {
    const listener = await host.listen(port, (socket, name) => {
      const peer = { host: name, port: (socket as Socket).remotePort, url: `${scheme}://${name}` };
      if (!tls) return serve(socket, peer);
      const warn = ({ message }: Error): void =>
        ports[0]?.log.warn(`The TLS handshake with ${name} failed: ${message}`);
      secureServer(socket, { ...tls, requestCert: true }, (secure) => serve(secure, peer), warn);
    });
    listeners.push(listener);
  }

  async function close(): Promise<void> {
    await Promise.all(listeners.map((listener) => listener.close()));
    api.close();
  }

  try {
    await listen(site.httpPort, tls ? 'https' : 'http', (socket, peer) => api.serve(socket, peer));
    await listen(site.rawPort, 'nifi', (socket, peer) => void serveRaw(site, socket, peer));
  } catch (error) {
    await close();
    throw error;
  }
  return { close };
}
