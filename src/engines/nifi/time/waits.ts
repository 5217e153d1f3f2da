import { propertyValue } from '../../../catalog/property-history';
import { simpleName, type FlowGraph, type ProcessorNode } from '../../../flow/graph';
import { BRIEF_REST_MS, type DueReason } from '../../../flow/time';
import { parseDurationMs } from '../../../flow/units';

/**
 * Where NiFi's processors keep the moments that they wait for, as paths for the agent's command `Read`. A processor
 * that has no such path, as after a change in NiFi, is treated as one that we know nothing of.
 */
export interface Wait {
  readonly reason: DueReason;
  /** The moments at which waits began. */
  readonly since: string;
  readonly isNanoTime?: boolean;
  /** Milliseconds, or a path and the milliseconds in its unit. */
  readonly length: number | readonly [path: string, unitMs: number];
}

const OWN = 'getProcessor()';
const BINS = `${OWN}/binManager`;
const ACTIVITY = `${OWN}/localFlowActivityInfo`;
const GET_FILE_LISTED = `${OWN}/queueLastUpdated`;

export const QUEUES = 'getIncomingConnections()/*/getFlowFileQueue()';
export const FLOW_FILES = 'queue/getActiveFlowFiles()/*';

/** Tried on every processor that holds FlowFiles, since any may extend NiFi's classes for bins. */
const BIN_WAITS: readonly Wait[] = [
  {
    reason: 'bin age',
    since: `${BINS}/groupBinMap/*/*/creationMomentEpochNs`,
    isNanoTime: true,
    length: [`${BINS}/maxBinAgeSeconds`, 1000],
  },
  {
    reason: 'bin age',
    since: `${BINS}/groupBinMap/*/*/creationNanos`,
    isNanoTime: true,
    length: [`${BINS}/maxBinAgeNanos`, 1e-6],
  },
];

export function waitsOf(node: ProcessorNode, graph: FlowGraph, hasInput: boolean): readonly Wait[] {
  const duration = (name: string): number | undefined => parseDurationMs(propertyValue(node, graph, name));
  switch (simpleName(node.type)) {
    case 'GetFile': {
      const length = duration('Polling Interval') ?? 0;
      return length > BRIEF_REST_MS ? [{ reason: 'polling interval', since: GET_FILE_LISTED, length }] : [];
    }
    case 'MonitorActivity':
      return [`${ACTIVITY}/getLastActivity()`, `${OWN}/lastInactiveMessage`].map((since) => ({
        reason: 'inactivity',
        since,
        length: [`${ACTIVITY}/thresholdMillis`, 1],
      }));
    case 'ControlRate':
      return (hasInput ? [`${OWN}/countThrottleMap/*`, `${OWN}/dataThrottleMap/*`] : []).flatMap((throttle): Wait[] => [
        {
          reason: 'rate limit',
          since: `${throttle}/timedBuffer/bins/*/ref/timestamp`,
          length: [`${OWN}/timePeriodSeconds`, 1000],
        },
        { reason: 'rate limit', since: `${throttle}/penalizationExpired`, length: 0 },
      ]);
    case 'Wait': {
      const since = `${QUEUES}/${FLOW_FILES}/attributes/wait.start.timestamp`;
      const length = duration('Expiration Duration') ?? 600_000;
      const penalties: Wait = { reason: 'signal', since: `${OWN}/signalIdPenalties/*`, length: 0 };
      return hasInput ? [{ reason: 'signal', since, length }, penalties] : [];
    }
    default:
      return hasInput ? BIN_WAITS : [];
  }
}

/** The times that would keep a source from looking for input in a run that the test asks for. */
export function pollingTimesOf({ type }: ProcessorNode): string[] {
  return simpleName(type) === 'GetFile' ? [GET_FILE_LISTED] : [];
}

/** Whether a processor may act on the clock with no FlowFile before it, in a way that `waitsOf` does not know. */
export function mayWatchClock({ type }: ProcessorNode): boolean {
  return !type.startsWith('org.apache.nifi.') || /Script/.test(simpleName(type));
}
