import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../../common/errors';
import type { TlsIdentity } from '../../flow/runtime';
import { headersOf } from './calls';
import type { Serve } from './gate';
import type { Outages } from './outages';
import { secureServer } from '../../tls/sockets';

/** A request that a flow made. */
export interface StubRequest {
  /** The HTTP method, such as `POST`. */
  readonly method: string;
  /** The whole URL. `url.pathname` is its path, and `url.searchParams` its query. */
  readonly url: URL;
  /** Its headers, as in `headers.get('authorization')`. */
  readonly headers: Headers;
  /** The body as bytes. */
  readonly content: Buffer;
  /** The content as UTF-8. */
  readonly text: string;
}

/** Text, bytes and nothing are answers with status 200. A throw answers 500, and fails the cluster's checks. */
export type StubHandler = (request: StubRequest) => StubAnswer | Promise<StubAnswer>;
/** A `Response`, for any status and headers; or a body, or nothing, for status 200. */
export type StubAnswer = Response | string | Uint8Array | void;

/** The options of `cluster.stub`. */
export interface StubOptions {
  /**
   * Serves HTTPS. With `true`, flows on `nifi` and `embedded` trust the stub as they would a public server, and so does
   * a trust store from `cluster.certificate`. With a certificate, only a flow that is given its authority trusts it.
   */
  readonly tls?: boolean | Pick<TlsIdentity, 'cert' | 'key'>;
}

/** An HTTP server in the test's process, which flows reach by name. */
export interface Stub extends Outages {
  /** The requests that it has had, oldest first. */
  readonly requests: readonly StubRequest[];
}

export interface StubPlan {
  /** `name:port`. */
  readonly address: string;
  readonly handler: StubHandler;
  readonly tls: Pick<TlsIdentity, 'cert' | 'key'> | undefined;
  /** For a request that names another server, which in Docker has the same address. */
  readonly isForeign: (name: string) => boolean;
  readonly onError: (message: string) => void;
  readonly onAnswer: (body: StubAnswer) => void;
}

export function stubServer({ address, handler, tls, isForeign, onError, onAnswer }: StubPlan): {
  requests: readonly StubRequest[];
  serve: Serve;
} {
  const requests: StubRequest[] = [];

  async function answer(message: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = new URL(`${tls ? 'https' : 'http'}://${message.headers.host ?? address}${message.url}`);
    if (isForeign(url.hostname)) return void response.destroy();
    const content = await buffer(message);
    const request = {
      method: message.method ?? 'GET',
      url,
      headers: headersOf(message),
      content,
      get text() {
        return content.toString();
      },
    };
    requests.push(request);
    try {
      onAnswer(await write(await handler(request), response));
    } catch (error) {
      onError(`The stub ${address} threw on ${request.method} ${url.pathname}: ${messageOf(error)}`);
      response.writeHead(500).end();
    }
  }

  // Flows keep connections in pools, and would meet one that was closed for being idle.
  const http = createServer(
    { keepAliveTimeout: 0 },
    (message, response) => void answer(message, response).catch(() => response.destroy()),
  );
  const serve: Serve = (socket) => void http.emit('connection', socket);
  return {
    requests,
    serve: tls ? (socket) => secureServer(socket, { cert: tls.cert, key: tls.key }, serve) : serve,
  };
}

/** Gives the body. */
async function write(answer: StubAnswer, response: ServerResponse): Promise<StubAnswer> {
  if (answer === undefined || typeof answer === 'string' || ArrayBuffer.isView(answer)) {
    response.end(answer);
    return answer;
  }
  if (typeof answer?.arrayBuffer !== 'function') {
    throw new TypeError('It must return a Response, text, bytes or nothing. For JSON, return Response.json(value).');
  }
  // One Response may answer many requests.
  const body = Buffer.from(await answer.clone().arrayBuffer());
  response.statusCode = answer.status;
  for (const [name, value] of answer.headers) response.appendHeader(name, value);
  response.end(body);
  return body;
}
