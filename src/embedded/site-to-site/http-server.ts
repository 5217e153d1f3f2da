import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../common/errors';
import { Code, Refusal } from '../../site-to-site/codes';
import { HEADER } from '../../site-to-site/http-api';
import { HttpTransaction, TTL_SECONDS } from './http-transaction';
import { admit, type PublicPort, type Site } from './public-port';
import type { Peer } from '../../site-to-site/transport';

const TRANSACTIONS =
  /^\/nifi-api\/data-transfer\/(input-port|output-port)s\/([^/]+)\/transactions(?:\/([^/]+)(\/flow-files)?)?$/;
const STATUS_BY_CODE: Readonly<Record<number, number>> = {
  [Code.UNKNOWN_PORT]: 404,
  [Code.PORTS_DESTINATION_FULL]: 503,
};

/** The part of NiFi's REST API that site-to-site clients use, whatever their transport. */
export class HttpSiteServer {
  private readonly id = randomUUID();
  private readonly transactions = new Map<string, HttpTransaction>();

  constructor(private readonly site: Site) {}

  serve(socket: Duplex, peer: Peer): void {
    // Clients keep connections in pools, and would meet one that was closed for being idle.
    const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
      response.setHeader(HEADER.version, 1).setHeader(HEADER.ttl, TTL_SECONDS);
      this.route(request, response, peer).catch((error: unknown) => {
        if (response.headersSent) return void response.destroy();
        const { code, message } =
          error instanceof Refusal ? error.response : { code: Code.ABORT, message: messageOf(error) };
        reply(response, STATUS_BY_CODE[code] ?? 400, { responseCode: code, message });
      });
    });
    server.emit('connection', socket);
  }

  close(): void {
    for (const transaction of this.transactions.values()) transaction.expire();
  }

  private async route(request: IncomingMessage, response: ServerResponse, peer: Peer): Promise<void> {
    const { hostname, httpPort, secure } = this.site;
    const url = new URL(request.url ?? '/', `${secure ? 'https' : 'http'}://${request.headers.host ?? hostname}`);
    if (url.pathname === '/nifi-api/site-to-site') return reply(response, 200, { controller: this.describe() });
    if (url.pathname === '/nifi-api/site-to-site/peers') {
      // The name by which the client has come is one that it can resolve, and that the certificate covers.
      return reply(response, 200, { peers: [{ hostname: url.hostname, port: httpPort, secure, flowFileCount: 0 }] });
    }
    const [, kind, portId, transactionId, isData] = TRANSACTIONS.exec(url.pathname) ?? [];
    if (portId === undefined) return reply(response, 404, { message: 'This engine serves site-to-site only' });
    if (transactionId === undefined && request.method === 'POST') {
      const id = randomUUID();
      const port = admit(this.site, portId, kind as PublicPort['kind']);
      const location = `${url.origin}${url.pathname}/${id}`;
      this.transactions.set(id, new HttpTransaction(port, peer, request.headers, () => this.transactions.delete(id)));
      response.setHeader('Location', location).setHeader('x-location-uri-intent', 'transaction-url');
      return reply(response, 201, { responseCode: Code.PROPERTIES_OK, flowFileSent: 0 });
    }
    const transaction = this.transactions.get(transactionId ?? '');
    if (!transaction) throw new Refusal({ code: Code.ABORT, message: 'The transaction is unknown, or has expired' });
    if (isData) return transaction.move(request, response);
    if (request.method === 'DELETE') {
      const { searchParams } = url;
      const responseCode = transaction.end(Number(searchParams.get('responseCode')), searchParams.get('checksum'));
      return reply(response, 200, { responseCode });
    }
    transaction.extend();
    reply(response, 200, { responseCode: Code.CONTINUE_TRANSACTION });
  }

  private describe(): object {
    const { hostname, httpPort, rawPort, secure, ports } = this.site;
    const [inputPorts = [], outputPorts = []] = ['input-port', 'output-port'].map((kind) =>
      ports.filter((port) => port.kind === kind).map(({ id, name }) => ({ id, name, state: 'RUNNING' })),
    );
    return {
      id: this.id,
      instanceId: this.id,
      name: hostname,
      remoteSiteListeningPort: rawPort,
      remoteSiteHttpListeningPort: httpPort,
      siteToSiteSecure: secure,
      inputPortCount: inputPorts.length,
      outputPortCount: outputPorts.length,
      inputPorts,
      outputPorts,
    };
  }
}

function reply(response: ServerResponse, status: number, body: object): void {
  response.statusCode = status;
  response.setHeader('Content-Type', 'application/json').end(JSON.stringify(body));
}
