import Heap from 'fastpriorityqueue';
import { simpleName, type ConnectionSettings } from '../../flow/graph';
import type { QueueStatus } from '../../flow/runtime';
import type { Due } from '../../flow/time';
import { parseDataSizeBytes, parseDurationMs } from '../../flow/units';
import type { Clock } from './clock';
import { PRIORITIZERS } from './prioritizers';
import type { FlowFileRecord, Queued } from './record';

export interface QueueEvents {
  /** There is something new to take. */
  filled(): void;
  /** Back pressure has ended. */
  relieved(): void;
  expired(record: FlowFileRecord): void;
}

/** A connection's FlowFiles. One that is taken still counts, until it is released or put back. */
export class Queue {
  readonly id: string;
  arrivals = 0;
  expiredCount = 0;
  readonly #clock: Clock;
  readonly #events: QueueEvents;
  /** By sequence number, in the order of arrival. */
  readonly #all = new Map<number, FlowFileRecord>();
  readonly #ready: Heap<Queued>;
  readonly #penalized = new Heap<Queued>((a, b) => a.record.penalizedUntil < b.record.penalizedUntil);
  readonly #maxCount: number;
  readonly #maxBytes: number;
  readonly #maxAgeMs: number;
  #bytes = 0;

  constructor(id: string, settings: ConnectionSettings, clock: Clock, events: QueueEvents) {
    this.id = id;
    this.#clock = clock;
    this.#events = events;
    // Zero turns each of these limits off.
    this.#maxCount = (settings.backPressureObjectThreshold ?? 10_000) || Infinity;
    this.#maxBytes = parseDataSizeBytes(settings.backPressureDataSizeThreshold ?? '1 GB') || Infinity;
    this.#maxAgeMs = parseDurationMs(settings.flowFileExpiration ?? '') || Infinity;
    const prioritizers = (settings.prioritizers ?? []).map((name) => PRIORITIZERS.get(simpleName(name))!);
    this.#ready = new Heap(
      (a, b) => (prioritizers.reduce((order, compare) => order || compare(a, b), 0) || a.sequence - b.sequence) < 0,
    );
  }

  get isFull(): boolean {
    return this.#all.size >= this.#maxCount || this.#bytes >= this.#maxBytes;
  }

  /** When `take` will give something: in the past if it will now, and never if the queue is empty. */
  get readyAt(): number {
    return this.#ready.size > 0 ? 0 : (this.#penalized.peek()?.record.penalizedUntil ?? Infinity);
  }

  put(record: FlowFileRecord): void {
    this.#bytes += record.content.size;
    this.putBack({ record, sequence: this.arrivals++, queuedAt: this.#clock.now() });
  }

  putBack(queued: Queued): void {
    this.#all.set(queued.sequence, queued.record);
    (queued.record.penalizedUntil > this.#clock.now() ? this.#penalized : this.#ready).add(queued);
    this.#events.filled();
  }

  take(): Queued | undefined {
    this.#endPenalties(this.#clock.now());
    for (let next = this.#ready.poll(); next; next = this.#ready.poll()) {
      if (!this.#isExpired(next)) return next;
      this.#expire(next);
    }
    return undefined;
  }

  release({ record, sequence }: Queued): void {
    const wasFull = this.isFull;
    this.#all.delete(sequence);
    this.#bytes -= record.content.size;
    if (wasFull && !this.isFull) this.#events.relieved();
  }

  /** FlowFiles expire even where nothing takes them. */
  sweep(): void {
    if (this.#maxAgeMs === Infinity) return;
    for (const heap of [this.#ready, this.#penalized]) {
      for (const queued of heap.removeMany((each) => this.#isExpired(each))) this.#expire(queued);
    }
  }

  /** Oldest first, with those that are taken. */
  records(): FlowFileRecord[] {
    return [...this.#all.values()];
  }

  /** The next end of a penalty after `now`, and the next expiration. */
  due(now: number): Omit<Due, 'componentId'>[] {
    this.#endPenalties(now);
    let oldest = Infinity;
    if (this.#maxAgeMs < Infinity) {
      for (const heap of [this.#ready, this.#penalized])
        heap.forEach(({ record }) => (oldest = Math.min(oldest, record.entryDate)));
    }
    const moments = [
      { reason: 'penalty', atMs: this.#penalized.peek()?.record.penalizedUntil ?? Infinity },
      { reason: 'expiration', atMs: oldest + this.#maxAgeMs + 1 },
    ] as const;
    return moments.filter(({ atMs }) => atMs < Infinity);
  }

  status(): QueueStatus | undefined {
    if (this.#all.size === 0) return undefined;
    const state = this.readyAt <= this.#clock.now() ? 'waiting' : this.#penalized.size > 0 ? 'penalized' : 'held';
    return { connectionId: this.id, count: this.#all.size, bytes: this.#bytes, state };
  }

  #endPenalties(now: number): void {
    while ((this.#penalized.peek()?.record.penalizedUntil ?? Infinity) <= now) this.#ready.add(this.#penalized.poll()!);
  }

  #isExpired({ record }: Queued): boolean {
    return this.#clock.now() - record.entryDate > this.#maxAgeMs;
  }

  #expire(queued: Queued): void {
    this.expiredCount++;
    this.#events.expired(queued.record);
    this.release(queued);
  }
}
