import type { IdMaker } from '../../flow/edit/ids';
import { simpleName, type ComponentNode, type RemoteGroupNode, type ServiceNode } from '../../flow/graph';
import type { FlowDocument } from './document';
import { readExtension, readProcessor } from './extensions';
import type { Field } from './field';
import { gapsIn } from './gaps';
import { readPort, readRemoteGroup, readRemotePort } from './nodes';
import type { Defaults } from './origin';
import { writtenIds, type Entry, type Scope } from './scope';

export interface Members {
  readonly components: readonly Entry<ComponentNode>[];
  readonly services: readonly Entry<ServiceNode>[];
  readonly remoteGroups: readonly RemoteGroupNode[];
}

/** What one group holds, apart from groups and connections. */
export function readMembers(scope: Scope, document: FlowDocument, ids: IdMaker, defaults: Defaults): Members {
  const member = (field: Field, fallbackName: string): { id: string; name: string; groupId: string } => {
    const name = field.get('name').word() ?? fallbackName;
    return { id: ids.claim(writtenIds(field), name), name, groupId: scope.id };
  };
  const each = <Node>(list: Field, read: (field: Field) => Node, owner = scope.header): Entry<Node>[] =>
    list.list().map((field) => ({ node: read(field), field, owner }));
  const typeName = (field: Field): string => simpleName(field.get('type').required());
  const own = (key: string): Field => scope.contents.get(key);

  const remoteGroups = each(own('remoteProcessGroups'), (field) => {
    const group = readRemoteGroup(field, defaults);
    return { ...member(field, group.url), ...group };
  });
  const remotePorts = (key: string, kind: 'remote-input-port' | 'remote-output-port'): Entry<ComponentNode>[] =>
    remoteGroups.flatMap(({ node, field: owner }) => {
      const read = (field: Field): ComponentNode => {
        const port = readRemotePort(field, defaults);
        return { kind, ...member(field, port.targetId!), remoteGroupId: node.id, ...port };
      };
      return each(owner.get(key), read, owner);
    });
  const ports = (key: string, kind: 'input-port' | 'output-port'): Entry<ComponentNode>[] =>
    each(own(key), (field) => ({ kind, ...member(field, 'Port'), ...readPort(field, defaults) }));
  const services = (list: Field): Entry<ServiceNode>[] =>
    each(list, (field) => ({ kind: 'service', ...member(field, typeName(field)), ...readExtension(field, defaults) }));

  return {
    components: [
      ...each<ComponentNode>(own('processors'), (field) => ({
        kind: 'processor',
        ...member(field, typeName(field)),
        ...readProcessor(field, defaults),
      })),
      ...ports('inputPorts', 'input-port'),
      ...ports('outputPorts', 'output-port'),
      ...each<ComponentNode>(own('funnels'), (field) => ({ kind: 'funnel', ...member(field, 'Funnel') })),
      ...(document.format === 'template' ? gapsIn(scope, ids) : []),
      ...remotePorts('remoteInputPorts', 'remote-input-port'),
      ...remotePorts('remoteOutputPorts', 'remote-output-port'),
    ],
    services: [
      ...services(own('controllerServices')),
      ...(document.format === 'flow-json' && !scope.parent ? services(document.top.get('controllerServices')) : []),
    ],
    remoteGroups: remoteGroups.map(({ node }) => node),
  };
}
