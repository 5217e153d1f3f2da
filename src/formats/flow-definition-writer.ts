import { TestkitError } from '../common/errors';
import { byId, groupBy } from '../common/collections';
import { defined } from '../common/options';
import type { Drawing } from '../flow/drawing';
import type { FlowGraph, GroupNode } from '../flow/graph';
import { isRemotePort } from '../flow/graph';
import type { FlowDefinition, VersionedConnection, VersionedGroup } from './flow-definition';
import { MINIFI_CPP_BUNDLE_GROUP, UNKNOWN_BUNDLE } from './flow-definition';
import {
  writeConnection,
  writeMember,
  writeParameterContext,
  writePort,
  writeProcessor,
  writeRemoteGroup,
  writeService,
} from './flow-definition-nodes';
import { bendsFor, layOut } from './layout';

/** The graph as it stands, with NiFi's default for each absent setting. The result shares nothing with the graph. */
export function writeFlowDefinition(graph: FlowGraph): FlowDefinition {
  const groups = new Map(graph.groups.map((group) => [group.id, emptyGroup(group)]));
  const components = byId(graph.components);
  const remotePorts = groupBy(graph.components.filter(isRemotePort), (port) => port.remoteGroupId);
  const bundle =
    graph.origin?.dialect === 'minifi-cpp' ? { ...UNKNOWN_BUNDLE, group: MINIFI_CPP_BUNDLE_GROUP } : UNKNOWN_BUNDLE;

  for (const { id, parentId } of graph.groups) {
    if (parentId !== undefined) need(groups, parentId).processGroups.push(need(groups, id));
  }
  for (const node of graph.components) {
    const group = need(groups, node.groupId);
    if (node.kind === 'processor') group.processors.push(writeProcessor(node, bundle));
    else if (node.kind === 'funnel') group.funnels.push(writeMember(node, node.kind));
    else if (node.kind === 'input-port') group.inputPorts.push(writePort(node));
    else if (node.kind === 'output-port') group.outputPorts.push(writePort(node));
  }
  for (const node of graph.services) need(groups, node.groupId).controllerServices.push(writeService(node, bundle));
  for (const node of graph.remoteGroups) {
    need(groups, node.groupId).remoteProcessGroups.push(writeRemoteGroup(node, remotePorts.get(node.id) ?? []));
  }
  for (const node of graph.connections) {
    const [from, to] = [need(components, node.sourceId), need(components, node.destinationId)];
    need(groups, node.groupId).connections.push(writeConnection(node, from, to));
  }
  const drawing = graph.origin?.drawing;
  for (const group of groups.values()) draw(group, drawing?.looks ?? {});
  for (const { id, groupId, ...label } of structuredClone(drawing?.labels ?? [])) {
    const labels = groups.get(groupId)?.['labels'] as object[] | undefined;
    labels?.push({ identifier: id, componentType: 'LABEL', groupIdentifier: groupId, zIndex: 0, style: {}, ...label });
  }

  const external = Object.entries(graph.origin?.externalServices ?? {});
  return {
    flowEncodingVersion: '1.0',
    flowContents: { ...need(groups, graph.groups[0]?.id ?? 'root'), position: { x: 0, y: 0 } },
    parameterContexts: Object.fromEntries(graph.parameterContexts.map((it) => [it.name, writeParameterContext(it)])),
    externalControllerServices: Object.fromEntries(external.map(([id, name]) => [id, { identifier: id, name }])),
  };
}

function need<T>(nodes: ReadonlyMap<string, T>, id: string): T {
  const node = nodes.get(id);
  if (node === undefined) throw new TestkitError('INVALID_FLOW', `The flow refers to "${id}", which it does not hold.`);
  return node;
}

function emptyGroup(group: GroupNode): VersionedGroup {
  return defined({
    ...group.settings,
    identifier: group.id,
    name: group.name,
    componentType: 'PROCESS_GROUP',
    groupIdentifier: group.parentId,
    parameterContextName: group.parameterContext,
    variables: group.variables && { ...group.variables },
    processGroups: [],
    processors: [],
    controllerServices: [],
    inputPorts: [],
    outputPorts: [],
    funnels: [],
    remoteProcessGroups: [],
    connections: [],
    labels: [],
  });
}

/** What the file drew stays as it was. The rest is laid out to the right of it. */
function draw(group: VersionedGroup, looks: Drawing['looks']): void {
  const { inputPorts, processors, processGroups, remoteProcessGroups, funnels, outputPorts, connections } = group;
  const boxes = [inputPorts, processors, processGroups, remoteProcessGroups, funnels, outputPorts].flat();
  // The port of a child or remote group is drawn as that group.
  const boxOf = (end: VersionedConnection['source']): string =>
    end.groupId === group.identifier ? end.id : end.groupId;
  const arrows = connections.map((it) => ({ from: boxOf(it.source), to: boxOf(it.destination), connection: it }));
  for (const part of [group, ...boxes, ...connections, ...group.controllerServices])
    if (Object.hasOwn(looks, part.identifier)) Object.assign(part, structuredClone(looks[part.identifier]));
  const drawn = new Map(boxes.flatMap(({ identifier, position }) => (position ? [[identifier, position]] : [])));
  const isNew = (id: string): boolean => !drawn.has(id);
  const added = layOut(
    boxes.map(({ identifier }) => identifier).filter(isNew),
    arrows.filter(({ from, to }) => isNew(from) && isNew(to)),
    [...drawn.values()],
  );
  const positions = new Map([...drawn, ...added]);

  for (const box of boxes) box.position = need(positions, box.identifier);
  for (const parallel of groupBy(arrows, ({ from, to }) => [from, to].sort().join(' ')).values()) {
    parallel.forEach(({ from, to, connection }, index) => {
      const wasDrawn = Object.hasOwn(looks, connection.identifier) && !isNew(from) && !isNew(to);
      if (wasDrawn) connection.bends ??= [];
      else connection.bends = bendsFor(need(positions, from), need(positions, to), index);
    });
  }
}
