import { X509Certificate } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { messageOf, TestkitError } from '../../common/errors';
import { DialingAgent } from '../../common/http-agent';
import { poll } from '../../common/poll';
import type { ContainerFile } from '../../docker/types';
import type { TlsIdentity } from '../../flow/runtime';
import { SITE_TO_SITE_PORTS } from '../../flow/site-to-site';
import { createAuthority } from '../../tls/authority';
import { secureClient } from '../../tls/sockets';
import type { EngineContainer } from '../driver';
import type { AgentChannel } from './agent/channel';
import { STEP_TIMEOUT_MS } from './imported-flow';
import { Rest } from './rest';

const FOLDER = '/opt/nifi-testkit/tls';
/** NiFi takes every trusted certificate for this one user, who may do anything. */
const USER = 'trusted';

/** The client certificate with which the driver calls NiFi. Its key never leaves this process. */
let driverIdentity: TlsIdentity | undefined;

function driver(): TlsIdentity {
  return (driverIdentity ??= createAuthority().issue(['nifi-testkit']));
}

/** What turns a NiFi's plan to HTTPS with client certificates. `dataFolder` is one that NiFi may write to. */
export function securedPlan(
  tls: TlsIdentity,
  dataFolder: string,
): { properties: Record<string, string>; jvmFlags: string[]; files: ContainerFile[] } {
  const port = String(SITE_TO_SITE_PORTS.https);
  const properties = {
    'nifi.web.http.port': '',
    'nifi.web.https.host': '0.0.0.0',
    'nifi.web.https.port': port,
    'nifi.remote.input.secure': 'true',
    // Clients check the advertised name against the certificate, which has the deployment's name and not the container's.
    'nifi.remote.route.http.asked.hostname': "${Host:substringBefore(':')}",
    'nifi.remote.route.http.asked.port': port,
    'nifi.remote.route.http.asked.secure': 'true',
    'nifi.security.keystoreType': 'PEM',
    'nifi.security.keystore.privateKey': `${FOLDER}/key.pem`,
    'nifi.security.keystore.certificate': `${FOLDER}/cert.pem`,
    'nifi.security.truststoreType': 'PEM',
    'nifi.security.truststore.certificate': `${FOLDER}/ca.pem`,
    'nifi.security.autoreload.enabled': 'true',
    // The agent has NiFi look at its key files when they have changed.
    'nifi.security.autoreload.interval': '365 days',
    'nifi.security.identity.mapping.pattern.any': '^.*$',
    'nifi.security.identity.mapping.value.any': USER,
    'nifi.security.user.authorizer': 'StandardManagedAuthorizer',
    'nifi.authorizer.configuration.file': `${FOLDER}/authorizers.xml`,
  };
  const authorizers = [
    provider('userGroupProvider', 'FileUserGroupProvider', {
      'Users File': `${dataFolder}/users.xml`,
      'Initial User Identity 1': USER,
    }),
    provider('accessPolicyProvider', 'FileAccessPolicyProvider', {
      'User Group Provider': 'FileUserGroupProvider',
      'Authorizations File': `${dataFolder}/authorizations.xml`,
      'Initial Admin Identity': USER,
    }),
    provider('authorizer', 'StandardManagedAuthorizer', { 'Access Policy Provider': 'FileAccessPolicyProvider' }),
  ];
  return {
    properties,
    // A session that a client holds as a ticket could not be ended with a change of keys.
    jvmFlags: ['-Djdk.tls.server.enableSessionTicketExtension=false'],
    files: [
      ...keyFiles(tls),
      { path: `${FOLDER}/authorizers.xml`, content: `<authorizers>${authorizers.join('')}</authorizers>` },
    ],
  };
}

/** The REST API of a NiFi that has this identity. */
export function securedRest(container: EngineContainer, { cert }: TlsIdentity): Rest {
  const expected = new X509Certificate(cert);
  // Jetty refuses a Host header that its certificate does not cover.
  const name = /(?:DNS:|IP Address:|^CN=)([\w.*-]+)/m.exec(expected.subjectAltName ?? expected.subject)?.[1];
  const dial = async (host: string, port: number): Promise<Duplex> => {
    // The identity may come from any authority, so its certificate is compared, not verified.
    const socket = await secureClient(await container.connect(port), host, { ...driver(), rejectUnauthorized: false });
    if (socket.getPeerCertificate().fingerprint256 === expected.fingerprint256) return socket;
    socket.destroy();
    throw new TestkitError('ENGINE_FAILED', 'NiFi does not present the certificate that it was given.');
  };
  const apiUrl = `https://${name?.replace('*', 'any') ?? container.hostname}:${SITE_TO_SITE_PORTS.https}/nifi-api`;
  return new Rest({ agent: new DialingAgent(dial, 'https:'), apiUrl });
}

/** Gives a running NiFi another identity, and leaves nothing of its trust in the old one. */
export async function rekey(container: EngineContainer, agent: AgentChannel, tls: TlsIdentity): Promise<Rest> {
  await container.putFiles(keyFiles(tls));
  const rest = securedRest(container, tls);
  let reason: unknown;
  const isServed = async (): Promise<unknown> => {
    await agent.ask('Rekey');
    return rest.get('/flow/current-user').catch((error: unknown) => void (reason = error));
  };
  await poll(isServed, STEP_TIMEOUT_MS, () => `NiFi did not take up its new certificate: ${messageOf(reason)}`);
  return rest;
}

// NiFi reads all three files whenever one changes. The certificate is written last, so a NiFi that serves it has the others.
function keyFiles({ cert, key, ca }: TlsIdentity): ContainerFile[] {
  return Object.entries({ ca: ca + driver().ca, key, cert }).map(([name, content]) => ({
    path: `${FOLDER}/${name}.pem`,
    content,
  }));
}

function provider(element: string, type: string, properties: Readonly<Record<string, string>>): string {
  const body = Object.entries(properties).map(([name, value]) => `<property name="${name}">${value}</property>`);
  return `<${element}><identifier>${type}</identifier><class>org.apache.nifi.authorization.${type}</class>${body.join('')}</${element}>`;
}
