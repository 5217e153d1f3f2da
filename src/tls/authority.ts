import { createHash, generateKeyPairSync, type KeyObject, randomBytes, sign, X509Certificate } from 'node:crypto';
import { isIPv4 } from 'node:net';
import { TestkitError } from '../common/errors';
import type { TlsIdentity } from '../flow/runtime';
import { ANY_TIME, objectId, sequence, tagged, TRUE } from './der';

/** A certificate authority that lives in memory, for one test. */
export interface Authority {
  /** Its own certificate, as PEM. */
  readonly ca: string;
  /** A certificate for a server or a client. Its subject is `CN=` and the first name; it is valid for all of them. */
  issue(names: readonly string[]): TlsIdentity;
}

interface Party {
  readonly name: Buffer;
  readonly keyId: Buffer;
  readonly publicKey: Buffer;
  readonly privateKey: KeyObject;
}

const ECDSA_WITH_SHA256 = sequence(objectId('1.2.840.10045.4.3.2'));
const SERVER_AND_CLIENT = sequence(objectId('1.3.6.1.5.5.7.3.1'), objectId('1.3.6.1.5.5.7.3.2'));
const SIGNS_DATA = tagged(0x03, Buffer.of(7, 0x80));
const SIGNS_CERTIFICATES = tagged(0x03, Buffer.of(1, 0x06));

/** Makes an authority that nothing trusts yet. Keys are P-256, and certificates last 30 days. */
export function createAuthority(): Authority {
  const issuer = party(`nifi-testkit CA ${randomBytes(4).toString('hex')}`);
  const ca = certify(issuer, issuer, [
    extension('2.5.29.19', sequence(TRUE), TRUE),
    extension('2.5.29.15', SIGNS_CERTIFICATES, TRUE),
  ]);
  return {
    ca,
    issue(names) {
      if (names[0] === undefined) throw new TestkitError('BAD_ARGUMENT', 'A certificate needs at least one name.');
      const subject = party(names[0]);
      const cert = certify(subject, issuer, [
        extension('2.5.29.15', SIGNS_DATA, TRUE),
        extension('2.5.29.37', SERVER_AND_CLIENT),
        extension('2.5.29.17', sequence(...names.map(alternativeName))),
      ]);
      return { cert, key: subject.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(), ca };
    },
  };
}

function party(commonName: string): Party {
  const keys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const publicKey = keys.publicKey.export({ type: 'spki', format: 'der' });
  return {
    name: sequence(tagged(0x31, sequence(objectId('2.5.4.3'), tagged(0x0c, Buffer.from(commonName))))),
    keyId: createHash('sha256').update(publicKey).digest().subarray(0, 20),
    publicKey,
    privateKey: keys.privateKey,
  };
}

function certify(subject: Party, issuer: Party, extensions: readonly Buffer[]): string {
  const version3 = tagged(0xa0, tagged(0x02, Buffer.of(2)));
  const serial = tagged(0x02, Buffer.of(1), randomBytes(15));
  const keyIds = [
    extension('2.5.29.14', tagged(0x04, subject.keyId)),
    extension('2.5.29.35', sequence(tagged(0x80, issuer.keyId))),
  ];
  const body = sequence(
    version3,
    serial,
    ECDSA_WITH_SHA256,
    issuer.name,
    ANY_TIME,
    subject.name,
    subject.publicKey,
    tagged(0xa3, sequence(...extensions, ...keyIds)),
  );
  const signature = tagged(0x03, Buffer.of(0), sign('sha256', body, issuer.privateKey));
  return new X509Certificate(sequence(body, ECDSA_WITH_SHA256, signature)).toString();
}

function extension(id: string, value: Buffer, critical: Buffer = Buffer.of()): Buffer {
  return sequence(objectId(id), critical, tagged(0x04, value));
}

function alternativeName(name: string): Buffer {
  if (isIPv4(name)) return tagged(0x87, Buffer.from(name.split('.').map(Number)));
  if (/^(\*\.)?[\w-]+(\.[\w-]+)*$/.test(name)) return tagged(0x82, Buffer.from(name));
  throw new TestkitError(
    'BAD_ARGUMENT',
    `A certificate cannot be issued for ${JSON.stringify(name)}: give a host name or an IPv4 address.`,
  );
}
