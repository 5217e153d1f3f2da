import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { createServer as createTlsServer } from 'node:tls';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { FlowFileInput, TestCluster } from 'nifi-testkit';
import type { Case, Properties, Suite } from '../harness/case';
import { CLIENT, SERVER, sslService, STRANGER } from '../harness/certificates';
import { CASE, IN } from '../harness/case-flow';
import { BINARY, LATIN_1, LONG_LINE } from '../harness/samples';
import { steadyContent } from '../harness/volatile';

/** The stub's answers, by the last part of the path. */
const ANSWERS: Record<string, [status: number, headers: string[], body?: string | Buffer]> = {
  ok: [200, ['Content-Type', 'text/plain; charset=utf-8', 'X-Twice', '1', 'x-twice', '2', 'X-Empty', ''], 'é😀 ok'],
  latin: [
    201,
    ['content-type', 'text/plain;charset=ISO-8859-1', 'X-Name', Buffer.from('é').toString('latin1')],
    LATIN_1,
  ],
  zipped: [200, ['Content-Encoding', 'gzip', 'Content-Type', 'no type'], gzipSync(BINARY)],
  empty: [204, []],
  found: [302, ['Location', 'ok']],
  temporary: [307, ['Location', 'ok']],
  missing: [404, [], 'x'.repeat(300)],
  broken: [503, ['Content-Type', 'text/plain'], 'later'],
};
const ALL = Object.keys(ANSWERS);

const seen = new WeakMap<TestCluster, { path: string; lines: string[] }[]>();

async function serve(cluster: TestCluster) {
  if (seen.has(cluster)) return;
  seen.set(cluster, []);
  const answer = async (request: IncomingMessage, response: ServerResponse) => {
    const body = await buffer(request);
    const headers = request.rawHeaders.flatMap((name, index, all) =>
      index % 2 === 0 ? `${name}: ${name === 'Date' ? Date.parse(all[index + 1]!) > 0 : all[index + 1]}` : [],
    );
    const content = request.headers['content-encoding'] === 'gzip' && body.length > 0 ? gunzipSync(body) : body;
    seen.get(cluster)!.push({
      path: request.url!,
      lines: [`${request.method} ${request.url}`, ...headers.sort(), steadyContent(content)],
    });
    const [status, own, text] = ANSWERS[/(\w*)(\?.*)?$/.exec(request.url!)![1]!] ?? [];
    response.sendDate = false;
    if (status) response.writeHead(status, own).end(text);
  };
  const http = createServer({ keepAliveTimeout: 0 }, (request, response) => void answer(request, response));
  await cluster.stubTcp('stub', 80, (socket) => http.emit('connection', socket));
  for (const [port, options] of [
    [443, SERVER],
    [444, { ...SERVER, requestCert: true }],
    [445, STRANGER],
    [446, CLIENT],
  ] as const) {
    const tls = createTlsServer(options, (socket) => http.emit('connection', socket));
    await cluster.stubTcp('stub', port, (socket) => tls.emit('connection', socket));
  }
}

/** The stub has to be there first, so the inputs go in as a step. What the stub saw is compared too. */
function calling(
  properties: Properties,
  answers = ['ok'],
  { content = 'é body', attributes }: FlowFileInput = {},
): Case {
  return {
    properties: { 'HTTP URL': 'http://stub{dir}/${answer}', ...properties },
    inputs: [],
    steps: [
      async ({ cluster, deployment, name }) => {
        await serve(cluster);
        const inputs = answers.map((answer) => ({
          content,
          attributes: { filename: answer, answer, ...attributes, [CASE]: name },
        }));
        await deployment.send(IN, inputs);
      },
      async ({ cluster, dir }) => seen.get(cluster)!.filter(({ path }) => path.startsWith(`${dir}/`)),
    ],
  };
}

const POST = { 'HTTP Method': 'POST' };
const secure = (port: number, service: Parameters<typeof sslService>[0]) =>
  calling({ 'HTTP URL': `https://stub:${port}{dir}/ok`, 'SSL Context Service': sslService(service) });
const URL = { 'HTTP URL': 'http://stub' };

export const InvokeHTTP: Suite = {
  type: 'InvokeHTTP',
  cases: {
    defaults: calling({}, [...ALL, 'ok?a=1&b=é 2']),
    posting: calling(POST, ALL, { attributes: { 'mime.type': 'application/json' } }),
    'a large body': calling({ 'HTTP Method': 'PUT', 'Request Content-Type': '${none}' }, ['ok'], {
      content: LONG_LINE,
    }),
    'an empty body with a bad type': calling({ 'HTTP Method': 'PATCH', 'Request Content-Type': 'json' }, ['ok'], {
      content: '',
    }),
    'a method from an attribute': calling({ 'HTTP Method': '${method}' }, ['ok'], {
      attributes: { method: ' delete ' },
    }),
    head: calling({ 'HTTP Method': 'HEAD' }, ['ok', 'found']),
    'no body': calling({ ...POST, 'Request Body Enabled': false }),
    chunked: calling({ ...POST, 'Request Chunked Transfer-Encoding Enabled': true }, ['ok'], { content: BINARY }),
    zipping: calling({ ...POST, 'Request Content-Encoding': 'GZIP' }),
    'zipping with a method that has no body': calling({ 'Request Content-Encoding': 'GZIP' }),
    'a size without an attribute for the body': calling({ 'Response Body Attribute Size': 4 }, ['missing']),
    headers: calling(
      {
        ...POST,
        'Request Username': 'usér',
        'Request Password': 'se:cret',
        'Request User-Agent': ' agent ${answer}',
        'Request Date Header Enabled': 'False',
        'Request Header Attributes Pattern': 'x-.*|uuid|path|filename',
        'X-Own': '${x-a}',
        'Accept-Encoding': 'identity',
        'Content-Type': 'over/ridden',
      },
      ['ok', 'zipped'],
      { attributes: { 'x-a': ' $1 ', 'x-empty': '' } },
    ),
    'a header that is not ASCII': calling({ 'X-Own': 'é' }),
    'the body as an attribute': calling(
      { 'Response Body Attribute Name': 'body.${answer}', 'Response Body Attribute Size': 4 },
      ALL,
    ),
    'always a response': calling(
      { 'Response Generation Required': true, 'Request Failure Penalization Enabled': true },
      ALL,
    ),
    'an ignored body': calling({ 'Response Body Ignored': true, 'Response FlowFile Naming Strategy': 'URL_PATH' }, [
      'ok?a',
      'missing',
    ]),
    'headers on the request': calling({
      'Response Header Request Attributes Enabled': true,
      'Response Header Request Attributes Prefix': 'got.${answer}.',
    }),
    'no redirects': calling({ 'Response Redirects Enabled': 'False' }, ['found']),
    'settings of the connection': calling({
      'HTTP/2 Disabled': 'True',
      'Connection Timeout': '0 s',
      'Socket Write Timeout': '1 min',
      'Socket Idle Timeout': '1 min',
      'Socket Idle Connections': 1,
    }),
    'no answer': calling({ 'Socket Read Timeout': '1 s' }, ['silence']),
    'a space in the URL': calling({ 'HTTP URL': 'http://stub{dir}/a b/ok' }),
    'an unknown host': calling({ 'HTTP URL': 'http://nowhere/' }),
    'a closed port': calling({ 'HTTP URL': 'http://engine:1/' }),
    'no URL': calling({ 'HTTP URL': '${answer}' }, ['ok', 'ftp://stub']),
    TLS: secure(443, { ca: SERVER.ca }),
    'mutual TLS': secure(444, CLIENT),
    'an untrusted server': secure(445, { ca: SERVER.ca }),
    'a certificate for another name': secure(446, { ca: SERVER.ca }),
  },
  invalid: {
    'no URL': {},
    'no scheme': { 'HTTP URL': 'stub/path' },
    'a host taken for a scheme': { 'HTTP URL': 'stub:8080/path' },
    'a colon in the user': { ...URL, 'Request Username': 'a:b' },
    'a time without a unit': { ...URL, 'Connection Timeout': '5' },
    'a flag in lower case': { ...URL, 'Response Redirects Enabled': 'true' },
  },
};
