import { createHash, randomUUID } from 'node:crypto';
import { isRemotePort, type ComponentNode, type FlowGraph } from '../../flow/graph';

/**
 * Keeps a FlowFile's `uuid` on the flow's own route.
 *
 * Of the connections on one relationship, NiFi gives the FlowFile itself to the last in a `HashSet`, and clones with
 * new uuids to the others. The order follows from the ids that import makes up, and those from a seed that we may send.
 * So we pick identifiers that put each tap early in that set. On a NiFi that ignores the seed, either may get the clone.
 */
export class IdForecast {
  readonly #seed = randomUUID();
  readonly #groupIds = new Map<string, string>();

  constructor({ groups, remoteGroups }: FlowGraph) {
    const seedBits = BigInt.asUintN(64, BigInt(javaHash(this.#seed)))
      .toString(16)
      .padStart(16, '0');
    const rootId = formatUuid(this.#seed.replaceAll('-', '').slice(0, 16) + seedBits);
    for (const { id, parentId } of groups)
      this.#groupIds.set(id, parentId === undefined ? rootId : this.#idIn(id, parentId));
    for (const { id, groupId } of remoteGroups) this.#groupIds.set(id, this.#idIn(id, groupId));
  }

  get headers(): Record<string, string> {
    return { 'cluster-id-generation-seed': this.#seed };
  }

  /** An identifier whose connection falls in the first or the second half of a set's 16 buckets. */
  connectionId(base: string, destination: ComponentNode, place: 'early' | 'late'): string {
    const destinationId = this.#idIn(
      destination.id,
      isRemotePort(destination) ? destination.remoteGroupId : destination.groupId,
    );
    for (let attempt = 0; ; attempt++) {
      const identifier = `${base}-${attempt}`;
      const hash = (7 * 67 + javaHash(this.#idOf(identifier + destinationId))) | 0;
      if (((hash ^ (hash >>> 16)) & 15) < 8 === (place === 'early')) return identifier;
    }
  }

  #idIn(identifier: string, groupId: string): string {
    return this.#idOf(identifier + this.#groupIds.get(groupId));
  }

  #idOf(name: string): string {
    return formatUuid(nameUuid(name).slice(0, 16) + nameUuid(name + this.#seed).slice(16));
  }
}

/** Java's `UUID.nameUUIDFromBytes`, as 32 digits. */
function nameUuid(name: string): string {
  const bytes = createHash('md5').update(name).digest();
  bytes[6] = (bytes[6]! & 0x0f) | 0x30;
  bytes[8] = (bytes[8]! & 0x3f) | 0x80;
  return bytes.toString('hex');
}

function formatUuid(digits: string): string {
  return digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function javaHash(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  return hash;
}
