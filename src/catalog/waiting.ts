import { parseCron } from '../flow/cron';
import {
  isProcessor,
  simpleName,
  type ComponentNode,
  type ConnectionNode,
  type FlowGraph,
  type ProcessorNode,
} from '../flow/graph';
import { withParameterValues } from '../flow/parameters';
import { parseDurationMs } from '../flow/units';

/** Whether a connection takes a FlowFile back to its processor unchanged, again and again, until its time has come. */
export function circlesWhileWaiting({ sourceId, destinationId }: ConnectionNode, source?: ComponentNode): boolean {
  const isWaiter =
    source !== undefined && isProcessor(source) && /^(Wait|RouteOnAttribute)$/.test(simpleName(source.type));
  return isWaiter && sourceId === destinationId;
}

/** Whether a source fetches what is new somewhere. Any other may produce something in every run. */
export function takesNewInput({ type }: { readonly type: string }): boolean {
  return /^(List|Get|Query|Consume|Tail|Capture|GenerateTableFetch)/.test(simpleName(type));
}

/** The longest that a source on a timer rests between runs, as far as the flow says. Engines keep an unset yield short. */
export function restMsOf({ schedule, yieldDuration = '', groupId }: ProcessorNode, graph: FlowGraph): number {
  const duration = (text: string): number | undefined => parseDurationMs(withParameterValues(text, graph, groupId));
  const periodMs = schedule?.strategy === 'timer' ? (duration(schedule.period) ?? Infinity) : 0;
  return Math.max(periodMs, duration(yieldDuration) ?? 0);
}

/** The first time after `afterMs` that a processor's cron names. Undefined if it is on a timer. */
export function nextCronMs(
  { schedule, groupId }: ProcessorNode,
  graph: FlowGraph,
  afterMs: number,
  timeZone = 'UTC',
): number | undefined {
  if (schedule?.strategy !== 'cron') return undefined;
  try {
    return parseCron(withParameterValues(schedule.expression, graph, groupId), timeZone)(afterMs);
  } catch {
    // MiNiFi C++ has forms of its own.
    return Infinity;
  }
}
