import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { withDeadline } from '../../common/deadline';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import { type Dial, DialingAgent, request } from '../../common/http-agent';
import { checkOptions } from '../../common/options';
import type { TlsIdentity } from '../../flow/runtime';
import { secureClient } from '../../tls/sockets';
import { milliseconds } from '../state/options';

/** As for `fetch`, but a redirect is returned, not followed. */
export interface CallOptions extends Pick<RequestInit, 'method' | 'headers' | 'body' | 'signal'> {
  /** For `https:`. Without `ca`, the cluster's authority is the one that is trusted. */
  readonly tls?: Partial<TlsIdentity>;
  /** How long the call may take. Default 30,000. */
  readonly timeoutMs?: number;
}

const DEFAULT_TIMEOUT_MS = 30_000;
const WITHOUT_BODY = [204, 205, 304];

/** One HTTP exchange over a connection of its own. */
export async function call(dial: Dial, url: string, options: CallOptions, defaultCa: () => string): Promise<Response> {
  checkOptions('fetch', options, ['method', 'headers', 'body', 'signal', 'tls', 'timeoutMs']);
  const { tls, timeoutMs = DEFAULT_TIMEOUT_MS, ...init } = options;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw new TestkitError('BAD_ARGUMENT', `"${url}" is not a URL such as "http://receiver:8081/contentListener".`);
  }
  const { method, headers, signal, ...asked } = await flatten(url, init);
  const protocol = new URL(url).protocol as 'http:' | 'https:';
  const secureDial = async (host: string, port: number): Promise<Duplex> =>
    secureClient(await dial(host, port), host, { cert: tls?.cert, key: tls?.key, ca: tls?.ca ?? defaultCa() });
  const agent = new DialingAgent(protocol === 'https:' ? secureDial : dial, protocol);
  const exchange = new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { agent, method, headers, signal }).on('response', resolve).on('error', reject).end(asked.body);
  }).then(toResponse, (cause: unknown) => {
    if (/^(BAD_ARGUMENT|UNREACHABLE|DISCONNECTED)$/.test(codeOf(cause) ?? '')) throw cause;
    throw new TestkitError('UNREACHABLE', `${method} ${url} failed: ${messageOf(cause)}`, { cause });
  });
  try {
    return await withDeadline(
      exchange,
      milliseconds(timeoutMs, 'timeoutMs'),
      `${method} ${url} got no answer within ${timeoutMs} ms.`,
    );
  } finally {
    agent.destroy();
  }
}

/** Header names keep their case, which `Headers` drops, because flows make attributes of them. */
async function flatten(
  url: string,
  init: RequestInit,
): Promise<{ method: string; headers: Record<string, string>; signal: AbortSignal; body: Buffer }> {
  const request = new Request(url, { ...init, duplex: 'half' });
  const { method, signal } = request;
  const given = Array.isArray(init.headers) ? init.headers.map(([name]) => name!) : Object.keys(init.headers ?? {});
  const spelled = (name: string): string => given.find((each) => each.toLowerCase() === name) ?? name;
  const headers = Object.fromEntries([...request.headers].map(([name, value]) => [spelled(name), value]));
  return { method, signal, headers, body: Buffer.from(await request.arrayBuffer()) };
}

async function toResponse(message: IncomingMessage): Promise<Response> {
  const { statusCode: status = 0, statusMessage: statusText } = message;
  const body = await buffer(message);
  return new Response(WITHOUT_BODY.includes(status) ? null : body, { status, statusText, headers: headersOf(message) });
}

export function headersOf({ headersDistinct }: IncomingMessage): Headers {
  return new Headers(
    Object.entries(headersDistinct).flatMap(([name, values = []]) =>
      values.map((value): [string, string] => [name, value]),
    ),
  );
}
