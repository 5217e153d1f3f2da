import { X509Certificate } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { createSecureContext, type SecureContextOptions, type SecureVersion } from 'node:tls';
import { messageOf } from '../../../common/errors';
import { StandardValidators as is } from '../../api/standard-validators';
import { JavaException } from '../../java/errors';
import { builtInService } from '../built-in';

const AUTHORITIES = 'Certificate Authorities';

/** Offers options for Node's TLS. Without `ca`, the system's authorities are trusted. */
export const PemSslContext = builtInService({
  name: 'org.apache.nifi.ssl.PEMEncodedSSLContextProvider',
  properties: {
    'TLS Protocol': { required: true },
    'Private Key Source': { required: true },
    'Private Key': { required: true, validators: [is.nonEmpty] },
    'Private Key Location': { required: true, validators: [is.fileExists] },
    'Certificate Chain': { required: true, validators: [is.nonEmpty] },
    'Certificate Chain Location': { required: true, validators: [is.fileExists] },
    'Certificate Authorities Source': { required: true },
    [AUTHORITIES]: {
      required: true,
      validators: [
        (_, input, context) => isPem(input) || existsSync(context.realPath(input)) || 'the file does not exist',
      ],
    },
  },
  onEnabled(context): SecureContextOptions {
    const read = (path: string): string => readFileSync(context.host.realPath(path), 'utf8');
    const source = context.property('Private Key Source').value;
    const part = (name: 'Private Key' | 'Certificate Chain'): string | undefined => {
      if (source === 'UNDEFINED') return undefined;
      return source === 'FILES' ? read(context.property(`${name} Location`).value) : context.property(name).value;
    };
    const trusted = context.property(AUTHORITIES).value;
    const isSystem = context.property('Certificate Authorities Source').value === 'SYSTEM';
    const protocol = context.property('TLS Protocol').value;
    const options = {
      key: part('Private Key'),
      cert: part('Certificate Chain'),
      ca: isSystem ? undefined : isPem(trusted) ? trusted : read(trusted),
      // Java trusts whatever is in its trust store, root or not.
      allowPartialTrustChain: true,
      ...(protocol !== 'TLS' && { maxVersion: protocol as SecureVersion }),
    };
    explained('private key and certificate chain', () => createSecureContext(options));
    explained('certificate authorities', () => options.ca && new X509Certificate(options.ca));
    return options;
  },
});

function isPem(text: string): boolean {
  return text.includes('-----BEGIN');
}

function explained(what: string, load: () => unknown): void {
  try {
    load();
  } catch (cause) {
    throw new JavaException(`cannot load its ${what} as PEM: ${messageOf(cause)}`, { cause });
  }
}

/** A distinguished name as Java writes it, from Node's form of it. */
export function distinguishedName(name: string, separator: ',' | ', '): string {
  return name.split('\n').reverse().join(separator);
}
