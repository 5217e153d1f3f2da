import type { Catalog } from '../../catalog/catalog';
import { outletsOf, resolveFlow, type ResolvedFlow } from '../../catalog/resolve';
import { sourcesOf } from '../../catalog/sources';
import { circlesWhileWaiting, restMsOf } from '../../catalog/waiting';
import { byId } from '../../common/collections';
import { fedComponents, FlowIndex } from '../../flow/flow-index';
import { isProcessor, type ComponentNode, type ConnectionNode, type FlowGraph, type GroupNode } from '../../flow/graph';
import { isPortOf, statelessGroupsOf } from '../../flow/stateless';
import { fedGroups } from './stateless';

export const UNBOUNDED_QUEUE = {
  backPressureObjectThreshold: 0,
  backPressureDataSizeThreshold: '0 B',
  prioritizers: ['org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer'],
} as const;

/** An idle source looks again this soon, unless the flow sets its own yield. */
const IDLE_YIELD = '2 millis';
/** With no pause, a waiting FlowFile goes round its processor faster than a check can read of it. */
const CIRCLING_SCHEDULE = { strategy: 'timer', period: '1 millis' } as const;
const PARENT_ID = 'nifi-testkit-parent';

/** The ids of the funnel and the connection by which a test sends to a component. */
export function inletIds(componentId: string): { readonly funnelId: string; readonly connectionId: string } {
  return { funnelId: `inlet-funnel-${componentId}`, connectionId: `inlet-${componentId}` };
}

/**
 * The flow as NiFi gets it. Nothing is added to watch it. Only its open edges are closed: a component that needs input
 * and has none gets an inlet, and a port or a stand-in that leads nowhere gets a way out.
 */
export function instrument(flow: ResolvedFlow, catalog: Catalog): FlowGraph {
  const index = new FlowIndex(flow.graph);
  const graph = { ...flow.graph, groups: withParent(flow.graph) };
  const groups = byId(graph.groups);
  const sources = new Set(sourcesOf(graph, catalog));
  const loops = graph.connections.filter((each) => circlesWhileWaiting(each, index.components.get(each.sourceId)));
  const components = graph.components.map((component): ComponentNode => {
    if (isProcessor(component)) {
      const type = catalog.processor(component);
      const yieldDuration = component.yieldDuration ?? (sources.has(component) ? IDLE_YIELD : type?.defaultYield);
      const penaltyDuration = component.penaltyDuration ?? type?.defaultPenalty;
      const spins =
        loops.some(({ sourceId }) => sourceId === component.id) &&
        component.schedule?.strategy !== 'cron' &&
        restMsOf({ ...component, yieldDuration: '' }, graph) === 0;
      return { ...component, yieldDuration, penaltyDuration, ...(spins && { schedule: CIRCLING_SCHEDULE }) };
    }
    // The flow has no parent to connect to its own ports, and a funnel does all else that they do.
    const isOuter = isLocalPort(component) && groups.get(component.groupId)!.parentId === undefined;
    return isOuter ? { kind: 'funnel', id: component.id, name: component.name, groupId: component.groupId } : component;
  });
  const nodes = byId(components);
  const added = new Map<string, ComponentNode>();
  const connections: ConnectionNode[] = [...graph.connections];
  const connect = (id: string, groupId: string, sourceId: string, destinationId: string): unknown =>
    connections.push({ id, groupId, sourceId, destinationId, relationships: [], ...UNBOUNDED_QUEUE });

  for (const outlet of outletsOf(flow)) {
    const node = nodes.get(outlet.componentId)!;
    if (isProcessor(node) || node.kind === 'remote-output-port') continue;
    if (index.isConnected(outlet) || index.isDeadEnd(node.id)) continue;
    const groupId = groupAround(node, 'output-port', graph);
    const end = endIn(groupId, isBatched(groups.get(groupId), groups), graph, catalog);
    added.set(end.id, end);
    connect(`end-${node.id}`, groupId, node.id, end.id);
  }

  const fed = fedComponents(graph.connections);
  const needsInput = (node: ComponentNode): boolean =>
    isProcessor(node)
      ? catalog.processor(node)?.input === 'required'
      : isLocalPort(node) || node.kind === 'output-port';
  // A stateless group notes its connections as it starts, so none can be added later. With any, its sources no longer run.
  const stateless = statelessGroupsOf(graph);
  const withInput = fedGroups(graph);
  const selfStarting = new Set([...sources].map(({ groupId }) => stateless.get(groupId)?.id));
  const getsInlet = (node: ComponentNode): boolean =>
    isPortOf(node, stateless.get(node.groupId), 'input-port')
      ? withInput.has(node.groupId) || !selfStarting.has(node.groupId)
      : needsInput(node) && !fed.has(node.id);
  for (const node of components.filter(getsInlet)) {
    const { funnelId, connectionId } = inletIds(node.id);
    const groupId = groupAround(node, 'input-port', graph);
    added.set(funnelId, { kind: 'funnel', id: funnelId, name: 'Inlet', groupId });
    connect(connectionId, groupId, funnelId, node.id);
  }
  return { ...graph, components: [...components, ...added.values()], connections };
}

/** The group that has a component's connections on one side. A port of the kind `outerKind` has them in its parent. */
export function groupAround(node: ComponentNode, outerKind: 'input-port' | 'output-port', graph: FlowGraph): string {
  const isOuter = node.kind === outerKind && isLocalPort(node);
  return isOuter ? graph.groups.find(({ id }) => id === node.groupId)!.parentId! : node.groupId;
}

function isLocalPort(component: ComponentNode): boolean {
  return (component.kind === 'input-port' || component.kind === 'output-port') && !component.public;
}

/** A group's ports are what makes its batches, and they work only where the group has a parent. */
function withParent({ groups }: FlowGraph): readonly GroupNode[] {
  const [root, ...others] = groups as [GroupNode, ...GroupNode[]];
  if (!isBatched(root, new Map())) return groups;
  return [{ id: PARENT_ID, name: root.name }, { ...root, parentId: PARENT_ID }, ...others];
}

/** A queue before a funnel costs NiFi least. A group that works in batches waits for empty queues, so there they are dropped. */
function endIn(groupId: string, mustDrop: boolean, graph: FlowGraph, catalog: Catalog): ComponentNode {
  const place = { id: `end-of-${groupId}`, name: 'End', groupId };
  if (!mustDrop) return { ...place, kind: 'funnel' };
  const dropper: ComponentNode = { ...place, kind: 'processor', type: 'UpdateAttribute', properties: {} };
  return resolveFlow({ ...graph, components: [dropper], connections: [] }, catalog).graph.components[0]!;
}

export function hasBatchSettings({ settings = {} }: GroupNode): boolean {
  const { flowFileConcurrency = 'UNBOUNDED', flowFileOutboundPolicy } = settings;
  return flowFileConcurrency !== 'UNBOUNDED' || flowFileOutboundPolicy === 'BATCH_OUTPUT';
}

/** A transaction of a stateless group is a batch too. */
function isBatched(group: GroupNode | undefined, groups: ReadonlyMap<string, GroupNode>): boolean {
  if (!group) return false;
  const isStateless = group.settings?.['executionEngine'] === 'STATELESS';
  return isStateless || hasBatchSettings(group) || isBatched(groups.get(group.parentId ?? ''), groups);
}
