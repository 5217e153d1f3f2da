import { groupBy } from '../../common/collections';
import { quoted } from '../../common/suggest';
import type { IdMaker } from '../../flow/edit/ids';
import type { ComponentNode, ServiceNode } from '../../flow/graph';
import { componentTypeOf } from '../flow-definition';
import type { Field } from './field';
import { LIMITS } from './limits';

/** A process group of the file. Ids may repeat across groups, since two copies of a versioned flow have the same ids. */
export interface Scope {
  readonly id: string;
  readonly header: Field;
  readonly contents: Field;
  readonly parent?: Scope;
}

/** A node, with the place that it was read from and the group or remote group that holds it there. */
export interface Entry<Node> {
  readonly node: Node;
  readonly field: Field;
  readonly owner: Field;
}

/** What a file may call a node by: `flow.json` refers to instances, and a definition to identifiers. */
export function writtenIds(field: Field): string[] {
  return [field.get('identifier').word(), field.get('instanceIdentifier').word()].filter((id) => id !== undefined);
}

/** Parents before their children. */
export function scopesOf(header: Field, contents: Field, ids: IdMaker, parent?: Scope, depth = 0): Scope[] {
  if (depth > LIMITS.groupNesting) header.fail(`process groups are nested more than ${LIMITS.groupNesting} deep`);
  const scope = { id: ids.claim(writtenIds(header), 'group'), header, contents, parent };
  const members = ['processors', 'processGroups', 'inputPorts', 'outputPorts', 'funnels', 'controllerServices'];
  const isLink = contents.get('versionedFlowCoordinates').isPresent;
  if (parent && isLink && members.every((key) => contents.get(key).list().length === 0)) {
    header.fail(
      `the group ${quoted([header.get('name').word() ?? scope.id])} is versioned on its own, and this file has only ` +
        'a link to it. "Download flow definition" in NiFi gives a file with its contents',
    );
  }
  const children = contents.get('processGroups').list();
  return [scope, ...children.flatMap((child) => scopesOf(child, child, ids, scope, depth + 1))];
}

/** Finds nodes by the ids and names that they have in the file. */
export class Directory<Node extends ComponentNode | ServiceNode> {
  readonly #byId: Map<string, { readonly entry: Entry<Node> }[]>;
  readonly #byName: Map<string, Entry<Node>[]>;

  constructor(entries: readonly Entry<Node>[]) {
    const ids = entries.flatMap((entry) => [...new Set(writtenIds(entry.field))].map((id) => ({ id, entry })));
    this.#byId = groupBy(ids, ({ id }) => id);
    this.#byName = groupBy(entries, ({ node }) => node.name);
  }

  withId(id: string): Entry<Node>[] {
    return this.#byId.get(id)?.map(({ entry }) => entry) ?? [];
  }

  withName(name: string): Entry<Node>[] {
    return this.#byName.get(name) ?? [];
  }
}

/** `reachable` has the group's own components and its children's ports. */
export function findEnd(
  connection: Field,
  end: 'source' | 'destination',
  reachable: Directory<ComponentNode>,
): ComponentNode {
  const idField = connection.get(`${end}Id`);
  const field =
    idField.word() === undefined && connection.get(`${end}Name`).isPresent ? connection.get(`${end}Name`) : idField;
  const wanted = field.required();
  const byId = reachable.withId(wanted);
  const candidates = byId.length > 0 || field === idField ? byId : reachable.withName(wanted);
  // An id may be ambiguous: a port and the remote port that leads to it share one, as do ports of two remote groups.
  const [type, ownerId = ''] = ['type', 'groupId'].map((key) => connection.at(`${end}/${key}`).word());
  const ofType = candidates.filter(({ node }) => componentTypeOf(node.kind) === type);
  const likely = ofType.length > 0 ? ofType : candidates;
  const [only, second] = likely.length > 1 ? likely.filter(({ owner }) => writtenIds(owner).includes(ownerId)) : likely;
  if (only && !second) return only.node;
  const reason =
    candidates.length > 1 ? `fits ${candidates.length} components` : 'is no component that its group can reach';
  return field.fail(`the ${end} of this connection, ${quoted([wanted])}, ${reason}`);
}
