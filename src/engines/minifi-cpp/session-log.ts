import type { LogRecord } from '../log-records';
import { UUID } from './log';

/** The loggers that `SessionLog` reads, with the levels that it needs. */
export const SESSION_LOGGERS = {
  'org::apache::nifi::minifi::core::ProcessSession': 'DEBUG',
  'org::apache::nifi::minifi::processors::PutFile': 'TRACE',
} as const;

const ID = String.raw`\((${UUID})\)`;
const COMMITTED = new RegExp(`^ProcessSession committed for .* ${ID}$`);
const THREW = new RegExp(
  String.raw`^Caught Exception during SchedulingAgent::onTrigger of processor .*? \(uuid: (${UUID})\)`,
);
const TRANSFERRED = new RegExp(`^Transferring (${UUID}) from .*? ${ID} to relationship (.*)`);
const REMOVED = new RegExp(`^Removing flow file with UUID: (${UUID})`);
const RETURNED = new RegExp(`^ProcessSession rollback for .* ${ID}, record `);
const PENALIZED = new RegExp(String.raw`^Penalizing \S+ for (\d+)ms at .* ${ID}$`);
/** Whatever the words say, ListenHTTP logs this for each request that it accepts. */
const ACCEPTED = 'ListenHTTP buffer is NOT full';
const WRITING = /^PutFile writing file .* into directory "?(.*?)"? \(/;

/**
 * What the processors' sessions have done, by their log. A FlowFile leaves its queue's count as soon as a processor takes
 * it, and the agent's status counts the runs that have begun but not those that have ended: only the log shows both ends.
 * Sessions name their processor and no id, so each processor's name must end in its id.
 */
export class SessionLog {
  /** By processor: the runs that have ended, in a commit or an exception. */
  readonly finished = new Map<string, number>();
  /** By processor: the FlowFiles that rollbacks have put back in its queues. */
  readonly returned = new Map<string, number>();
  /** By processor: when the last penalty that it gave runs out. */
  readonly penalizedUntil = new Map<string, number>();
  /** By FlowFile: the processor that keeps it from one run to the next, as MergeContent does. */
  readonly kept = new Map<string, string>();
  /** By processor: the FlowFiles that it has sent to `success`. */
  readonly succeeded = new Map<string, number>();
  /** The requests that all ListenHTTP processors together have accepted. */
  requests = 0;
  readonly #listener: SessionListener;

  constructor(listener: SessionListener) {
    this.#listener = listener;
  }

  hear({ message, thread }: LogRecord): void {
    let found: RegExpExecArray | null;
    if ((found = COMMITTED.exec(message) ?? THREW.exec(message))) this.#ended(found[1]!, thread);
    else if ((found = TRANSFERRED.exec(message))) this.#transferred(found[1]!, found[2]!, found[3]!, thread);
    else if ((found = REMOVED.exec(message))) this.kept.delete(found[1]!);
    else if ((found = RETURNED.exec(message))) increment(this.returned, found[1]!);
    else if ((found = PENALIZED.exec(message)))
      this.penalizedUntil.set(found[2]!, performance.now() + Number(found[1]));
    else if ((found = WRITING.exec(message))) this.#listener.writing(found[1]!);
    else if (message.startsWith(ACCEPTED)) this.requests++;
  }

  #ended(processorId: string, thread: string | undefined): void {
    increment(this.finished, processorId);
    this.#listener.ended(processorId, thread);
  }

  #transferred(flowFile: string, processorId: string, relationship: string, thread: string | undefined): void {
    if (relationship === '__self__') this.kept.set(flowFile, processorId);
    else this.kept.delete(flowFile);
    if (relationship === 'success') increment(this.succeeded, processorId);
    this.#listener.transferred(flowFile, processorId, relationship, thread);
  }
}

interface SessionListener {
  transferred(flowFile: string, processorId: string, relationship: string, thread: string | undefined): void;
  /** A run has ended, on the thread that it had to itself. */
  ended(processorId: string, thread: string | undefined): void;
  /** PutFile is about to write there. */
  writing(folder: string): void;
}

function increment(counts: Map<string, number>, key: string): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}
