import Heap from 'fastpriorityqueue';
import { simpleName, type ConnectionSettings } from '../../flow/graph';
import type { QueueStatus } from '../../flow/runtime';
import { parseDataSizeBytes, parseDurationMs } from '../../flow/units';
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
  expiredCount = 0;
  readonly #events: QueueEvents;
  readonly #ready: Heap<Queued>;
  readonly #penalized = new Heap<Queued>((a, b) => a.record.penalizedUntil < b.record.penalizedUntil);
  readonly #maxCount: number;
  readonly #maxBytes: number;
  readonly #maxAgeMs: number;
  #count = 0;
  #bytes = 0;
  #sequence = 0;

  constructor(id: string, settings: ConnectionSettings, events: QueueEvents) {
    this.id = id;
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
    return this.#count >= this.#maxCount || this.#bytes >= this.#maxBytes;
  }

  /** When `take` will give something: in the past if it will now, and never if the queue is empty. */
  get readyAt(): number {
    return this.#ready.size > 0 ? 0 : (this.#penalized.peek()?.record.penalizedUntil ?? Infinity);
  }

  put(record: FlowFileRecord): void {
    this.#count++;
    this.#bytes += record.content.size;
    this.putBack({ record, sequence: this.#sequence++, queuedAt: Date.now() });
  }

  putBack(queued: Queued): void {
    (queued.record.penalizedUntil > Date.now() ? this.#penalized : this.#ready).add(queued);
    this.#events.filled();
  }

  take(): Queued | undefined {
    const now = Date.now();
    while ((this.#penalized.peek()?.record.penalizedUntil ?? Infinity) <= now) this.#ready.add(this.#penalized.poll()!);
    for (let next = this.#ready.poll(); next; next = this.#ready.poll()) {
      if (!this.#isExpired(next)) return next;
      this.#expire(next);
    }
    return undefined;
  }

  release({ record }: Queued): void {
    const wasFull = this.isFull;
    this.#count--;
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

  status(): QueueStatus | undefined {
    if (this.#count === 0) return undefined;
    const state = this.readyAt <= Date.now() ? 'waiting' : this.#penalized.size > 0 ? 'penalized' : 'held';
    return { connectionId: this.id, count: this.#count, bytes: this.#bytes, state };
  }

  #isExpired({ record }: Queued): boolean {
    return Date.now() - record.entryDate > this.#maxAgeMs;
  }

  #expire(queued: Queued): void {
    this.expiredCount++;
    this.#events.expired(queued.record);
    this.release(queued);
  }
}
