import { createHash, type Hash } from 'node:crypto';
import { nameUuid } from '../../common/java';
import { UTF_8 } from './charsets';
import { excerpt, JavaException, refusal } from './errors';

/** `MessageDigest.getInstance`. */
export function messageDigest(algorithm: string): Hash {
  const name = algorithm.toLowerCase();
  if (/^(md5|sha-?(1|224|256|384|512|512\/224|512\/256)|sha3-(224|256|384|512))$/.test(name)) {
    return createHash(name.replace('sha-', 'sha').replace('/', '-'));
  }
  if (name === 'sha') return createHash('sha1');
  // MD2 comes with Java; NiFi may have registered Bouncy Castle's digests too.
  if (/^(md[24]$|oid\.|\d\.|ripemd|blake|keccak|shake|skein|sm3|tiger|whirlpool|gost|dstu)/.test(name)) {
    throw refusal(`the hash algorithm ${excerpt(algorithm)}`);
  }
  throw new JavaException(`${excerpt(algorithm)} is not a hash algorithm; try MD5, SHA-1, SHA-256 or SHA-512`);
}

/** The bytes of `UUID.fromString`, which pads and cuts each of the five parts. */
function uuidBytes(text: string): Buffer {
  const parts = text.split('-');
  if (text.length > 36 || parts.length !== 5 || !parts.every((part) => /^\+?0*[0-7]?[\da-f]{1,15}$/i.test(part))) {
    throw new JavaException(`${excerpt(text)} is not a UUID`);
  }
  const digits = [8, 4, 4, 4, 12].map((width, index) =>
    parts[index]!.replace('+', '').padStart(width, '0').slice(-width),
  );
  return Buffer.from(digits.join(''), 'hex');
}

/** A name-based UUID. Without a namespace it uses the nil UUID. */
export function namespacedUuid(version: 3 | 5, name: string, namespace: string | null): string {
  return nameUuid(
    Buffer.concat([namespace === null ? Buffer.alloc(16) : uuidBytes(namespace), UTF_8.encode(name)]),
    version,
  );
}
