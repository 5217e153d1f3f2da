import type { FlowFile } from '../api/session';
import type { Clock } from './clock';
import type { Queue } from './queue';
import type { Attributes, FlowFileRecord, Queued } from './record';

/** A provenance event that waits for its session's commit, and is dropped on a rollback. */
export interface Note {
  readonly type: string;
  readonly parents?: readonly Handle[];
  readonly children?: Handle[];
  readonly relationship?: string;
  readonly transitUri?: string;
  readonly details?: string;
  /** For an event that shows the FlowFile as it was, and not as it is committed. */
  readonly record?: FlowFileRecord;
}

export type Fate = { readonly relationship: string } | 'requeued' | 'removed';

/** A FlowFile while a session has it. */
export class Handle implements FlowFile {
  record: FlowFileRecord;
  /** The queue that the FlowFile came from. Absent if the session created the FlowFile. */
  readonly origin: { readonly queue: Queue; readonly queued: Queued } | undefined;
  /** Parents and children, which are retried together. */
  readonly relatives: Handle[] = [];
  readonly notes: Note[] = [];
  /** Writes that have begun and not ended. */
  writes = 0;
  fate: Fate | undefined;
  readonly #clock: Clock;

  constructor(clock: Clock, record: FlowFileRecord, origin?: Handle['origin']) {
    this.#clock = clock;
    this.record = record;
    this.origin = origin;
  }

  get attributes(): Attributes {
    return this.record.attributes;
  }

  get size(): number {
    return this.record.content.size;
  }

  get id(): number {
    return this.record.id;
  }

  get entryDate(): number {
    return this.record.entryDate;
  }

  get lineageStartDate(): number {
    return this.record.lineageStartDate;
  }

  get lastQueueDate(): number {
    return this.origin?.queued.queuedAt ?? this.entryDate;
  }

  get penalized(): boolean {
    return this.record.penalizedUntil > this.#clock.now();
  }

  /** The FlowFile was created and removed in one session, so provenance never shows it. */
  get wasNeverCommitted(): boolean {
    return this.fate === 'removed' && !this.origin;
  }

  /** As on NiFi, the uuid in a logged error tells which FlowFile has to account for it. */
  toString(): string {
    return `FlowFile[uuid=${this.attributes.uuid},filename=${this.attributes.filename}]`;
  }
}
