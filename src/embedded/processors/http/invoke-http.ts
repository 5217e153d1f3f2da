import { randomUUID } from 'node:crypto';
import { groupBy } from '../../../common/collections';
import { codeOf, messageOf } from '../../../common/errors';
import { charset } from '../../api/charset';
import type { PropertyValidator } from '../../api/properties';
import { rethrowRefusal, unsupported } from '../../api/refusal';
import type { FlowFile, ProcessSession } from '../../api/session';
import { StandardValidators as is } from '../../api/standard-validators';
import { catching } from '../../java/errors';
import { trim } from '../../java/strings';
import { builtIn } from '../built-in';
import { firstBytes } from '../streams';
import { headerValue, mediaType } from './headers';
import { HttpClient, type HttpResponse } from './http-client';
import { INVOKE_HTTP_PROPERTIES, type InvokeContext } from './invoke-http-properties';
import { methodOf, requestOf, takesBody } from './invoke-http-request';
import { distinguishedName } from './pem-ssl-context';
import { isSince } from '../../java/versions';

const BODY_ATTRIBUTE = 'Response Body Attribute Name';

/** The exception that NiFi would name, by Node's error code. */
const EXCEPTIONS: readonly (readonly [RegExp, string])[] = [
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'java.net.UnknownHostException'],
  [/^(ECONNREFUSED|E\w+UNREACH)$/, 'java.net.ConnectException'],
  [/TIME/, 'java.net.SocketTimeoutException'],
  [/ALTNAME/, 'javax.net.ssl.SSLPeerUnverifiedException'],
  [/CERT|SSL|TLS|VERIFY/, 'javax.net.ssl.SSLHandshakeException'],
  [/^(EPROTO|HPE_)/, 'java.net.ProtocolException'],
  [/^(BAD_ARGUMENT|ERR_INVALID)/, 'java.lang.IllegalArgumentException'],
];

const isHeader: PropertyValidator = (subject) => {
  if (subject === 'Content-Encoding') return unsupported('this older name of "Request Content-Encoding"');
  return !subject.startsWith('post:form') || unsupported('multipart form data');
};

export const InvokeHTTP = builtIn({
  name: 'org.apache.nifi.processors.standard.InvokeHTTP',
  properties: INVOKE_HTTP_PROPERTIES,
  dynamicProperties: { expressions: 'attributes', validators: [isHeader, is.expression] },
  onScheduled(context) {
    const settings = {
      tls: context.service('SSL Context Service'),
      followsRedirects: context.property('Response Redirects Enabled').asBoolean(),
      connectMs: context.property('Connection Timeout').asDurationMs(),
      readMs: context.property('Socket Read Timeout').asDurationMs(),
      writeMs: context.property('Socket Write Timeout').asDurationMs(),
    };
    return new HttpClient(context.host, settings, context.signal);
  },
  async onTrigger(context, session, client) {
    let original = session.get();
    if (!original) {
      if (context.hasInput || takesBody(methodOf(context))) return;
      if (context.property(BODY_ATTRIBUTE).value !== undefined) original = session.create();
    }
    let address = '';
    try {
      address = trim(context.property('HTTP URL').evaluate(original));
      await invoke(context, session, client, address, original);
    } catch (error) {
      rethrowRefusal(error);
      context.log.error(`The request to ${address.replace(/\/\/[^/@]*@/, '//')} failed: ${messageOf(error)}`);
      if (!original) return context.yield();
      const exception = EXCEPTIONS.find(([codes]) => codes.test(codeOf(error) ?? ''))?.[1] ?? 'java.io.IOException';
      session.putAttribute(original, 'invokehttp.java.exception.class', exception);
      session.putAttribute(original, 'invokehttp.java.exception.message', messageOf(error));
      session.penalize(original);
      session.transfer(original, 'Failure');
    }
  },
});

async function invoke(
  context: InvokeContext,
  session: ProcessSession,
  client: HttpClient,
  address: string,
  original?: FlowFile,
): Promise<void> {
  const request = requestOf(context, session, address, original);
  if (original && request.body) session.provenance.send(original, address);
  const startedAt = context.now();
  const response = await client.send(request);
  const status = {
    'invokehttp.status.code': String(response.status),
    'invokehttp.status.message': response.message,
    'invokehttp.request.url': address,
    'invokehttp.request.duration': String(context.now() - startedAt),
    'invokehttp.response.url': response.url.href,
    'invokehttp.tx.id': randomUUID(),
  };
  if (original) session.putAttributes(original, status);
  const isSuccess = response.status >= 200 && response.status < 300;
  const wantsAttribute = context.property(BODY_ATTRIBUTE).value !== undefined;
  const readsBody = !context.property('Response Body Ignored').asBoolean();
  const wantsReply = (isSuccess && !wantsAttribute) || context.property('Response Generation Required').asBoolean();
  const reply = wantsReply ? session.create(...(original ? [original] : [])) : undefined;
  try {
    if (reply) {
      const isNamed =
        context.property('Response FlowFile Naming Strategy').value === 'URL_PATH' && request.method === 'GET';
      const filename = isNamed ? /([^/]+)\/?$/.exec(request.url.pathname)?.[1] : undefined;
      session.putAttributes(reply, { ...status, ...headerAttributes(response, '') });
      session.putAttributes(reply, { filename, 'mime.type': readsBody ? typeOf(response) : undefined });
      if (readsBody) await session.write(reply, response.body);
      if (readsBody) session.provenance[original ? 'fetch' : 'receive'](reply, address);
    }
    if (original && readsBody && (wantsAttribute || !isSuccess)) {
      const name = context.property(BODY_ATTRIBUTE).evaluate(original) ?? 'invokehttp.response.body';
      const isSized = wantsAttribute || !isSince(context, '2.4.0');
      const size = isSized ? context.property('Response Body Attribute Size').asInteger() : 256;
      session.putAttribute(
        original,
        name,
        await textOf(reply ? session.read(reply) : response.body, size, typeOf(response)),
      );
      session.provenance.modifyAttributes(original);
    }
  } catch (error) {
    if (reply) session.remove(reply);
    throw error;
  } finally {
    response.close();
  }
  if (reply) session.transfer(reply, 'Response');
  if (original) route(context, session, original, response);
  else if (!isSuccess) context.yield();
}

function route(context: InvokeContext, session: ProcessSession, original: FlowFile, response: HttpResponse): void {
  if (context.property('Response Header Request Attributes Enabled').asBoolean()) {
    const prefix = context.property('Response Header Request Attributes Prefix').evaluate(original) ?? '';
    session.putAttributes(original, headerAttributes(response, trim(prefix)));
  }
  const kind = Math.floor(response.status / 100);
  if (kind === 5 || (kind !== 2 && context.property('Request Failure Penalization Enabled').asBoolean()))
    session.penalize(original);
  session.transfer(original, kind === 2 ? 'Original' : kind === 5 ? 'Retry' : 'No Retry');
}

function typeOf({ headers }: HttpResponse): string | undefined {
  return mediaType(headerValue(headers, 'content-type'));
}

function headerAttributes({ headers, subject }: HttpResponse, prefix: string): Record<string, string | undefined> {
  const groups = [...groupBy(headers, ([name]) => name.toLowerCase()).values()];
  const entries = groups.map((group) => [prefix + group[0]![0], group.map(([, value]) => value).join(', ')] as const);
  return { ...Object.fromEntries(entries), 'invokehttp.remote.dn': subject && distinguishedName(subject, ',') };
}

async function textOf(body: AsyncIterable<Buffer>, maxBytes: number, type = ''): Promise<string> {
  const bytes = await firstBytes(body, maxBytes);
  const name = /;\s*charset="?([^";]+)/i.exec(type)?.[1] ?? 'UTF-8';
  return catching(
    () => charset(name),
    () => charset('UTF-8'),
  ).decode(bytes);
}
