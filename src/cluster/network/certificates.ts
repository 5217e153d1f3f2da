import { randomBytes } from 'node:crypto';
import type { PemFiles } from '../../catalog/common-factories';
import { messageOf, TestkitError } from '../../common/errors';
import type { FlowGraph } from '../../flow/graph';
import type { TlsIdentity } from '../../flow/runtime';
import { siteAddresses } from '../../flow/site-to-site';
import { RESOURCES } from '../../common/shared-paths';
import type { SandboxFiles } from '../../sandbox/files';
import type { Authority } from '../../tls/authority';
import { cleanIdentity } from '../../tls/pem';
import { keystore, truststore } from '../../tls/pkcs12';
import type { ClusterState } from '../state/cluster-state';

/** A certificate, its key and its authority's certificate: as PEM text, and as files that flows can read. */
export interface Certificate extends TlsIdentity {
  /** The paths of the PEM files, to pass to `SSLContextService(files)` or `ListenHTTP(port, files)`. */
  readonly files: Required<PemFiles>;
  /** Paths of Java's stores, for `StandardSSLContextService`. */
  readonly stores: {
    readonly keystore: string;
    readonly truststore: string;
    readonly type: 'PKCS12';
    readonly password: string;
  };
}

/** The options of `cluster.certificate`. */
export interface CertificateOptions {
  /** The issuer, in place of the cluster's own. `createAuthority()` gives one that nothing trusts. */
  readonly authority?: Authority;
}

export async function writeCertificate(shared: SandboxFiles, identity: TlsIdentity): Promise<Certificate> {
  const folder = `${RESOURCES}/tls/${randomBytes(4).toString('hex')}`;
  const password = randomBytes(12).toString('hex');
  const write = async (name: string, content: string | Buffer): Promise<string> => {
    await shared.write(`${folder}/${name}`, Buffer.from(content));
    return `${folder}/${name}`;
  };
  return {
    ...identity,
    files: {
      cert: await write('cert.pem', identity.cert),
      key: await write('key.pem', identity.key),
      caCert: await write('ca.pem', identity.ca),
    },
    stores: {
      keystore: await write('keystore.p12', keystore(identity, password)),
      truststore: await write('truststore.p12', truststore(identity.ca, password)),
      type: 'PKCS12',
      password,
    },
  };
}

/** What secures a deployment's site-to-site. A flow that names an `https:` site needs one, so by default it gets one. */
export function identityOf(
  state: ClusterState,
  name: string,
  graph: FlowGraph,
  asked: boolean | TlsIdentity | undefined,
): TlsIdentity | undefined {
  const tls = asked ?? graph.remoteGroups.flatMap(siteAddresses).some(({ secure }) => secure);
  if (typeof tls === 'boolean') return tls ? state.authority.issue([name, 'localhost']) : undefined;
  try {
    return cleanIdentity(tls);
  } catch (cause) {
    const rule = 'The option "tls" takes true, or { cert, key, ca } as PEM text and not as paths';
    throw new TestkitError('BAD_ARGUMENT', `${rule}: ${messageOf(cause)}.`, { cause });
  }
}
