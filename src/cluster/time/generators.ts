import { isListener } from '../../catalog/sources';
import { nextCronMs, takesNewInput } from '../../catalog/waiting';
import type { ProcessorNode } from '../../flow/graph';
import { BRIEF_REST_MS } from '../../flow/time';
import { LAST_MOMENT_MS } from '../../flow/moments';
import type { ClusterTime } from '../state/cluster-time';
import type { Observation } from '../state/observation';
import type { Stop } from './stops';

/** A source that may produce in any run, so that skipped time would make it produce more than the test asked for. */
export function isGenerator({ deployed, componentId }: Stop, observations: readonly Observation[]): boolean {
  const node = deployed.index.components.get(componentId) as ProcessorNode;
  const { sources = [] } = observations.find((each) => each.deployed === deployed)?.snapshot ?? {};
  return sources.some((each) => each.componentId === componentId) && !takesNewInput(node) && !isListener(node);
}

/** A generator's next run after a skip to `toMs`. A timer does not see skipped time, and a cron leaves out the runs in it. */
export function postponedRun(stop: Stop, toMs: number, { nowMs, timeZone }: ClusterTime): Stop {
  const { graph, components } = stop.deployed.index;
  const clearMs = toMs + BRIEF_REST_MS;
  const cronMs = nextCronMs(components.get(stop.componentId) as ProcessorNode, graph, clearMs, timeZone);
  if (cronMs === undefined) return { ...stop, atMs: stop.atMs + Math.max(0, toMs - nowMs) };
  return { ...stop, atMs: stop.atMs > clearMs ? stop.atMs : Math.min(cronMs, LAST_MOMENT_MS) };
}
