import { posix } from 'node:path';
import type { Outlet } from '../../flow/runtime';
import type { LogRecord } from '../log-records';
import { idsIn } from './log';
import { ON_DEMAND, type AgentIds, type EditableFlow } from './editable-flow';

/**
 * A queue that holds a copy of each FlowFile that left by an outlet. Its valve, when it is run, lets them all through to
 * the one copier, which writes the content to the shared volume and the attributes to the log.
 */
export interface Tap {
  readonly outlet: Outlet;
  /** The processor and relationship by which the FlowFiles that the queue has copies of go on. */
  readonly sourceId: string;
  readonly relationship: string;
  readonly queueId: string;
  readonly valveId: string;
  /** A processor between the outlet and the tap, with the queue before it. */
  readonly relay?: {
    readonly id: string;
    readonly queueId: string;
    readonly servesPenalty: boolean;
    readonly addedAttribute?: string;
    readonly splitQueues: readonly SplitQueue[];
  };
}

/** One of the user's connections, as the queue after a relay, with the limits that it cannot share with the one before. */
export interface SplitQueue {
  readonly id: string;
  readonly count: number;
  readonly bytes: number;
}

export interface Copy {
  readonly path: string;
  readonly attributes: Readonly<Record<string, string>>;
}

const [DESCRIBE, NAME, WRITE, ANNOUNCE] = ['~describe', '~name', '~write', '~announce'];

export function addCopier(editable: EditableFlow, folder: string): void {
  editable.chain(
    editable.add(DESCRIBE, { type: 'AttributesToJSON', properties: {} }),
    editable.add(NAME, { type: 'UpdateAttribute', properties: { filename: '${UUID()}' } }),
    editable.add(WRITE, { type: 'PutFile', properties: { Directory: folder } }),
    editable.add(
      ANNOUNCE,
      { type: 'LogAttribute', properties: { 'Attributes to Log': 'filename,JSONAttributes' } },
      { autoTerminated: ['success'] },
    ),
  );
}

/** LogAttribute is the one processor that takes a whole queue in one run. */
export function addTap(
  editable: EditableFlow,
  valveId: string,
  outlet: Outlet,
  { sourceId, relationship }: Pick<Tap, 'sourceId' | 'relationship'>,
): Tap {
  editable.add(
    valveId,
    { type: 'LogAttribute', properties: { 'FlowFiles To Log': '0', 'Log Level': 'trace' } },
    ON_DEMAND,
  );
  editable.chain(valveId, DESCRIBE);
  return { outlet, sourceId, relationship, valveId, queueId: editable.link(sourceId, relationship, valveId) };
}

/** The copies that the valves have let through, as the log tells of them. */
export class Copies {
  readonly #ids: AgentIds;
  readonly #folder: string;
  /** FlowFiles in the order of their queue, by valve. */
  readonly #released = new Map<string, Set<string>>();
  readonly #written = new Map<string, Copy>();
  #unread: LogRecord[] = [];

  constructor(ids: AgentIds, folder: string) {
    this.#ids = ids;
    this.#folder = folder;
  }

  transferred(flowFile: string, processorId: string): void {
    const key = this.#ids.keyOf(processorId);
    if (key?.startsWith('~tap')) this.#released.set(key, (this.#released.get(key) ?? new Set<string>()).add(flowFile));
  }

  hear(record: LogRecord): void {
    if (record.logger === 'LogAttribute') this.#unread.push(record);
  }

  /** Call it at a mark in the log, when no record is half read. */
  catchUp(): void {
    for (const { message } of this.#unread.splice(0)) {
      if (idsIn(message).at(-1) !== this.#ids.of(ANNOUNCE)) continue;
      const field = (label: string): string => new RegExp(`\n${label}:([^\n]*)`).exec(message)![1]!;
      this.#written.set(field('UUID'), {
        path: posix.join(this.#folder, field('key:filename value')),
        attributes: JSON.parse(field('key:JSONAttributes value')) as Copy['attributes'],
      });
    }
  }

  /** Grows with every FlowFile that a valve lets through, and with every copy that is written. */
  get progress(): number {
    return [...this.#released.values()].reduce((sum, { size }) => sum + size, this.#written.size);
  }

  releasedBy({ valveId }: Tap): number {
    return this.#released.get(valveId)?.size ?? 0;
  }

  /** The tap's copies, or undefined while some are still being written. */
  of({ valveId }: Tap): Copy[] | undefined {
    const copies = [...(this.#released.get(valveId) ?? [])].map((flowFile) => this.#written.get(flowFile));
    return copies.every((copy) => copy !== undefined) ? copies : undefined;
  }
}
