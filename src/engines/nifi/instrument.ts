import { outletsOf, type ResolvedFlow } from '../../catalog/resolve';
import { byId, groupBy } from '../../common/collections';
import { isProcessor, type ComponentNode, type ConnectionNode, type FlowGraph, type GroupNode } from '../../flow/graph';
import { fedComponents } from '../../flow/flow-index';
import type { Outlet } from '../../flow/runtime';
import type { Catalog } from '../../catalog/catalog';
import { sourcesOf } from '../../catalog/sources';
import type { IdForecast } from './id-forecast';

/** The flow as NiFi gets it. */
export interface Instrumented {
  readonly graph: FlowGraph;
  readonly taps: readonly Tap[];
  /** The id in the user's graph of each of its connections, by the id that NiFi gets. */
  readonly connectionIds: ReadonlyMap<string, string>;
}

/** A queue that nothing reads, which holds a copy of each FlowFile that left by its outlet. */
export interface Tap {
  readonly id: string;
  readonly groupId: string;
  readonly outlet: Outlet;
  /** The outlet has no other connection, so the tap holds the FlowFiles themselves. */
  readonly isEnd: boolean;
  /** Its group takes or gives FlowFiles in batches, and waits until all its queues are empty, this one too. */
  readonly blocksGroup: boolean;
}

export const UNBOUNDED_QUEUE = {
  backPressureObjectThreshold: 0,
  backPressureDataSizeThreshold: '0 B',
  prioritizers: ['org.apache.nifi.prioritizer.FirstInFirstOutPrioritizer'],
} as const;

/** An idle source looks again this soon, unless the flow sets its own yield. */
const IDLE_YIELD = '2 millis';

/**
 * Adds a tap to every outlet, so that one status call shows losses and counts, and any FlowFile can be read later.
 * Gives an empty connection to each component that needs input and has none, so that the test can send to it.
 */
export function instrument(flow: ResolvedFlow, catalog: Catalog, ids: IdForecast): Instrumented {
  const groups = byId(flow.graph.groups);
  const sources = new Set(sourcesOf(flow.graph, catalog));
  const components = flow.graph.components.map((component): ComponentNode => {
    if (isProcessor(component)) {
      const yieldDuration =
        component.yieldDuration ?? (sources.has(component) ? IDLE_YIELD : catalog.processor(component)?.defaultYield);
      const penaltyDuration = component.penaltyDuration ?? catalog.processor(component)?.defaultPenalty;
      return { ...component, autoTerminated: [], yieldDuration, penaltyDuration };
    }
    // The flow has no parent to connect to its own ports, and a funnel does all else that they do.
    const isOuter = isLocalPort(component) && groups.get(component.groupId)!.parentId === undefined;
    return isOuter ? { kind: 'funnel', id: component.id, name: component.name, groupId: component.groupId } : component;
  });
  const nodes = byId(components);
  const funnels = new Map<string, ComponentNode>();
  const funnel = (name: string, groupId: string): ComponentNode => {
    const id = `${name}-${groupId}`;
    return funnels.set(id, { kind: 'funnel', id, name, groupId }).get(id)!;
  };
  const groupAround = (node: ComponentNode, outerKind: string): string =>
    node.kind === outerKind && isLocalPort(node) ? groups.get(node.groupId)!.parentId! : node.groupId;

  const connectionIds = new Map<string, string>();
  const connections = flow.graph.connections.map((connection): ConnectionNode => {
    const id = ids.connectionId(connection.id, nodes.get(connection.destinationId)!, 'late');
    connectionIds.set(id, connection.id);
    return { ...connection, id };
  });

  const outgoing = groupBy(flow.graph.connections, ({ sourceId }) => sourceId);
  const isConnected = ({ componentId, relationship }: Outlet): boolean =>
    outgoing
      .get(componentId)
      ?.some(({ relationships }) => relationship === '' || relationships.includes(relationship)) ?? false;
  const taps = outletsOf(flow)
    .filter(({ componentId }) => nodes.get(componentId)!.kind !== 'remote-output-port' || outgoing.has(componentId))
    .map((outlet, index): Tap => {
      const groupId = groupAround(nodes.get(outlet.componentId)!, 'output-port');
      const end = funnel('taps', groupId);
      const id = ids.connectionId(`tap-${index}`, end, 'early');
      const relationships = outlet.relationship === '' ? [] : [outlet.relationship];
      const ends = { sourceId: outlet.componentId, destinationId: end.id };
      connections.push({ id, groupId, ...ends, relationships, ...UNBOUNDED_QUEUE });
      return { id, groupId, outlet, isEnd: !isConnected(outlet), blocksGroup: isBatched(groups.get(groupId), groups) };
    });

  const fed = fedComponents(flow.graph.connections);
  const needsInput = (node: ComponentNode): boolean =>
    isProcessor(node)
      ? catalog.processor(node)?.input === 'required'
      : isLocalPort(node) || node.kind === 'output-port';
  for (const node of components.filter((each) => needsInput(each) && !fed.has(each.id))) {
    const groupId = groupAround(node, 'input-port');
    connections.push({
      id: `inlet-${node.id}`,
      groupId,
      sourceId: funnel('inlets', groupId).id,
      destinationId: node.id,
      relationships: [],
    });
  }
  return {
    graph: { ...flow.graph, components: [...components, ...funnels.values()], connections },
    taps,
    connectionIds,
  };
}

export function isLocalPort(component: ComponentNode): boolean {
  return (component.kind === 'input-port' || component.kind === 'output-port') && !component.public;
}

function isBatched(group: GroupNode | undefined, groups: ReadonlyMap<string, GroupNode>): boolean {
  if (!group) return false;
  const { flowFileConcurrency = 'UNBOUNDED', flowFileOutboundPolicy } = group.settings ?? {};
  return (
    flowFileConcurrency !== 'UNBOUNDED' ||
    flowFileOutboundPolicy === 'BATCH_OUTPUT' ||
    isBatched(groups.get(group.parentId ?? ''), groups)
  );
}
