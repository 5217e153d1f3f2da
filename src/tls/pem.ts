import { createPrivateKey, X509Certificate } from 'node:crypto';
import type { TlsIdentity } from '../flow/runtime';

/** The private key in a PEM file, alone and as PKCS #8, which is the one form that every engine reads. */
export function plainKey(pem: string | Buffer): string {
  return createPrivateKey(pem).export({ type: 'pkcs8', format: 'pem' }).toString();
}

export function certificatesIn(pem: string): X509Certificate[] {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g) ?? [];
  return blocks.map((block) => new X509Certificate(block));
}

/** An identity with nothing in it but its PEM blocks. Throws, naming the problem, if it could not make a handshake. */
export function cleanIdentity(identity: TlsIdentity): TlsIdentity {
  const [chain = [], authorities = []] = (['cert', 'ca'] as const).map((field) => {
    const found = certificatesIn(String(identity[field]));
    if (found.length === 0) throw new Error(`"${field}" holds no certificate`);
    return found;
  });
  if (!String(identity.key).includes('PRIVATE KEY-----')) throw new Error('"key" holds no private key');
  const key = plainKey(identity.key);
  if (!chain[0]?.checkPrivateKey(createPrivateKey(key))) throw new Error('"key" is not the key of "cert"');
  return { cert: chain.join(''), key, ca: authorities.join('') };
}
