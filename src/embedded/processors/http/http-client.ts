import { readFile } from 'node:fs/promises';
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { pipeline, type Duplex } from 'node:stream';
import { pipeline as pipe } from 'node:stream/promises';
import type { SecureContextOptions, TLSSocket } from 'node:tls';
import { createGunzip } from 'node:zlib';
import { withDeadline } from '../../../common/deadline';
import { codeOf, TestkitError } from '../../../common/errors';
import { DialingAgent, request as httpRequest } from '../../../common/http-agent';
import { clearTimeout, setTimeout, type Timer } from '../../../common/real-time';
import { STUB_AUTHORITIES } from '../../../common/shared-paths';
import { secureClient } from '../../../tls/sockets';
import type { EngineHost } from '../../host';
import { headerPairs, headerValue, withoutHeaders, type Header } from './headers';

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: readonly Header[];
  /** The body can be opened again, for a redirect or a connection that was found closed. */
  readonly body?: { readonly size: number | undefined; open(): AsyncIterable<Buffer> | Iterable<Buffer> };
}

export interface HttpResponse {
  readonly status: number;
  readonly message: string;
  readonly url: URL;
  readonly headers: readonly Header[];
  /** The subject of the server's certificate. */
  readonly subject: string | undefined;
  readonly body: AsyncIterable<Buffer>;
  /** Ends the exchange, whether or not the body was read. */
  close(): void;
}

export interface ClientSettings {
  readonly tls: SecureContextOptions | undefined;
  readonly followsRedirects: boolean;
  /** Zero means no limit. */
  readonly connectMs: number;
  readonly readMs: number;
  readonly writeMs: number;
}

const MAX_REDIRECTS = 20;
const NO_LIMIT_MS = 2 ** 31 - 1;

/** Behaves on the wire as OkHttp, NiFi's client, does over HTTP/1.1. */
export class HttpClient {
  readonly #settings: ClientSettings;
  readonly #signal: AbortSignal;
  readonly #agents: Readonly<Record<string, DialingAgent>>;

  /** The client closes its connections when `signal` is aborted. */
  constructor(host: EngineHost, settings: ClientSettings, signal: AbortSignal) {
    const limited = (dialing: Promise<Duplex>): Promise<Duplex> =>
      withDeadline(dialing, settings.connectMs || NO_LIMIT_MS, 'Connect timed out');
    const secure = async (name: string, port: number): Promise<Duplex> => {
      const ca =
        settings.tls?.ca ?? (await readFile(host.realPath(`${STUB_AUTHORITIES}/${name}`)).catch(() => undefined));
      return secureClient(await host.connect(name, port), name, { ...settings.tls, ca });
    };
    this.#settings = settings;
    this.#signal = signal;
    this.#agents = {
      'http:': new DialingAgent((name, port) => limited(host.connect(name, port))),
      'https:': new DialingAgent((name, port) => limited(secure(name, port)), 'https:'),
    };
    signal.addEventListener('abort', () => Object.values(this.#agents).forEach((agent) => agent.destroy()));
  }

  async send(first: HttpRequest): Promise<HttpResponse> {
    let request = first;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await this.#exchange(request);
      const next = this.#settings.followsRedirects ? redirectOf(request, response) : undefined;
      if (!next) return response;
      response.close();
      request = next;
    }
    throw Object.assign(new Error(`Too many follow-up requests: ${MAX_REDIRECTS + 1}`), { code: 'EPROTO' });
  }

  async #exchange(request: HttpRequest): Promise<HttpResponse> {
    const { method, url, body } = request;
    const unzips = ['accept-encoding', 'range'].every((name) => headerValue(request.headers, name) === undefined);
    const headers = wireHeaders(request, unzips).flat();
    const outgoing = httpRequest(url, {
      method,
      headers,
      agent: this.#agents[url.protocol],
      signal: this.#signal,
      auth: null,
    });
    let incoming: IncomingMessage | undefined;
    let timer: Timer | undefined;
    const allow = (ms: number): void => {
      clearTimeout(timer);
      const expire = (): void => void (incoming ?? outgoing).destroy(new TestkitError('TIMEOUT', 'timeout'));
      timer = setTimeout(expire, ms || NO_LIMIT_MS).unref();
    };
    async function* paced(chunks: AsyncIterable<Buffer> | Iterable<Buffer>, ms: number): AsyncIterable<Buffer> {
      for await (const chunk of chunks) {
        allow(ms);
        yield chunk;
      }
    }
    const { readMs, writeMs } = this.#settings;
    outgoing.once('finish', () => allow(readMs)).once('close', () => clearTimeout(timer));
    // A failure to send shows in the wait for the response.
    pipe(
      paced(body?.open() ?? [], writeMs),
      outgoing.on('error', () => {}),
    ).catch(() => {});
    try {
      [incoming] = (await once(outgoing, 'response')) as [IncomingMessage];
    } catch (error) {
      if (outgoing.reusedSocket && ['ECONNRESET', 'EPIPE'].includes(codeOf(error) ?? ''))
        return this.#exchange(request);
      throw error;
    }

    const message = incoming;
    const received = headerPairs(message).map(([name, value]): Header => [
      name,
      Buffer.from(value, 'latin1').toString(),
    ]);
    const hasBody = method !== 'HEAD' && message.statusCode !== 204 && message.statusCode !== 304;
    const isZipped = unzips && hasBody && headerValue(received, 'content-encoding')?.toLowerCase() === 'gzip';
    return {
      status: message.statusCode!,
      message: message.statusMessage!,
      url,
      headers: isZipped ? withoutHeaders(received, 'content-encoding', 'content-length') : received,
      subject: (message.socket as Partial<TLSSocket>).getPeerX509Certificate?.()?.subject,
      body: paced(isZipped ? pipeline(message, createGunzip(), () => {}) : message, readMs),
      close() {
        clearTimeout(timer);
        if (message.complete) message.resume();
        else message.destroy();
      },
    };
  }
}

function wireHeaders({ url, headers, body }: HttpRequest, unzips: boolean): Header[] {
  const length: Header =
    body?.size === undefined ? ['Transfer-Encoding', 'chunked'] : ['Content-Length', String(body.size)];
  const own = body ? [...withoutHeaders(headers, 'content-length', 'transfer-encoding'), length] : headers;
  const usual: Header[] = [
    ['Host', url.host],
    ['Connection', 'Keep-Alive'],
    ...(unzips ? [['Accept-Encoding', 'gzip'] as const] : []),
  ];
  return [...own, ...usual.filter(([name]) => headerValue(own, name.toLowerCase()) === undefined)];
}

function redirectOf(request: HttpRequest, { status, headers }: HttpResponse): HttpRequest | undefined {
  const location = headerValue(headers, 'location');
  if (![300, 301, 302, 303, 307, 308].includes(status) || location === undefined) return undefined;
  const url = URL.canParse(location, request.url.href) ? new URL(location, request.url) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const kept = url.origin === request.url.origin ? request.headers : withoutHeaders(request.headers, 'authorization');
  if (status >= 307 || request.method === 'HEAD') return { ...request, url, headers: kept };
  return { method: 'GET', url, headers: withoutHeaders(kept, 'content-type', 'content-length', 'transfer-encoding') };
}
