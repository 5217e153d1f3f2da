import { groupBy } from '../../common/collections';
import { simpleName, isProcessor, type FlowGraph } from '../../flow/graph';
import type { QueueStatus, Snapshot } from '../../flow/runtime';
import { parseDurationMs } from '../../flow/units';
import type { Layout } from './layout';
import type { Reading } from './reading';
import { overfullQueues } from './split-queues';
import { framingOf } from './translate/listeners';
import type { Tap } from './taps';

type Queue = Layout['queues'][number];

/** Sources that receive on a thread of their own, into a buffer that neither the status nor the log shows. */
const BUFFERING_SOURCES = /^(Listen(?!HTTP$)|GetTCP$|ConsumeMQTT$)/;

/** Turns readings into snapshots, whose counts go on where the agent's start anew, at each swap or restart. */
export class Counters {
  readonly #userIds: ReadonlySet<string>;
  /** ListenHTTP keeps the bodies of its answers for good. */
  readonly #listeners: ReadonlySet<string>;
  /** By valve. */
  readonly #counts = new Map<string, number>();
  readonly #earlier = new Map<string, number>();
  /** By connection. */
  readonly #expired = new Map<string, number>();
  #missing = new Map<string, number>();
  /** By source. */
  readonly #runs = new Map<string, number>();
  #earlierRuns = new Map<string, number>();

  constructor(graph: FlowGraph) {
    this.#userIds = new Set([...graph.components, ...graph.connections, ...graph.services].map(({ id }) => id));
    const listeners = graph.components.filter(isProcessor).filter(({ type }) => simpleName(type) === 'ListenHTTP');
    this.#listeners = new Set(listeners.map(({ id }) => id));
  }

  /** The id in the user's graph of what one of the translated flow's ids stands for. */
  ownerOf(id: string): string | undefined {
    const cut = id.lastIndexOf('/');
    return this.#userIds.has(id) ? id : cut < 0 ? undefined : this.ownerOf(id.slice(0, cut));
  }

  /** Call it before the agent's counts start anew. `gone` gives how many of a tap's FlowFiles it will not count again. */
  carryOver(taps: readonly Tap[], gone: (tap: Tap, count: number) => number): void {
    for (const tap of taps) this.#earlier.set(tap.valveId, gone(tap, this.#counts.get(tap.valveId) ?? 0));
    this.#earlierRuns = new Map(this.#runs);
  }

  /** No valve may be busy in `reading`. `isPenalizing` tells of a processor whether a penalty that it gave still runs. */
  snapshot(reading: Reading, layout: Layout, isPenalizing: (processorId: string) => boolean): Snapshot {
    for (const tap of layout.taps) this.#count(reading, tap);
    for (const { id } of layout.sources) this.#runs.set(id, (this.#earlierRuns.get(id) ?? 0) + reading.finished(id));
    const inputs = groupBy(layout.queues, ({ destinationId }) => destinationId);
    this.#findExpired(reading, layout, inputs);
    const kept = groupBy(
      reading.holders.filter((id) => !this.#listeners.has(id)),
      (id) => id,
    );
    return {
      queues: joined([
        ...[...inputs].flatMap(([id, queues]) =>
          this.#queuesOf(reading, queues, kept.get(id)?.length ?? 0, isPenalizing),
        ),
        ...this.#openRequests(reading),
      ]),
      outlets: layout.taps
        .map(({ outlet, valveId }) => ({ ...outlet, count: this.#counts.get(valveId) ?? 0 }))
        .filter(({ count }) => count > 0),
      sources: layout.sources.map((node) => ({
        componentId: node.id,
        runs: this.#runs.get(node.id)!,
        active: reading.busy(node.id) > 0,
        buffers: BUFFERING_SOURCES.test(simpleName(node.type)),
        framing: framingOf(node),
      })),
      overfull: overfullQueues(layout.taps, reading).map((id) => this.ownerOf(id)!),
      expired: [...this.#expired].map(([id, count]) => ({ connectionId: this.ownerOf(id)!, count })),
    };
  }

  /** The log does not tell which ListenHTTP has accepted a request, but one that is reading a body is busy. */
  #openRequests(reading: Reading): QueueStatus[] {
    const ids = [...this.#listeners];
    const count = reading.openRequests(ids);
    const connectionId = ids.find((id) => reading.busy(id) > 0) ?? ids[0];
    return count > 0 && connectionId ? [{ connectionId, count, bytes: 0, state: 'held' }] : [];
  }

  /** A busy relay's FlowFile may be counted twice or not at all. The FlowFile shows as held, so the count can wait. */
  #count(reading: Reading, tap: Tap): void {
    if (tap.relay && reading.busy(tap.relay.id) > 0) return;
    const count =
      (this.#earlier.get(tap.valveId) ?? 0) +
      tapped(reading, tap) +
      (tap.relay?.servesPenalty ? reading.queued(tap.relay.queueId) : 0);
    this.#counts.set(tap.valveId, Math.max(count, this.#counts.get(tap.valveId) ?? 0));
  }

  /** The agent does not tell from which queue a processor took what it holds, so that goes to the first. */
  #queuesOf(
    reading: Reading,
    queues: readonly Queue[],
    kept: number,
    isPenalizing: (id: string) => boolean,
  ): QueueStatus[] {
    const { destinationId } = queues[0]!;
    const held = kept + reading.busy(destinationId);
    return queues.flatMap(({ id, sourceId }, index): QueueStatus | [] => {
      const count = reading.queued(id) + (index === 0 ? held : 0);
      const isPenalized = held === 0 && (isPenalizing(sourceId) || isPenalizing(destinationId));
      const state = reading.queued(id) === 0 ? 'held' : isPenalized ? 'penalized' : 'waiting';
      const connectionId = this.ownerOf(id.startsWith('~') ? destinationId : id)!;
      return count > 0 ? { connectionId, count, bytes: reading.queuedBytes(id), state } : [];
    });
  }

  /**
   * The agent drops an expired FlowFile without a trace, but it has then entered a queue, and is neither there nor taken.
   * A source may commit between the reading of two queues, so a gap counts once two readings in a row show it.
   */
  #findExpired(reading: Reading, { taps }: Layout, inputs: ReadonlyMap<string, readonly Queue[]>): void {
    const missing = new Map<string, number>();
    for (const [destinationId, queues] of inputs) {
      const expiring = queues.find(({ flowFileExpiration = '' }) => parseDurationMs(flowFileExpiration));
      if (!expiring || reading.busy(destinationId) > 0) continue;
      const entered = ({ id, sourceId, relationships }: Queue): number =>
        id.startsWith('~')
          ? reading.taken(sourceId)
          : sum(
              taps
                .filter((tap) => tap.sourceId === sourceId && relationships.includes(tap.relationship))
                .map((tap) => tapped(reading, tap)),
            );
      const gap = sum(queues.map((queue) => entered(queue) - reading.queued(queue.id))) - reading.taken(destinationId);
      missing.set(expiring.id, gap);
      if (gap > (this.#expired.get(expiring.id) ?? 0) && gap === this.#missing.get(expiring.id))
        this.#expired.set(expiring.id, gap);
    }
    this.#missing = missing;
  }
}

/** One of the user's connections may be several of the agent's. */
function joined(queues: readonly QueueStatus[]): QueueStatus[] {
  return [...groupBy(queues, ({ connectionId, state }) => `${connectionId} ${state}`).values()].map((parts) => ({
    ...parts[0]!,
    count: sum(parts.map(({ count }) => count)),
    bytes: sum(parts.map(({ bytes }) => bytes)),
  }));
}

function tapped(reading: Reading, { queueId, valveId }: Tap): number {
  return reading.queued(queueId) + reading.taken(valveId);
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
