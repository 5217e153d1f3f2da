import { createHash, createHmac, createPrivateKey, randomBytes, type X509Certificate } from 'node:crypto';
import type { TlsIdentity } from '../flow/runtime';
import { objectId, sequence, tagged } from './der';
import { certificatesIn } from './pem';

const KEY_BAG = '1.2.840.113549.1.12.10.1.2';
const CERTIFICATE_BAG = '1.2.840.113549.1.12.10.1.3';
const SHA_256 = sequence(objectId('2.16.840.1.101.3.4.2.1'), tagged(0x05));
const SHA_256_BLOCK_BYTES = 64;
/** What pairs a key with its certificate. */
const LOCAL_KEY_ID = attribute('1.2.840.113549.1.9.21', tagged(0x04, Buffer.of(1)));
/** Java ignores a lone certificate that lacks this. */
const TRUSTED_FOR_ANY_USE = attribute('2.16.840.1.113894.746875.1.1', objectId('2.5.29.37.0'));

/** The key and its chain as PKCS #12, for Java. */
export function keystore({ cert, key, ca }: TlsIdentity, password: string): Buffer {
  const options = { type: 'pkcs8', format: 'der', cipher: 'aes-256-cbc', passphrase: password } as const;
  const chain = certificatesIn(cert + ca).map((each, at) => certificateBag(each, at === 0 ? [LOCAL_KEY_ID] : []));
  return store([bag(KEY_BAG, createPrivateKey(key).export(options), [LOCAL_KEY_ID]), ...chain], password);
}

export function truststore(ca: string, password: string): Buffer {
  return store(
    certificatesIn(ca).map((each) => certificateBag(each, [TRUSTED_FOR_ANY_USE])),
    password,
  );
}

function store(bags: readonly Buffer[], password: string): Buffer {
  const contents = sequence(data(sequence(...bags)));
  const salt = randomBytes(SHA_256_BLOCK_BYTES);
  const mac = createHmac('sha256', macKey(password, salt)).update(contents).digest();
  return sequence(
    tagged(0x02, Buffer.of(3)),
    data(contents),
    sequence(sequence(SHA_256, tagged(0x04, mac)), tagged(0x04, salt)),
  );
}

/** RFC 7292's derivation, for one iteration and one block of output. */
function macKey(password: string, salt: Buffer): Buffer {
  const text = Buffer.from(`${password}\0`, 'utf16le').swap16();
  const repeated = Buffer.alloc(Math.ceil(text.length / SHA_256_BLOCK_BYTES) * SHA_256_BLOCK_BYTES, text);
  return createHash('sha256').update(Buffer.alloc(SHA_256_BLOCK_BYTES, 3)).update(salt).update(repeated).digest();
}

function certificateBag({ raw }: X509Certificate, attributes: readonly Buffer[]): Buffer {
  return bag(
    CERTIFICATE_BAG,
    sequence(objectId('1.2.840.113549.1.9.22.1'), tagged(0xa0, tagged(0x04, raw))),
    attributes,
  );
}

function bag(type: string, value: Buffer, attributes: readonly Buffer[]): Buffer {
  return sequence(objectId(type), tagged(0xa0, value), tagged(0x31, ...attributes));
}

function attribute(type: string, value: Buffer): Buffer {
  return sequence(objectId(type), tagged(0x31, value));
}

function data(content: Buffer): Buffer {
  return sequence(objectId('1.2.840.113549.1.7.1'), tagged(0xa0, tagged(0x04, content)));
}
