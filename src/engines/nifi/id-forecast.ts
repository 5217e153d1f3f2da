import { randomUUID } from 'node:crypto';
import { isRemotePort, type ComponentNode, type FlowGraph } from '../../flow/graph';
import { ID_SEED_HEADER, importedGroupId, importedId, isEarlyInSet, mismatch } from './internals';

/**
 * Keeps a FlowFile's `uuid` on the flow's own route.
 *
 * Of the connections on one relationship, NiFi gives the FlowFile itself to the last in a `HashSet`, and clones with
 * new uuids to the others. The order follows from the ids that import makes up, and those from a seed that we send.
 * So we pick identifiers that put each tap early in that set.
 */
export class IdForecast {
  readonly #seed = randomUUID();
  readonly #groupIds = new Map<string, string>();
  readonly #connectionIds = new Map<string, string>();

  constructor({ groups, remoteGroups }: FlowGraph) {
    for (const { id, parentId } of groups)
      this.#groupIds.set(id, parentId === undefined ? importedGroupId(this.#seed) : this.#idIn(id, parentId));
    for (const { id, groupId } of remoteGroups) this.#groupIds.set(id, this.#idIn(id, groupId));
  }

  get headers(): Record<string, string> {
    return { [ID_SEED_HEADER]: this.#seed };
  }

  /** An identifier whose connection falls in the first or the second half of the set. */
  connectionId(base: string, destination: ComponentNode, place: 'early' | 'late'): string {
    const destinationId = this.#idIn(
      destination.id,
      isRemotePort(destination) ? destination.remoteGroupId : destination.groupId,
    );
    for (let attempt = 0; ; attempt++) {
      const identifier = `${base}-${attempt}`;
      const id = importedId(identifier, destinationId, this.#seed);
      if (isEarlyInSet(id) !== (place === 'early')) continue;
      this.#connectionIds.set(identifier, id);
      return identifier;
    }
  }

  /** Throws unless NiFi gave the connections the ids that were forecast. */
  verify(nifiIdOf: (identifier: string) => string): void {
    for (const [identifier, id] of this.#connectionIds) {
      if (nifiIdOf(identifier) === id) continue;
      throw mismatch('the ids that an import gives', `a connection got ${nifiIdOf(identifier)} in place of ${id}`);
    }
  }

  #idIn(identifier: string, groupId: string): string {
    return importedId(identifier, this.#groupIds.get(groupId)!, this.#seed);
  }
}
