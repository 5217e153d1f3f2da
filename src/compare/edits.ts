import { historyOf, namesOf } from '../catalog/property-history';
import { byId, groupBy } from '../common/collections';
import { pathsIn } from '../flow/edit/find';
import { outletsFeeding } from '../flow/flow-index';
import { simpleName, type ComponentNode, type FlowGraph, type GroupNode, type ServiceNode } from '../flow/graph';
import { labelsOf } from '../flow/labels';
import { withParameterValues } from '../flow/parameters';
import type { Pair } from './pair';

export type Node = ComponentNode | ServiceNode;

/** Gives a component of either side the id that it has on the second. */
export type Identity = (side: 0 | 1, id: string) => string;

export interface Edit {
  readonly id: string;
  /** Tells it from the other edits of its component. */
  readonly key: string;
  readonly subject: string;
  readonly values: Pair<string | undefined>;
  /** The name of the property on each side, for a property. */
  readonly property?: Pair<string | undefined>;
  /** Set for an edit that matters only to FlowFiles that leave by this relationship. */
  readonly relationship?: string;
}

interface Setting extends Pick<Edit, 'subject' | 'relationship'> {
  readonly value: string;
  /** What a reader is shown, where the value has ids. */
  readonly shown?: string;
  readonly property?: string;
  readonly isDefault?: boolean;
}

/** These fields are compared in their own way, or say nothing of what a component does. */
const UNCOMPARED =
  /^(id|name|groupId|kind|type|bundle|properties|\w+Properties|fromFile|implementation|autoTerminated|excused|input|routes|remoteGroupId|targetId|sourceId|destinationId|relationships|parentId|parameterContext|url)$/;

export function nodesOf({ components, services }: FlowGraph): Node[] {
  return [...components, ...services];
}

export function identityOf([before, after]: Pair<FlowGraph>): Identity {
  const [partners, taken] = [new Map<string, string>(), new Set<string>()];
  const keys: ((path: string, node: Node) => string)[] = [
    (_, { id, name }) => `${id} ${name}`,
    (path) => path,
    (_, { id }) => id,
  ];
  for (const keyOf of keys) {
    const unpaired = (graph: FlowGraph, paired: { has(id: string): boolean }): Map<string, Node[]> => {
      const pathOf = pathsIn(graph);
      return groupBy(
        nodesOf(graph).filter(({ id }) => !paired.has(id)),
        (node) => keyOf(pathOf(node), node),
      );
    };
    const candidates = unpaired(after, taken);
    for (const [key, olds] of unpaired(before, partners)) {
      const fresh = candidates.get(key) ?? [];
      // Namesakes with new ids can be told apart only by their order.
      for (const [index, { id }] of fresh.length === olds.length ? fresh.entries() : []) {
        partners.set(olds[index]!.id, id);
        taken.add(id);
      }
    }
  }
  return (side, id) => (side === 1 ? id : (partners.get(id) ?? (taken.has(id) ? `former ${id}` : id)));
}

/** What differs between two flows, with parameters filled in. A connection belongs to its source. */
export function editsBetween(graphs: Pair<FlowGraph>, identity: Identity): Edit[] {
  const [before, after] = [settingsIn(graphs[0], (id) => identity(0, id)), settingsIn(graphs[1], (id) => id)];
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((id): Edit[] => {
    const [old, fresh] = [before.get(id), after.get(id)];
    if (!old || !fresh)
      return [{ id, key: 'presence', subject: old ? 'removed' : 'added', values: [undefined, undefined] }];
    return [...new Set([...fresh.keys(), ...old.keys()])].flatMap((key): Edit | [] => {
      const [from, to] = [old.get(key), fresh.get(key)];
      // An export of a later NiFi spells out the properties that it has added.
      if (from?.value === to?.value || (!from && to!.isDefault) || (!to && from!.isDefault)) return [];
      const { subject, relationship, property } = (to ?? from)!;
      const values = [from?.shown ?? from?.value, to?.shown ?? to?.value] as const;
      return {
        id,
        key,
        subject,
        relationship,
        values,
        ...(property !== undefined && { property: [from?.property, to?.property] }),
      };
    });
  });
}

function settingsIn(graph: FlowGraph, idOf: (id: string) => string): Map<string, Map<string, Setting>> {
  const labels = labelsOf(graph);
  const [services, groups, remoteGroups] = [byId(graph.services), byId(graph.groups), byId(graph.remoteGroups)];
  const outgoing = groupBy(graph.connections, ({ sourceId }) => sourceId);
  const settingsOf = (node: Node): Map<string, Setting> => {
    const settings = new Map<string, Setting>();
    const addFields = (owner: object | undefined, prefix: string, relationship?: string, keyPrefix = prefix): void => {
      for (const [field, value] of Object.entries(owner ?? {})) {
        if (UNCOMPARED.test(field) || value === undefined) continue;
        const text = typeof value === 'string' ? value : JSON.stringify(value);
        const isFlat = field === 'settings' || field === 'variables';
        if (isFlat) addFields(value as object, prefix, relationship, keyPrefix);
        else
          settings.set(keyPrefix + field, {
            subject: prefix + field,
            value: withParameterValues(text, graph, node.groupId),
            relationship,
          });
      }
    };
    settings.set('type', { subject: 'type', value: 'type' in node ? simpleName(node.type) : node.kind });
    addFields(node, '');
    addFields(groups.get(node.groupId) as GroupNode, "its group's ");
    if ('remoteGroupId' in node) {
      const remote = remoteGroups.get(node.remoteGroupId);
      addFields({ ...remote, address: remote?.url }, "its remote group's ");
    }
    const type = 'type' in node ? node.type : '';
    for (const [property, given] of Object.entries(('properties' in node && node.properties) || {})) {
      if (given === null) continue;
      const value = services.has(given) ? idOf(given) : withParameterValues(given, graph, node.groupId);
      const shown = services.has(given) ? labels.get(given) : undefined;
      const isDefault = historyOf(type, property)?.default === value;
      settings.set(`property ${namesOf(type, property)[0]}`, {
        subject: `property "${property}"`,
        value,
        shown,
        property,
        isDefault,
      });
    }
    const links = (outgoing.get(node.id) ?? []).flatMap((each) =>
      outletsFeeding(each).map(({ relationship }) => ({ each, relationship })),
    );
    for (const [relationship, own] of groupBy(links, (link) => link.relationship)) {
      const ids = own.map(({ each }) => each.destinationId);
      const subject = relationship ? `"${relationship}" goes to` : 'goes to';
      const shown = ids.map((id) => labels.get(id)).join(', ');
      settings.set(`route ${relationship}`, { subject, value: ids.map(idOf).sort().join(), shown, relationship });
    }
    for (const { each, relationship } of links) {
      const key = `queue ${relationship} ${idOf(each.destinationId)} `;
      addFields(each, `the queue to ${labels.get(each.destinationId)}: `, relationship, key);
    }
    return settings;
  };
  return new Map(nodesOf(graph).map((node) => [idOf(node.id), settingsOf(node)]));
}

export function isRewiring({ key }: Edit): boolean {
  return key.startsWith('route ');
}
