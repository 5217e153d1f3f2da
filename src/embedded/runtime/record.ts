import { randomUUID } from 'node:crypto';
import { NO_CONTENT, type Content } from './content';

export type Attributes = Readonly<Record<string, string>>;

/** One version of a FlowFile. A change makes a new record, so queues, outlets and provenance can share them. */
export interface FlowFileRecord {
  readonly id: number;
  readonly attributes: Attributes;
  readonly content: Content;
  readonly entryDate: number;
  readonly lineageStartDate: number;
  /** The id of the oldest ancestor, which orders lineages that began in the same millisecond. */
  readonly lineageId: number;
  readonly penalizedUntil: number;
  /** How often the processor before which it waits has retried it. */
  readonly retries: number;
}

export interface Queued {
  readonly record: FlowFileRecord;
  readonly sequence: number;
  readonly queuedAt: number;
}

// Attributes inherit nothing, so that `constructor` is a name like any other. Objects with no prototype at all are slow.
const NOTHING = Object.freeze(Object.create(null) as object);

export function attributesOf(...sources: readonly Attributes[]): Record<string, string> {
  return Object.assign(Object.create(NOTHING) as object, ...sources) as Record<string, string>;
}

let lastId = 0;

export function newRecord(now: number, attributes: Attributes = {}, content: Content = NO_CONTENT): FlowFileRecord {
  const uuid = randomUUID();
  return {
    id: ++lastId,
    attributes: Object.freeze(attributesOf({ filename: uuid, path: './' }, attributes, { uuid })),
    content,
    entryDate: now,
    lineageStartDate: now,
    lineageId: lastId,
    penalizedUntil: 0,
    retries: 0,
  };
}

export function cloneRecord(record: FlowFileRecord, content = record.content): FlowFileRecord {
  const attributes = Object.freeze(attributesOf(record.attributes, { uuid: randomUUID() }));
  return { ...record, id: ++lastId, attributes, content };
}

/** A child has the attributes on which its parents agree, and the oldest of their lineages. */
export function childRecord(now: number, parents: readonly FlowFileRecord[]): FlowFileRecord {
  const oldest = parents.reduce((a, b) => (b.lineageId < a.lineageId ? b : a));
  const shared = attributesOf();
  for (const [name, value] of Object.entries(oldest.attributes)) {
    const isOwn = name === 'alternate.identifier' || name === 'discard.reason';
    const isReset = parents.length > 1 && (name === 'filename' || name === 'path');
    if (!isOwn && !isReset && parents.every(({ attributes }) => attributes[name] === value)) shared[name] = value;
  }
  return { ...newRecord(now, shared), lineageStartDate: oldest.lineageStartDate, lineageId: oldest.lineageId };
}
