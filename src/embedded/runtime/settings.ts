import type { ProcessorType } from '../../catalog/types';
import { byId } from '../../common/collections';
import { messageOf } from '../../common/errors';
import { quoted } from '../../common/suggest';
import { isProcessor, simpleName, type FlowGraph, type ProcessorNode } from '../../flow/graph';
import { withParameterValues } from '../../flow/parameters';
import type { FlowProblem } from '../../flow/problems';
import { onlyOnNifi } from '../../flow/stateless';
import { parseDurationMs } from '../../flow/units';
import { NIFI_DEFAULTS } from '../../formats/flow-definition';
import { unsupported } from '../api/refusal';
import { parseCron, type CronSchedule } from '../../flow/cron';
import { PRIORITIZERS } from './prioritizers';
import type { SlotSettings } from './component-slot';

/** The one value of each of these group settings that the engine implements. */
const GROUP_SETTINGS: Readonly<Record<string, RegExp>> = {
  flowFileConcurrency: /^UNBOUNDED$/,
  flowFileOutboundPolicy: /^STREAM_WHEN_AVAILABLE$/,
  executionEngine: /^(INHERITED|STANDARD)$/,
};

/** Settings of groups, connections and processors that are wrong, or that only NiFi has. */
export function settingProblems(graph: FlowGraph): FlowProblem[] {
  const problems: FlowProblem[] = [];
  for (const { name: component, settings = {} } of graph.groups) {
    for (const [subject, value] of Object.entries(settings)) {
      const input = String(value);
      if (GROUP_SETTINGS[subject]?.test(input) === false) {
        const explanation =
          subject === 'executionEngine' ? onlyOnNifi(component) : unsupported('this setting of a process group');
        problems.push({ component, subject, input, explanation });
      }
    }
  }
  const components = byId(graph.components);
  for (const { sourceId, destinationId, prioritizers = [] } of graph.connections) {
    for (const input of prioritizers.filter((name) => !PRIORITIZERS.has(simpleName(name)))) {
      const component = `${components.get(sourceId)?.name} -> ${components.get(destinationId)?.name}`;
      const explanation = `must be one of ${quoted(PRIORITIZERS.keys())}`;
      problems.push({ component, subject: 'prioritizers', input, explanation });
    }
  }
  for (const processor of graph.components.filter(isProcessor)) {
    const { name: component, schedule, disabled } = processor;
    if (disabled || schedule?.strategy !== 'cron') continue;
    try {
      scheduleOf(processor, graph);
    } catch (error) {
      problems.push({ component, subject: 'schedule', input: schedule.expression, explanation: messageOf(error) });
    }
  }
  return problems;
}

/** A period in milliseconds, or a cron schedule. */
export function scheduleOf(node: ProcessorNode, graph: FlowGraph, timezone = 'UTC'): number | CronSchedule {
  const { schedule } = node;
  if (schedule?.strategy === 'cron')
    return parseCron(withParameterValues(schedule.expression, graph, node.groupId), timezone);
  return schedule?.strategy === 'timer'
    ? (parseDurationMs(withParameterValues(schedule.period, graph, node.groupId)) ?? 0)
    : 0;
}

export function slotSettingsOf(
  node: ProcessorNode,
  graph: FlowGraph,
  type: ProcessorType | undefined,
  relationships: readonly string[],
): SlotSettings {
  const ms = (text: string): number => parseDurationMs(withParameterValues(text, graph, node.groupId)) ?? 0;
  return {
    relationships,
    penaltyMs: ms(node.penaltyDuration ?? type?.defaultPenalty ?? NIFI_DEFAULTS.penaltyDuration),
    yieldMs: ms(node.yieldDuration ?? type?.defaultYield ?? NIFI_DEFAULTS.yieldDuration),
    retry: node.retry && { ...node.retry, maxBackoffMs: ms(node.retry.maxBackoffPeriod) },
  };
}
