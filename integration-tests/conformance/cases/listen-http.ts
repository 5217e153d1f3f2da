import { request, type OutgoingHttpHeaders } from 'node:http';
import { connect, type ConnectionOptions } from 'node:tls';
import { gzipSync } from 'node:zlib';
import type { Case, Properties, Stage, Suite } from '../harness/case';
import { CLIENT, SERVER, sslService } from '../harness/certificates';
import { AWKWARD } from '../harness/samples';

interface Call {
  readonly method?: string;
  readonly path?: string;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: string | Buffer;
  readonly tls?: ConnectionOptions;
  /** Added to the listening port. */
  readonly above?: number;
}

/** The status, and for a post that succeeds the headers but Date and Server, which a sending flow gets as attributes. */
async function call(
  { cluster }: Stage,
  port: number,
  { method = 'POST', path = '/contentListener', headers, body, tls, above = 0 }: Call,
) {
  const plain = await cluster.connect('engine', port + above);
  const socket = tls ? connect({ ...tls, socket: plain, host: 'engine' }) : plain;
  return new Promise((resolve) => {
    request({
      method,
      path,
      headers: { Host: 'engine', Connection: 'keep-alive', ...headers },
      createConnection: () => socket,
    })
      .on('response', ({ statusCode, headers: received }) => {
        const names = Object.keys(received).filter((name) => name !== 'date' && name !== 'server');
        resolve([
          statusCode,
          method === 'POST' && statusCode! < 300 && names.sort().map((name) => [name, received[name]]),
        ]);
      })
      .on('error', () => resolve('no answer'))
      .end(body);
  }).finally(() => plain.destroy());
}

let lastPort = 9000;

function listening(properties: Properties | ((port: number) => Properties), ...calls: Call[]): Case {
  const port = (lastPort += 2);
  return {
    properties: { 'Listening Port': port, ...(typeof properties === 'function' ? properties(port) : properties) },
    steps: [
      (stage) =>
        Promise.all(
          calls.map((each, index) => call(stage, port, { body: each.method ? undefined : `body ${index}`, ...each })),
        ),
    ],
  };
}

const [ANONYMOUS, KNOWN] = [{ tls: { ca: SERVER.ca } }, { tls: CLIENT }];
const SECURED = { 'SSL Context Service': sslService(SERVER) };
const PORT = { 'Listening Port': 9000 };

export const ListenHTTP: Suite = {
  type: 'ListenHTTP',
  cases: {
    'awkward content': listening({}, ...AWKWARD.map((body) => ({ body }))),
    'other methods and paths': listening(
      {},
      { path: '/contentListener?a=1' },
      ...['GET', 'HEAD', 'PUT', 'DELETE', 'OPTIONS'].flatMap((method) =>
        ['/contentListener', '/contentListener/healthcheck', '/other'].map((path) => ({ method, path })),
      ),
      ...['/other', '/contentListener/', '/contentListener/healthcheck', '/content%4Cistener'].map((path) => ({
        path,
      })),
    ),
    'a base path': listening({ 'Base Path': "a/${literal('b')}", 'Return Code': 204 }, { path: '/a/b' }, {}),
    'no base path': listening(
      { 'Base Path': '', 'max-thread-pool-size': 8 },
      { path: '/' },
      {},
      { method: 'GET', path: '/healthcheck' },
    ),
    compression: listening(
      {},
      { body: gzipSync('one'), headers: { 'Content-Encoding': 'gzip' } },
      { body: gzipSync('two'), headers: { 'flowfile-gzipped': 'TRUE' } },
      { headers: { 'Content-Encoding': 'gzip' } },
    ),
    headers: listening(
      {
        'HTTP Headers to receive as Attributes (Regex)': '[Xx]-.*|uuid|Content-Type|user-agent',
        'Request Header Maximum Size': '1 KB',
      },
      {
        headers: {
          Filename: 'a b',
          'X-Twice': ['1', '2'],
          'x-empty': '',
          uuid: 'mine',
          'X-Latin': 'é',
          'Content-Type': 'text/plain',
        },
      },
      { headers: { 'content-type': 'a/b', 'user-agent': 'me', filename: ' ' } },
      { headers: { 'X-Large': 'x'.repeat(2000) } },
    ),
    'a port for health checks': listening(
      (port) => ({ 'health-check-port': port + 1 }),
      {},
      { above: 1 },
      { above: 1, method: 'GET', path: '/contentListener/healthcheck' },
    ),
    'TLS with no authorities': listening(
      { 'SSL Context Service': sslService({ ...SERVER, ca: undefined }) },
      ANONYMOUS,
      KNOWN,
    ),
    ...Object.fromEntries(
      ['AUTO', 'REQUIRED', 'WANT', 'NONE'].map((wish) => [
        `client authentication ${wish}`,
        listening({ ...SECURED, 'client-authentication': wish }, ANONYMOUS, KNOWN),
      ]),
    ),
    'a pattern for the subject': listening({ ...SECURED, 'Authorized DN Pattern': 'CN=client' }, KNOWN, {
      tls: SERVER,
    }),
    'a pattern for the issuer': listening(
      { ...SECURED, 'client-authentication': 'WANT', 'authorized-issuer-dn-pattern': 'CN=other' },
      ANONYMOUS,
      KNOWN,
    ),
  },
  invalid: {
    'no port': {},
    'too large a port': { 'Listening Port': 65_536 },
    'one port for both': { ...PORT, 'health-check-port': 9000 },
    'a slash before the base path': { ...PORT, 'Base Path': '/a' },
    'a space in the base path': { ...PORT, 'Base Path': 'a b' },
    'too few threads': { ...PORT, 'max-thread-pool-size': 7 },
  },
};
