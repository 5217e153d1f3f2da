import { isProcessor, type FlowGraph } from '../../flow/graph';
import { parseDurationMs } from '../../flow/units';

const SHORT_PENALTY = '50 millis';
const NIFI_PENALTY_MS = 30_000;
const NIFI_YIELD_MS = 1000;
/** How soon a remote port looks again for FlowFiles to pull, or for a site that did not answer. */
const SHORT_REMOTE_YIELD = '20 millis';
const NIFI_REMOTE_YIELD_MS = 10_000;

/**
 * Shortens the waits that the flow's author never chose. NiFi's default penalty would hold every failure branch for
 * 30 s. An export spells its defaults out, so there a default value counts as not chosen. An unset yield is left to the engine.
 */
export function withTestTimings(graph: FlowGraph): FlowGraph {
  const chosen = (value: string | undefined, defaultMs: number): string | undefined =>
    graph.origin && parseDurationMs(value ?? '') === defaultMs ? undefined : value;
  const components = graph.components.map((node) =>
    isProcessor(node)
      ? {
          ...node,
          penaltyDuration: chosen(node.penaltyDuration, NIFI_PENALTY_MS) ?? SHORT_PENALTY,
          yieldDuration: chosen(node.yieldDuration, NIFI_YIELD_MS),
        }
      : node,
  );
  const remoteGroups = graph.remoteGroups.map((group) => ({
    ...group,
    yieldDuration: chosen(group.yieldDuration, NIFI_REMOTE_YIELD_MS) ?? SHORT_REMOTE_YIELD,
  }));
  return { ...graph, components, remoteGroups };
}
