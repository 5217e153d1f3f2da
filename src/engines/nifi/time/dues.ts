import type { FlowGraph, ProcessorNode } from '../../../flow/graph';
import { BRIEF_REST_MS, type Due } from '../../../flow/time';
import type { AgentChannel } from '../agent/channel';
import type { ComponentLook, QueueLook } from './look';
import { FLOW_FILES, mayWatchClock, QUEUES, waitsOf } from './waits';

/** NiFi's value for a bin with no age is larger. */
const NEVER_MS = 2 ** 30 * 1000;

/** A component of the user's flow, in a flow that has settled. */
export interface Standing {
  readonly id: string;
  readonly nifiId: string;
  readonly processor: ProcessorNode | undefined;
  /** Absent unless it is started. */
  readonly look: ComponentLook | undefined;
  readonly queues: readonly (QueueLook & { readonly expirationMs: number })[];
  /** Its next run would call the processor. */
  readonly hasWork: boolean;
  /** It has had a run that moved nothing, and nothing has come since. */
  readonly hasPolled: boolean;
  readonly periodMs: number;
  readonly yieldMs: number;
}

export interface Moments {
  /** When the flow was last seen at work. */
  readonly settlingSinceMs: number;
  /** When NiFi last dropped what had expired. */
  readonly sweptAtMs: number;
}

type Reader = (path: string) => Promise<number[] | undefined>;

/** What is due for one component. */
export async function duesOf(
  standing: Standing,
  graph: FlowGraph,
  reads: Reads,
  { settlingSinceMs, sweptAtMs }: Moments,
): Promise<Due[]> {
  const { id: componentId, queues, look, processor, hasWork, hasPolled, periodMs, yieldMs } = standing;
  const read: Reader = (path) => reads.numbers(standing.nifiId, path);
  const earliest = (reason: Due['reason'], moments: readonly number[], afterMs: number, notBeforeMs = 0): Due[] => {
    const atMs = moments.reduce((least, each) => (each > afterMs ? Math.min(least, each) : least), Infinity);
    return atMs === Infinity ? [] : [{ componentId, reason, atMs: Math.max(Math.ceil(atMs), notBeforeMs) }];
  };
  // NiFi compares with "later than", so each wait lasts a millisecond longer.
  const after = (starts: readonly number[] = [], lengthMs = 0): number[] => starts.map((each) => each + lengthMs + 1);

  const penalties = async (): Promise<Due[]> =>
    earliest('penalty', after(await read(`${QUEUES}/${FLOW_FILES}/getPenaltyExpirationMillis()`)), settlingSinceMs);
  const expirations = queues
    .filter(({ expirationMs }) => expirationMs > 0)
    .map(async ({ id, expirationMs }) => {
      const entries = await reads.numbers(id, `getFlowFileQueue()/${FLOW_FILES}/getEntryDate()`);
      return earliest('expiration', after(entries, expirationMs), sweptAtMs);
    });

  const runs = async (): Promise<Due[]> => {
    if (!look || !processor) return [];
    const { nextRunMs, yieldEndMs } = look;
    const isYielded = yieldEndMs > settlingSinceMs && nextRunMs - yieldEndMs < BRIEF_REST_MS / 10;
    const next: Due = { componentId, atMs: nextRunMs, reason: isYielded ? 'yield' : 'schedule' };
    if (processor.schedule?.strategy === 'cron') return [next];
    if (!hasWork) return [];
    const restMs = Math.max(periodMs, isYielded ? yieldMs : 0);
    if (!hasPolled || restMs > BRIEF_REST_MS) return [next];

    const waits = await Promise.all(
      waitsOf(processor, graph, queues.length > 0).map(async ({ reason, since, isNanoTime, length }) => {
        const [starts = [], lengths] = await Promise.all([
          read(since),
          typeof length === 'number' ? [length] : read(length[0]).then((all) => all?.map((each) => each * length[1])),
        ]);
        const lengthMs = lengths?.[0];
        if (lengthMs === undefined || starts.length === 0) return undefined;
        const moments = isNanoTime ? starts.map((nanos) => reads.nanoOriginMs + nanos / 1e6 + 1) : starts;
        // A moment that has just passed may have come after the processor's last run.
        const lastRunMs = Math.min(settlingSinceMs, nextRunMs - restMs);
        return lengthMs > NEVER_MS ? [] : earliest(reason, after(moments, lengthMs), lastRunMs, nextRunMs);
      }),
    );
    const isExplained = waits.some((each) => each !== undefined);
    const isReady = queues.some(({ availability }) => availability !== 'HEAD_OF_QUEUE_PENALIZED');
    if (isExplained) return waits.flatMap((each) => each ?? []);
    return isReady || mayWatchClock(processor) ? [{ ...next, reason: 'unknown' }] : [];
  };
  return (await Promise.all([queues.length > 0 ? penalties() : [], ...expirations, runs()])).flat();
}

/** Gathers the reads of one turn into one request. */
export class Reads {
  nanoOriginMs = 0;
  readonly #agent: AgentChannel;
  #batch: { readonly words: string[]; readonly values: Promise<(unknown[] | null)[]> } | undefined;

  constructor(agent: AgentChannel) {
    this.#agent = agent;
  }

  /** Undefined if the component or connection has no such path. */
  async numbers(nifiId: string, path: string): Promise<number[] | undefined> {
    const { words, values } = (this.#batch ??= { words: [], values: Promise.resolve().then(() => this.#send()) });
    const index = words.push(nifiId, path) / 2 - 1;
    return (await values)[index]?.map(Number);
  }

  async #send(): Promise<(unknown[] | null)[]> {
    const { words } = this.#batch!;
    this.#batch = undefined;
    const answer = await this.#agent.ask<{ values: (unknown[] | null)[]; nanoOriginMs: number }>('Read', ...words);
    this.nanoOriginMs = answer.nanoOriginMs;
    return answer.values;
  }
}
