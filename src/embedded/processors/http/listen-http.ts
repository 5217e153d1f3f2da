import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import { pipeline } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { createGunzip } from 'node:zlib';
import { codeOf, messageOf } from '../../../common/errors';
import { secureServer } from '../../../tls/sockets';
import type { ProcessContext } from '../../api/definition';
import { refusal } from '../../api/refusal';
import { literal, StandardValidators as is } from '../../api/standard-validators';
import type { Listener } from '../../../common/socket-like';
import { isRefusal, JavaException } from '../../java/errors';
import { compileJavaRegex } from '../../java/regex';
import { builtIn } from '../built-in';
import { canonicalName, headerPairs } from './headers';
import { distinguishedName, PemSslContext } from './pem-ssl-context';
import { isSince } from '../../java/versions';

const HEADER_PATTERN = 'HTTP Headers to receive as Attributes (Regex)';
const basePath = literal(
  (_, input) => !/^\/|\/$|[\s"<>\\^`{|}]/.test(input) || 'must be the path of a URL, with no slash at either end',
);

const properties = {
  'Base Path': { required: true, validators: [basePath] },
  'Listening Port': { required: true, validators: [is.port] },
  'health-check-port': { validators: [is.port] },
  'SSL Context Service': { service: PemSslContext },
  'client-authentication': { required: true },
  'Authorized DN Pattern': { required: true, validators: [is.regularExpression] },
  'authorized-issuer-dn-pattern': { required: true, validators: [is.regularExpression] },
  [HEADER_PATTERN]: { validators: [is.regularExpression] },
  'Request Header Maximum Size': { required: true, validators: [is.dataSize] },
  'Return Code': { required: true, validators: [is.nonNegativeInteger] },
  'max-thread-pool-size': { validators: [is.integerBetween(8, 1000)] },
} as const;
type Context = ProcessContext<typeof properties>;

export const ListenHTTP = builtIn({
  name: 'org.apache.nifi.processors.standard.ListenHTTP',
  properties,
  validate: (context) =>
    context.property('health-check-port').asInteger() === context.property('Listening Port').asInteger()
      ? [{ subject: 'health-check-port', explanation: 'cannot be the Listening Port' }]
      : [],
  async onScheduled(context) {
    const listeners = [await listen(context, context.property('Listening Port').asInteger(), true)];
    const healthPort = context.property('health-check-port').asInteger();
    try {
      if (healthPort !== undefined) listeners.push(await listen(context, healthPort, false));
      return listeners;
    } catch (error) {
      await listeners[0]!.close();
      throw error;
    }
  },
  onTrigger() {},
  async onStopped(_, listeners) {
    await Promise.all(listeners.map((listener) => listener.close()));
  },
});

async function listen(context: Context, port: number, takesData: boolean): Promise<Listener> {
  const tls = context.service('SSL Context Service');
  const wish = takesData ? context.property('client-authentication').value : 'NONE';
  const isRequired = wish === 'REQUIRED' || (wish === 'AUTO' && tls?.ca !== undefined);
  const maxHeaderSize = context.property('Request Header Maximum Size').asBytes();
  try {
    return await context.host.listen(port, (socket, peer) => {
      const http = createServer({ maxHeaderSize, keepAliveTimeout: 0 }, (request, response) => {
        // Jetty does not send it, and a client would turn it into an attribute.
        response.removeHeader('Connection');
        void answer(context, request, response, takesData ? peer : undefined);
      });
      if (!tls) return void http.emit('connection', socket);
      const options = { ...tls, requestCert: isRequired || wish === 'WANT', rejectUnauthorized: isRequired };
      secureServer(
        socket,
        options,
        (secure) =>
          secure.authorized || !secure.getPeerX509Certificate() ? http.emit('connection', secure) : secure.destroy(),
        ({ message }) => context.log.info(`The TLS handshake with ${peer} failed: ${message}`),
      );
    });
  } catch (cause) {
    if (codeOf(cause) !== 'EADDRINUSE') throw cause;
    throw new JavaException(`cannot listen on port ${port}, which is already in use`, { cause });
  }
}

/** Without a `peer`, the request came to the port that serves only the health check. */
async function answer(
  context: Context,
  request: IncomingMessage,
  response: ServerResponse,
  peer?: string,
): Promise<void> {
  const reply = (status: number, headers: Record<string, string> = {}, body = ''): void =>
    void response
      .writeHead(status, { ...headers, ...(status !== 204 && { 'Content-Length': Buffer.byteLength(body) }) })
      .end(body);
  const base = context.property('Base Path').evaluate();
  const uri = request.url!.split('?')[0]!;
  const path = unescape(uri);
  const { method } = request;
  if (path === `${base && `/${base}`}/healthcheck`)
    return method === 'GET' || method === 'HEAD' ? reply(200, {}, 'OK') : reply(405);
  // Jetty's own servlet takes an unknown path, and it knows only GET and HEAD.
  if (base !== '' && path !== `/${base}`) return reply(method === 'GET' || method === 'HEAD' ? 404 : 405);
  if (peer !== undefined && method === 'HEAD') return reply(200, { 'Accept-Encoding': 'gzip' });
  if (peer === undefined || method !== 'POST') return reply(405);
  if (!context.isAvailable('success')) return reply(503);

  const certificate = (request.socket as Partial<TLSSocket>).getPeerX509Certificate?.();
  const [subject, issuer] = [certificate?.subject, certificate?.issuer].map((name) =>
    distinguishedName(name ?? 'none', ', '),
  );
  const admits = (key: keyof typeof properties, name = ''): boolean =>
    compileJavaRegex(context.property(key).value!).matches(name);
  // Jetty 12.1 adds the character set.
  const plainText = { 'Content-Type': isSince(context, '2.7.0') ? 'text/plain;charset=iso-8859-1' : 'text/plain' };
  const session = context.newSession();
  try {
    if (certificate && !(admits('Authorized DN Pattern', subject) && admits('authorized-issuer-dn-pattern', issuer))) {
      context.log.warn(`Access is forbidden to the subject [${subject}] of the issuer [${issuer}]`);
      return reply(403);
    }
    const flowFile = session.create();
    await session.write(flowFile, bodyOf(request));
    session.putAttributes(flowFile, {
      ...headerAttributes(context, request),
      'restlistener.remote.source.host': peer,
      'restlistener.request.uri': uri,
      'restlistener.remote.user.dn': subject,
      'restlistener.remote.issuer.dn': issuer,
    });
    const scheme = context.service('SSL Context Service') ? 'https' : 'http';
    session.provenance.receive(
      flowFile,
      `${scheme}://${request.headers.host}${uri}`,
      `Remote DN=${subject}, Issuer DN=${issuer}`,
    );
    session.transfer(flowFile, 'success');
    session.commit();
    reply(context.property('Return Code').asInteger(), plainText);
  } catch (error) {
    // NiFi would have taken it. Its FlowFile stays held, so the cluster is never quiet and no exact check passes.
    if (!isRefusal(error)) session.rollback();
    context.log.error(`Could not receive from ${peer}: ${messageOf(error)}`);
    reply(500, plainText, messageOf(error));
  }
}

function bodyOf(request: IncomingMessage): AsyncIterable<Buffer> {
  const { headers } = request;
  const isOn = (name: string): boolean => String(headers[name]).toLowerCase() === 'true';
  const packaging = /multipart\/form-data|^application\/flowfile[\w-]*/.exec(headers['content-type'] ?? '');
  if (packaging) throw refusal(`${packaging[0]} in ListenHTTP`);
  if (isOn('x-prefer-acknowledge-uri')) throw refusal('requests that ask ListenHTTP for a hold');
  return isOn('flowfile-gzipped') || headers['content-encoding'] === 'gzip'
    ? pipeline(request, createGunzip(), () => {})
    : request;
}

function headerAttributes(context: Context, request: IncomingMessage): Record<string, string | undefined> {
  const pattern = context.property(HEADER_PATTERN).value;
  const first = (name: string): string | undefined => request.headersDistinct[name.toLowerCase()]?.[0];
  const names = headerPairs(request).map(([name]) => canonicalName(name));
  const wanted = pattern === undefined ? [] : names.filter((name) => compileJavaRegex(pattern).matches(name));
  return { filename: first('filename') || undefined, ...Object.fromEntries(wanted.map((name) => [name, first(name)])) };
}
