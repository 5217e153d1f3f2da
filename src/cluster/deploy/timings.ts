import { keepsFiles, pollingMs } from '../../catalog/file-processors';
import { restMsOf } from '../../catalog/waiting';
import { adviceFirst } from '../../common/advice';
import { TestkitError } from '../../common/errors';
import { CAPABILITIES } from '../../engines/capabilities';
import type { EngineName } from '../../engines/engine';
import { isProcessor, simpleName, type FlowGraph, type ProcessorNode } from '../../flow/graph';
import { parseDurationMs } from '../../flow/units';
import { BRIEF_REST_MS, type ClockSetting } from '../../flow/time';
import type { ClusterTime } from '../state/cluster-time';
import type { DeployOptions } from '../state/options';

/** Kafka's client waits in real time, so a clock that jumps cannot end a ConsumeKafka's run. */
const SHORT_KAFKA_POLL = '25 millis';
const SHORT_PENALTY = '50 millis';
const NIFI_PENALTY_MS = 30_000;
const NIFI_YIELD_MS = 1000;
/** How soon a remote port looks again for FlowFiles to pull, or for a site that did not answer. */
const SHORT_REMOTE_YIELD = '20 millis';
const NIFI_REMOTE_YIELD_MS = 10_000;

/**
 * Lets idle sources and remote ports look again soon, unless the flow's author chose their yield. On an engine whose
 * clock cannot jump, it shortens the default penalty too, which would hold every failure branch for 30 s.
 * An export spells its defaults out, so there a default value counts as not chosen. An unset yield is left to the engine.
 */
export function withTimings(
  graph: FlowGraph,
  engine: EngineName,
  { timings }: DeployOptions,
  time: ClusterTime,
): FlowGraph {
  const { hasClock } = CAPABILITIES[engine];
  if (!hasClock && time.wasSet) {
    const message = `The clock of the engine "${engine}" cannot be set. ${adviceFirst('leaveClock')}, or use "nifi" or "embedded".`;
    throw new TestkitError('UNSUPPORTED', message);
  }
  if (timings === 'as-written') return graph;
  const chosen = (value: string | undefined, defaultMs: number): string | undefined =>
    graph.origin && parseDurationMs(value ?? '') === defaultMs ? undefined : value;
  const components = graph.components.map((node) =>
    isProcessor(node)
      ? {
          ...node,
          ...(!hasClock && { penaltyDuration: chosen(node.penaltyDuration, NIFI_PENALTY_MS) ?? SHORT_PENALTY }),
          yieldDuration: chosen(node.yieldDuration, NIFI_YIELD_MS),
          properties: hasClock ? withShortKafkaPoll(node, graph) : withPromptPolling(node, graph),
        }
      : node,
  );
  const remoteGroups = graph.remoteGroups.map((group) => ({
    ...group,
    yieldDuration: chosen(group.yieldDuration, NIFI_REMOTE_YIELD_MS) ?? SHORT_REMOTE_YIELD,
  }));
  return { ...graph, components, remoteGroups };
}

/** A flow in real time needs no clock of ours, unless the cluster's tells another time. */
export function clockFor(engine: EngineName, { timings }: DeployOptions, time: ClusterTime): ClockSetting | undefined {
  return CAPABILITIES[engine].hasClock && !(timings === 'as-written' && time.isReal) ? time.start() : undefined;
}

/** A consumer on a schedule keeps its time, since it has no next run in which to finish what it began. */
function withShortKafkaPoll(node: ProcessorNode, graph: FlowGraph): ProcessorNode['properties'] {
  const isAlwaysOn = (): boolean =>
    node.schedule?.strategy !== 'cron' && restMsOf({ ...node, yieldDuration: undefined }, graph) <= BRIEF_REST_MS;
  if (simpleName(node.type) !== 'ConsumeKafka' || !isAlwaysOn()) return node.properties;
  return { ...node.properties, 'Max Uncommitted Time': SHORT_KAFKA_POLL };
}

/** An export spells out GetFile's default, which is 30 s in later releases. One that keeps its files needs the pause. */
function withPromptPolling(node: ProcessorNode, graph: FlowGraph): ProcessorNode['properties'] {
  const defaultMs = pollingMs({ ...node, properties: {} }, graph);
  const isUnchosen = defaultMs > 0 && pollingMs(node, graph) === defaultMs && !keepsFiles(node, graph);
  return isUnchosen ? { ...node.properties, 'Polling Interval': '0 sec' } : node.properties;
}
