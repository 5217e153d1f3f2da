import type { Catalog } from '../../catalog/catalog';
import { advice } from '../../common/advice';
import { fedComponents } from '../../flow/flow-index';
import { isProcessor, isRemotePort, type ComponentNode, type FlowGraph, type ProcessorNode } from '../../flow/graph';
import { withParameterValues } from '../../flow/parameters';
import type { FlowProblem } from '../../flow/problems';
import { groupLabel, isPortOf, statelessGroupsOf } from '../../flow/stateless';
import { parseDurationMs } from '../../flow/units';

/** How NiFi runs the components of a stateless group. */

/** Site-to-site runs outside a group's transactions, or on copies of its ports that the cluster cannot aim. */
export function statelessProblems(graph: FlowGraph): FlowProblem[] {
  const stateless = statelessGroupsOf(graph);
  return graph.components.flatMap((node) => {
    const group = stateless.get(node.groupId);
    if (group && isProcessor(node) && node.disabled) {
      const explanation = `is disabled, but a stateless group runs it all the same, and then cannot be stopped. Enable it, or ${advice('leaveOut')}`;
      return { component: node.name, explanation };
    }
    if (!group || !(isRemotePort(node) || ('public' in node && node.public))) return [];
    const remedy = advice('runOnStandardEngine', groupLabel(graph, group));
    return {
      component: node.name,
      explanation: `site-to-site cannot be watched inside a stateless group, so ${remedy}`,
    };
  });
}

/** The ids of the stateless groups that have a connection to an input port. NiFi runs those only for what comes there. */
export function fedGroups(graph: FlowGraph): Set<string> {
  const [stateless, fed] = [statelessGroupsOf(graph), fedComponents(graph.connections)];
  const isFedPort = (node: ComponentNode): boolean =>
    isPortOf(node, stateless.get(node.groupId), 'input-port') && fed.has(node.id);
  return new Set(graph.components.filter(isFedPort).map(({ groupId }) => groupId));
}

/** Those of a flow's sources that NiFi runs with no input. */
export function scheduledSources(sources: readonly ProcessorNode[], graph: FlowGraph): ProcessorNode[] {
  const [stateless, fed] = [statelessGroupsOf(graph), fedGroups(graph)];
  return sources.filter(({ groupId }) => !fed.has(stateless.get(groupId)?.id ?? ''));
}

/**
 * A stateless group runs on a timer with the longest period of its sources, and NiFi ignores every other schedule in it.
 * A source on a cron schedule still has its type's default period.
 */
export function withGroupSchedules(graph: FlowGraph, catalog: Catalog): FlowGraph {
  const stateless = statelessGroupsOf(graph);
  if (stateless.size === 0) return graph;
  const fed = fedComponents(graph.connections);
  const periods = new Map<unknown, number>();
  for (const node of graph.components.filter(isProcessor).filter(({ id }) => !fed.has(id))) {
    const { groupId, schedule } = node;
    const period = schedule?.strategy === 'timer' ? schedule.period : (catalog.processor(node)?.defaultPeriod ?? '');
    const group = stateless.get(groupId);
    periods.set(
      group,
      Math.max(periods.get(group) ?? 0, parseDurationMs(withParameterValues(period, graph, groupId)) ?? 0),
    );
  }
  const components = graph.components.map((node): ComponentNode => {
    const group = stateless.get(node.groupId);
    const period = `${(fed.has(node.id) ? undefined : periods.get(group)) ?? 0} millis`;
    return group && isProcessor(node) ? { ...node, schedule: { strategy: 'timer', period } } : node;
  });
  return { ...graph, components };
}
