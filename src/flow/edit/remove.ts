import { destinationsOf } from '../flow-index';
import { isRemotePort, type ComponentNode, type ConnectionNode, type FlowGraph, type GroupNode } from '../graph';
import { cutConnections } from './cut';
import type { NamedNode } from './find';
import { isServer, servicesUsedBy, parameterUses } from './usage';
import { mapExtensions, extensionsOf } from '../extensions';

/** A removed component or group leaves a funnel of the same name, where a test can receive the FlowFiles sent there. */
export function removeNodes(graph: FlowGraph, nodes: readonly NamedNode[]): FlowGraph {
  const removed = new Set(nodes.map(({ id }) => id));
  // A group's members all stand for the outermost group that is removed.
  const outermost = new Map<string, string>();
  for (const { id, parentId } of graph.groups) {
    const outer = outermost.get(parentId ?? '') ?? (removed.has(id) ? id : undefined);
    if (outer !== undefined) outermost.set(id, outer);
  }
  const standsFor = new Map(graph.components.map(({ id, groupId }) => [id, outermost.get(groupId) ?? id]));
  const isLeft = ({ groupId }: { readonly groupId: string }): boolean => !outermost.has(groupId);
  const connections = graph.connections
    .filter(isLeft)
    .map((each) => ({
      ...each,
      sourceId: standsFor.get(each.sourceId)!,
      destinationId: standsFor.get(each.destinationId)!,
    }))
    .filter(({ sourceId, destinationId }) => !removed.has(sourceId) || sourceId !== destinationId);

  // In the place of a source, the funnel passes on what a test sends to it.
  const fed = destinationsOf(connections);
  const passesOn = ({ sourceId, relationships }: ConnectionNode): boolean =>
    !fed.has(sourceId) && !outermost.has(sourceId) && (relationships.length === 0 || relationships.includes('success'));
  const cut = new Set(connections.filter((each) => removed.has(each.sourceId) && !passesOn(each)).map(({ id }) => id));

  const edited: FlowGraph = {
    ...graph,
    groups: graph.groups.filter(({ id }) => !outermost.has(id)),
    components: [
      ...graph.components.filter(isLeft).map((node) => (removed.has(node.id) ? placeholder(node) : node)),
      ...graph.groups.filter(({ id }) => outermost.get(id) === id).map(placeholder),
    ],
    connections: connections.map((each) => (removed.has(each.sourceId) ? { ...each, relationships: [] } : each)),
    services: graph.services.filter((node) => isLeft(node) && !removed.has(node.id)),
    remoteGroups: graph.remoteGroups.filter(isLeft),
  };
  return mapExtensions(
    cutConnections(edited, ({ id }) => cut.has(id)),
    (node) => {
      const cleared = node.serviceProperties?.filter((name) => removed.has(node.properties[name] ?? '')) ?? [];
      return {
        ...node,
        properties: { ...node.properties, ...Object.fromEntries(cleared.map((name) => [name, null])) },
      };
    },
  );
}

function placeholder(node: ComponentNode | GroupNode): ComponentNode {
  const { id, name } = node;
  if (!('kind' in node)) return { kind: 'funnel', id, name, groupId: node.parentId!, standIn: true };
  // Only a port can be reached from outside its group.
  const isBorder = (node.kind === 'input-port' || node.kind === 'output-port') && !node.public;
  const { groupId } = node;
  if (node.kind === 'processor') return { kind: 'funnel', id, name, groupId, standIn: true, formerType: node.type };
  return { kind: isBorder ? node.kind : 'funnel', id, name, groupId, standIn: true };
}

/** Keeps one group. The groups around it stay, empty, so that their services and variables remain in scope. */
export function isolateGroup(graph: FlowGraph, group: GroupNode): FlowGraph {
  const inside = new Set([group.id]);
  for (const { id, parentId } of graph.groups) if (inside.has(parentId ?? '')) inside.add(id);
  const around = new Set([group.parentId]);
  for (const { id, parentId } of graph.groups.toReversed()) if (around.has(id)) around.add(parentId);
  const isInside = ({ groupId }: { readonly groupId: string }): boolean => inside.has(groupId);

  const components = graph.components.filter(isInside);
  const used = servicesUsedBy(graph, extensionsOf(graph).filter(isInside));
  return {
    ...graph,
    groups: graph.groups.filter(({ id }) => inside.has(id) || around.has(id)),
    components,
    connections: graph.connections.filter(isInside),
    services: graph.services.filter(
      (node) => isInside(node) || (around.has(node.groupId) && (used.has(node.id) || isServer(node))),
    ),
    remoteGroups: graph.remoteGroups.filter(isInside),
  };
}

/** Drops the services, parameters and remote groups that were in use `before`, and no longer are. */
export function dropUnused(before: FlowGraph, after: FlowGraph): FlowGraph {
  const usedBefore = servicesUsedBy(before, extensionsOf(before));
  const users = extensionsOf(after).filter(({ id, disabled }) => !disabled && !usedBefore.has(id));
  const usedAfter = servicesUsedBy(after, users);
  const services = after.services.filter(({ id, disabled }) => disabled || !usedBefore.has(id) || usedAfter.has(id));

  const namesIn = (graph: FlowGraph): Set<string> =>
    new Set(
      extensionsOf(graph)
        .flatMap(parameterUses)
        .map(({ name }) => name),
    );
  const [namesBefore, namesAfter] = [namesIn(before), namesIn({ ...after, services })];
  const parameterContexts = after.parameterContexts.map((context) => ({
    ...context,
    parameters: context.parameters.filter(({ name }) => !namesBefore.has(name) || namesAfter.has(name)),
  }));

  const reached = new Set(after.components.filter(isRemotePort).map(({ remoteGroupId }) => remoteGroupId));
  return {
    ...after,
    services,
    parameterContexts,
    remoteGroups: after.remoteGroups.filter(({ id }) => reached.has(id)),
  };
}
