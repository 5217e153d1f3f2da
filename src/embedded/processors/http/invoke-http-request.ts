import { pipeline } from 'node:stream';
import { createGzip } from 'node:zlib';
import type { FlowFile, ProcessSession } from '../../api/session';
import { excerpt, JavaException } from '../../java/errors';
import { compileJavaRegex } from '../../java/regex';
import { trim } from '../../java/strings';
import { mediaType, withoutHeaders, type Header } from './headers';
import type { HttpRequest } from './http-client';
import type { InvokeContext } from './invoke-http-properties';
import { isSince } from '../../java/versions';

const NEVER_SENT =
  /^(path|invokehttp\.(status\.(code|message)|response\.(body|url)|request\.url|tx\.id|remote\.dn|java\.exception\.(class|message)))$/;

/** NiFi's import takes a dynamic property of this name for an older name of its own property. */
const OLD_TYPE_PROPERTY = 'Content-Type';

export function methodOf(context: InvokeContext, flowFile?: FlowFile): string {
  return trim(context.property('HTTP Method').evaluate(flowFile).toUpperCase());
}

export function takesBody(method: string): boolean {
  return ['POST', 'PUT', 'PATCH'].includes(method);
}

export function requestOf(
  context: InvokeContext,
  session: ProcessSession,
  address: string,
  flowFile?: FlowFile,
): HttpRequest {
  if (!/^https?:/i.test(address) || !URL.canParse(address))
    throw new JavaException(`${excerpt(address)} is not an HTTP URL`);
  const method = methodOf(context, flowFile);
  if (method === '') throw new JavaException('The HTTP Method is empty');
  const isZipped = context.property('Request Content-Encoding').value === 'GZIP';
  const headers = headersOf(context, isZipped && (takesBody(method) || !isSince(context, '2.4.0')), flowFile);
  const request = { method, url: new URL(address), headers };
  if (!flowFile || !takesBody(method)) return request;
  if (!context.property('Request Body Enabled').asBoolean()) return { ...request, body: { size: 0, open: () => [] } };

  const renamed = context.dynamicProperties.find(({ name }) => name === OLD_TYPE_PROPERTY);
  const given = (renamed ?? context.property('Request Content-Type')).evaluate(flowFile);
  const type = mediaType(given.trim() === '' ? 'application/octet-stream' : given);
  const isChunked = isZipped || context.property('Request Chunked Transfer-Encoding Enabled').asBoolean();
  return {
    ...request,
    headers: type === undefined ? headers : [...withoutHeaders(headers, 'content-type'), ['Content-Type', type]],
    body: {
      size: isChunked ? undefined : flowFile.size,
      open: () => (isZipped ? pipeline(session.read(flowFile), createGzip(), () => {}) : session.read(flowFile)),
    },
  };
}

function headersOf(context: InvokeContext, isZipped: boolean, flowFile?: FlowFile): Header[] {
  const headers: Header[] = [];
  const add = (name: string, value: string): void => {
    if (/[^\t -~]/.test(value))
      throw new JavaException(`The header ${name} has a character that is not printable ASCII`);
    headers.push([name, value.trim()]);
  };
  const [user, password] = (['Request Username', 'Request Password'] as const).map((key) =>
    trim(context.property(key).value ?? ''),
  );
  if (user) add('Authorization', `Basic ${Buffer.from(`${user}:${password}`, 'latin1').toString('base64')}`);
  if (isZipped) add('Content-Encoding', 'gzip');
  add('User-Agent', trim(context.property('Request User-Agent').evaluate(flowFile) ?? ''));
  if (context.property('Request Date Header Enabled').asBoolean()) add('Date', new Date(context.now()).toUTCString());
  for (const property of context.dynamicProperties) {
    if (property.name !== OLD_TYPE_PROPERTY) add(property.name, property.evaluate(flowFile));
  }
  const pattern = context.property('Request Header Attributes Pattern').value;
  for (const [key, value] of pattern ? Object.entries(flowFile?.attributes ?? {}) : []) {
    const name = trim(key);
    const isWithheld = NEVER_SENT.test(name) || (name === 'uuid' && !isSince(context, '2.6.0'));
    if (!isWithheld && compileJavaRegex(trim(pattern!)).matches(name)) add(name, trim(value));
  }
  return headers;
}
