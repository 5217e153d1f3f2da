import { createHash } from 'node:crypto';

/** `String.hashCode`. */
export function hashCode(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}

/** Where a `HashMap` with this many buckets puts a key with this hash code. */
export function bucketOf(hash: number, capacity: number): number {
  return (hash ^ (hash >>> 16)) & (capacity - 1);
}

/** `UUID.nameUUIDFromBytes`, or its twin of version 5. A namespace is the first 16 bytes of the name. */
export function nameUuid(name: string | Uint8Array, version: 3 | 5 = 3): string {
  const bytes = createHash(version === 3 ? 'md5' : 'sha1')
    .update(name)
    .digest();
  bytes[6] = (bytes[6]! & 0x0f) | (version << 4);
  bytes[8] = (bytes[8]! & 0x3f) | 0x80;
  return bytes.toString('hex', 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
