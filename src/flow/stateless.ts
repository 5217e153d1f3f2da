import { advice } from '../common/advice';
import { TestkitError } from '../common/errors';
import { defined } from '../common/options';
import { quoted } from '../common/suggest';
import { pathsIn, selectorOf } from './edit/find';
import type { ComponentNode, FlowGraph, GroupNode } from './graph';

/** What a flow's graph says of the groups that run on NiFi's stateless engine. */

const STATELESS_SETTINGS = new Set(['executionEngine', 'maxConcurrentTasks', 'statelessFlowTimeout']);

/** By the id of each group on the stateless engine: the outermost such group around it, which NiFi runs as a whole. */
export function statelessGroupsOf({ groups }: Pick<FlowGraph, 'groups'>): Map<string, GroupNode> {
  const found = new Map<string, GroupNode>();
  for (const group of groups) {
    const outermost = found.get(group.parentId ?? '') ?? (group.settings?.['executionEngine'] === 'STATELESS' && group);
    if (outermost) found.set(group.id, outermost);
  }
  return found;
}

export function isPortOf(node: ComponentNode, group: GroupNode | undefined, kind?: 'input-port'): boolean {
  return node.groupId === group?.id && (node.kind === 'input-port' || node.kind === (kind ?? 'output-port'));
}

/** What a test calls a group: its name, or its path if another group has that name. */
export function groupLabel(graph: FlowGraph, group: GroupNode): string {
  const isShared = graph.groups.some(({ id, name }) => name === group.name && id !== group.id);
  return isShared ? `/${pathsIn(graph)(group)}` : group.name;
}

/** Throws for a component that is inside a stateless group. `only` narrows the ports that the call can use. */
export function checkReach(graph: FlowGraph, node: ComponentNode, only?: 'input-port'): void {
  const group = statelessGroupsOf(graph).get(node.groupId);
  if (!group || isPortOf(node, group, only)) return;
  const ports = graph.components.filter((each) => isPortOf(each, group, only)).map(({ name }) => name);
  const label = groupLabel(graph, group);
  const kind = only ? 'input ports' : 'ports';
  throw new TestkitError(
    'UNSUPPORTED',
    `"${node.name}" is inside the stateless group "${label}", and a test cannot look inside one. ` +
      (ports.length > 0 ? `Use the group's ${kind}: ${quoted(ports)}.` : `The group has no ${kind}.`) +
      ` To look inside, ${advice('runOnStandardEngine', label)}, which runs it with no transactions.`,
  );
}

/** Why another engine refuses a stateless group. */
export function onlyOnNifi(name: string): string {
  return `only real NiFi has the stateless engine. Either ${advice('useNifi')}, or ${advice('runOnStandardEngine', name)}`;
}

/** The flow with these stateless groups on the standard engine. A group stands for the stateless groups in it too. */
export function onStandardEngine(graph: FlowGraph, names: readonly string[]): FlowGraph {
  const stateless = statelessGroupsOf(graph);
  const select = selectorOf(graph, graph.groups, 'process group');
  const changed = new Set<string>();
  for (const named of names.flatMap(select)) {
    const outermost = stateless.get(named.id) ?? named;
    if (outermost !== named) {
      const problem = `"${named.name}" is part of the stateless group "${groupLabel(graph, outermost)}", so name that one`;
      throw new TestkitError('BAD_ARGUMENT', `A group can run on the standard engine only as a whole: ${problem}.`);
    }
    changed.add(named.id);
  }
  for (const { id, parentId } of graph.groups) if (changed.has(parentId ?? '')) changed.add(id);
  const standard = (group: GroupNode): GroupNode => {
    const settings = Object.entries(group.settings ?? {}).filter(([key]) => !STATELESS_SETTINGS.has(key));
    return defined({ ...group, settings: settings.length > 0 ? Object.fromEntries(settings) : undefined });
  };
  return names.length === 0
    ? graph
    : { ...graph, groups: graph.groups.map((each) => (changed.has(each.id) ? standard(each) : each)) };
}

/** NiFi heeds the mark of a failure port only on a stateless group's own ports, so the others lose it. */
export function withoutIdleFailurePorts(graph: FlowGraph): FlowGraph {
  const stateless = statelessGroupsOf(graph);
  const isIdle = (node: ComponentNode): boolean => 'failure' in node && !isPortOf(node, stateless.get(node.groupId));
  if (!graph.components.some(isIdle)) return graph;
  return {
    ...graph,
    components: graph.components.map((node) => (isIdle(node) ? defined({ ...node, failure: undefined }) : node)),
  };
}
