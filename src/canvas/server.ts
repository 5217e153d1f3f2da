import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline, type Duplex } from 'node:stream';
import { codeOf, messageOf } from '../common/errors';
import { DialingAgent, request } from '../common/http-agent';

const COOKIE = 'nifi-testkit-canvas';
/** NiFi would build its links from these. */
const NOT_PASSED_ON = /^(x-(proxy|forwarded)|(cookie|connection|upgrade)$)/;
const OWN_HEADERS = { 'cache-control': 'no-store', 'referrer-policy': 'no-referrer', 'x-frame-options': 'DENY' };

/** NiFi fits a flow to the left edge, where its two panels would cover it. So they start folded. */
const FOLDED = { expires: 8e15, item: { 'navigation-control': false, 'operation-control': false } };
const ENTRY_PAGE = `<!doctype html><title>NiFi</title><meta http-equiv="refresh" content="0; url=/">
<script>localStorage['graph-control-visibility'] ??= '${JSON.stringify(FOLDED)}'</script>`;

export interface CanvasOptions {
  /** A socket to NiFi's web port. */
  dial(): Promise<Duplex>;
  /** Where the browser starts, such as `/nifi/#/process-groups/ID`. */
  readonly firstPage: string;
  /** The address serves one visit. When someone comes to a used one, this tells the owner the next. */
  onNewAddress(address: string): void;
  /** NiFi has answered a request that may have changed the flow. */
  onEdit?(): void;
}

/**
 * Lets one browser reach a NiFi that has no login. Whoever drives NiFi can run code, so:
 * - The secret in the first address works once, since the list of processes may show it to other users.
 * - A browser sends a host's cookies to all of its ports. So the canvas has a random name under `localhost`, which only
 *   that first visit learns, and no other program on this machine is ever sent the cookie.
 * - Any other Host is refused, and so is any request that a page of another origin began.
 */
export class CanvasServer implements AsyncDisposable {
  readonly #options: CanvasOptions;
  readonly #agent: DialingAgent;
  readonly #servers: Server[] = [];
  readonly #hostname = `${randomBytes(12).toString('hex')}.localhost`;
  readonly #session = newSecret();
  readonly #usedKeys = new Set<string>();
  #key = newSecret();
  #ticket = newSecret();
  #port = 0;

  private constructor(options: CanvasOptions) {
    this.#options = options;
    this.#agent = new DialingAgent(() => options.dial());
  }

  static async start(options: CanvasOptions): Promise<CanvasServer> {
    const canvas = new CanvasServer(options);
    await canvas.#listen('127.0.0.1');
    try {
      // Browsers try this address first for a name under `localhost`, so nobody else may have the port there.
      await canvas.#listen('::1');
    } catch (error) {
      if (codeOf(error) === 'EADDRNOTAVAIL' || codeOf(error) === 'EAFNOSUPPORT') return canvas;
      await canvas[Symbol.asyncDispose]();
      if (codeOf(error) === 'EADDRINUSE') return CanvasServer.start(options);
      throw error;
    }
    return canvas;
  }

  get address(): string {
    return `http://127.0.0.1:${this.#port}/?key=${this.#key}`;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    for (const server of this.#servers) server.close().closeAllConnections();
    this.#agent.destroy();
  }

  async #listen(host: string): Promise<void> {
    const server = createServer({ noDelay: true }, (asked, answer) => this.#serve(asked, answer));
    await once(server.listen(this.#port, host), 'listening');
    this.#servers.push(server);
    this.#port = (server.address() as AddressInfo).port;
  }

  #serve(asked: IncomingMessage, answer: ServerResponse): void {
    const { host, origin, cookie = '', 'sec-fetch-site': site = 'none' } = asked.headers;
    const key = /^\/\?key=(\w+)$/.exec(asked.url!)?.[1];
    const ownHost = `${this.#hostname}:${this.#port}`;
    if (host === `127.0.0.1:${this.#port}`) return this.#admit(key ?? '', `http://${ownHost}`, answer);
    if (host !== ownHost) return refuse(answer, 'This is not the address of the canvas.');
    if (key !== undefined && isSame(key, this.#ticket)) return this.#giveCookie(answer);
    if ((origin !== undefined && origin !== `http://${ownHost}`) || (site !== 'none' && site !== 'same-origin'))
      return refuse(answer, 'Another page may not use the canvas.');
    if (!cookie.split(/; */).some((each) => isSame(each, `${COOKIE}=${this.#session}`)))
      return refuse(answer, 'Open the address that nifi-testkit printed in your terminal.');
    if (!asked.url!.startsWith('/')) return refuse(answer, 'The canvas is no proxy.');
    if (asked.url === '/') return void answer.writeHead(303, { location: this.#options.firstPage }).end();
    this.#passOn(asked, answer);
  }

  #admit(key: string, ownOrigin: string, answer: ServerResponse): void {
    if (isSame(key, this.#key)) {
      this.#usedKeys.add(key);
      this.#key = newSecret();
      answer.writeHead(303, { ...OWN_HEADERS, location: `${ownOrigin}/?key=${this.#ticket}` }).end();
    } else if (this.#usedKeys.delete(key)) {
      this.#options.onNewAddress(this.address);
      refuse(answer, 'This address works only once. Your terminal now shows a new one.');
    } else {
      refuse(answer, 'Open the newest address that nifi-testkit printed in your terminal, with its key.');
    }
  }

  /** After a redirect from another site, a browser would hold back a strict cookie. A page's own refresh sends it. */
  #giveCookie(answer: ServerResponse): void {
    this.#ticket = newSecret();
    const cookie = `${COOKIE}=${this.#session}; Path=/; HttpOnly; SameSite=Strict`;
    answer.writeHead(200, { ...OWN_HEADERS, 'set-cookie': cookie, 'content-type': 'text/html' }).end(ENTRY_PAGE);
  }

  #passOn(asked: IncomingMessage, answer: ServerResponse): void {
    const { method, url: path } = asked;
    const headers = Object.fromEntries(Object.entries(asked.headers).filter(([name]) => !NOT_PASSED_ON.test(name)));
    const call = request('http://nifi', { agent: this.#agent, method, path, headers });
    call.on('response', (response: IncomingMessage) => {
      answer.writeHead(response.statusCode!, { ...response.headers, 'referrer-policy': 'same-origin' });
      pipeline(response, answer, () => {});
      if (method !== 'GET' && method !== 'HEAD') this.#options.onEdit?.();
    });
    call.on('error', (error) => {
      if (answer.headersSent) answer.destroy();
      else refuse(answer, `NiFi does not answer: ${messageOf(error)}`, 502);
    });
    asked.on('error', () => call.destroy()).pipe(call);
  }
}

function newSecret(): string {
  return randomBytes(16).toString('hex');
}

function isSame(given: string, secret: string): boolean {
  const [one, other] = [Buffer.from(given), Buffer.from(secret)];
  return one.length === other.length && timingSafeEqual(one, other);
}

function refuse(answer: ServerResponse, reason: string, status = 403): void {
  answer.writeHead(status, { ...OWN_HEADERS, 'content-type': 'text/plain; charset=utf-8' }).end(`${reason}\n`);
}
