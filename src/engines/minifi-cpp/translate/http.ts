import { byId } from '../../../common/collections';
import { fedComponents } from '../../../flow/flow-index';
import { isProcessor, type FlowGraph } from '../../../flow/graph';
import type { FlowProblem } from '../../../flow/problems';
import { duration, lowerCase, oneOf, pattern, type DerivedFile, type Translator } from './translator';

const SSL = 'SSL Context Service';
const NIFI_INVOKE_HTTP = 'org.apache.nifi.processors.standard.InvokeHTTP';
const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE', 'HEAD', 'OPTIONS'];

export function invokeHttp(t: Translator): void {
  t.move('HTTP Method', 'HTTP Method', oneOf(Object.fromEntries(METHODS.map((method) => [method, method]))));
  t.move('HTTP URL', 'Remote URL');
  t.convert(duration, 'Connection Timeout');
  t.move('Socket Read Timeout', 'Read Timeout', duration);
  t.move('Request Body Enabled', 'Send Message Body');
  t.move('Request Chunked Transfer-Encoding Enabled', 'Use Chunked Encoding');
  t.move('Request Date Header Enabled', 'Include Date Header', lowerCase);
  t.move('Request Failure Penalization Enabled', 'Penalize on "No Retry"');
  t.move('Request Header Attributes Pattern', 'Attributes to Send', pattern);
  t.move('Response Body Attribute Name', 'Put Response Body in Attribute');
  t.move('Response Redirects Enabled', 'Follow Redirects', lowerCase);
  t.ignore('HTTP/2 Disabled', 'Socket Write Timeout', 'Socket Idle Timeout', 'Socket Idle Connections');
  // The agent's content type is a constant, which by default is what NiFi sends for a FlowFile without a type.
  if (t.value('Request Content-Type') !== '${mime.type}') t.move('Request Content-Type', 'Content-type');
  // NiFi has no use for the service on such a URL, and 0.99.2 refuses it.
  if (t.value('HTTP URL')?.startsWith('http:')) t.ignore(SSL);
  else t.keep(SSL);
}

/** NiFi's InvokeHTTP waits for a FlowFile once it has a connection. The agent's does so only if its method has a body. */
export function endlessRequests(written: FlowGraph, translated: FlowGraph): FlowProblem[] {
  const fed = fedComponents(written.connections);
  const agentNodes = byId(translated.components.filter(isProcessor));
  return written.components.filter(isProcessor).flatMap(({ id, name, type }): FlowProblem | [] => {
    if (type !== NIFI_INVOKE_HTTP || !fed.has(id)) return [];
    const method = agentNodes.get(id)!.properties['HTTP Method']!;
    const explanation =
      'MiNiFi C++ would also send this request whenever the queue is empty, without end. Use POST, PUT or PATCH, or write minifiCpp.InvokeHTTP() with a schedule';
    return /^(POST|PUT|PATCH)$/.test(method)
      ? []
      : { component: name, subject: 'HTTP Method', input: method, explanation };
  });
}

/** The agent's ListenHTTP takes no SSL service, but one file with both certificate and key. */
export function listenHttp(t: Translator): void {
  t.keep('Base Path', 'Listening Port');
  t.convert(pattern, 'HTTP Headers to receive as Attributes (Regex)');
  t.ignore('max-thread-pool-size', 'Max Unconfirmed Flowfile Time', 'multipart-read-buffer-size');
  const [serviceId, authentication] = [t.value(SSL), t.value('client-authentication')];
  if (serviceId === undefined) return;
  const service = t.surroundings.service(serviceId);
  const pems = service && pemsOf(service);
  if (!pems?.key || !pems.cert) return t.refuse(SSL, 'MiNiFi C++ needs a PEM certificate and key to listen with');
  const isOneFile = JSON.stringify(pems.cert) === JSON.stringify(pems.key);
  t.properties['SSL Certificate'] = t.surroundings.derive(isOneFile ? [pems.cert] : [pems.cert, pems.key]);

  if (authentication === 'WANT')
    t.refuse('client-authentication', 'MiNiFi C++ either requires a certificate or asks for none');
  if (authentication === 'REQUIRED' || (authentication === 'AUTO' && pems.ca)) {
    if (!pems.ca) return t.refuse('client-authentication', 'MiNiFi C++ needs the authorities to trust in a PEM file');
    t.properties['SSL Verify Peer'] = 'yes';
    t.properties['SSL Certificate Authority'] = t.surroundings.derive([pems.ca]);
  }
  // NiFi matches "CN=a, O=b"; the agent "/O=b/CN=a".
  if (t.value('Authorized DN Pattern') !== '.*') {
    t.refuse('Authorized DN Pattern', 'MiNiFi C++ writes a subject in another order and form, as in /O=Acme/CN=edge');
  }
}

export function sslContext(t: Translator): void {
  const { cert, key, ca } = pemsOf(t);
  const files = { 'Client Certificate': cert, 'Private Key': key, 'CA Certificate': ca };
  for (const [name, pem] of Object.entries(files)) {
    if (pem) t.properties[name] = 'path' in pem ? pem.path : t.surroundings.derive([pem]);
  }
  if (!ca) t.properties['Use System Cert Store'] = 'true';
}

type Pem = DerivedFile['parts'][number];

/** NiFi takes each as a path or as the PEM text itself. */
function pemsOf(t: Translator): Record<'cert' | 'key' | 'ca', Pem | undefined> {
  const pem = (name: string): Pem | undefined => {
    const value = t.value(name);
    return value === undefined ? value : value.includes('-----BEGIN') ? { text: value } : { path: value };
  };
  const own = (name: string): Pem | undefined =>
    ({ PROPERTIES: pem(name), FILES: pem(`${name} Location`) })[t.value('Private Key Source')!];
  const ca = pem('Certificate Authorities');
  return {
    cert: own('Certificate Chain'),
    key: own('Private Key'),
    ca: t.value('Certificate Authorities Source') === 'SYSTEM' ? undefined : ca,
  };
}
