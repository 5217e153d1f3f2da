import type { Writable } from 'node:stream';

/** A FlowFile in a session. It always shows the session's latest changes. */
export interface FlowFile {
  /** All its attributes, by name. */
  readonly attributes: Readonly<Record<string, string>>;
  /** The size of the content, in bytes. */
  readonly size: number;
  /** A number that tells it from the engine's other FlowFiles. */
  readonly id: number;
  /** When it was made, in milliseconds since the epoch. */
  readonly entryDate: number;
  /** When its oldest ancestor was made, in milliseconds since the epoch. */
  readonly lineageStartDate: number;
  /** When it last entered a queue, in milliseconds since the epoch. */
  readonly lastQueueDate: number;
  /** Whether it has a penalty to wait out. */
  readonly penalized: boolean;
  /** A name for it in a log. */
  toString(): string;
}

type Chunk = string | Uint8Array;

/** Text is written as UTF-8. Chunks are streamed, so content may be larger than memory. */
export type ContentSource = Chunk | Iterable<Chunk> | AsyncIterable<Chunk>;

/**
 * A unit of work. Nothing that it does shows outside until it commits, and by then each of its FlowFiles
 * must have been transferred or removed.
 */
export interface ProcessSession<R extends string = string> {
  /** The next FlowFile from the incoming connections, if there is one. */
  get(): FlowFile | undefined;
  /** Up to this many FlowFiles from the incoming connections. */
  getBatch(maximum: number): FlowFile[];
  /** An empty FlowFile, with the attributes that its parents have in common. Give very many as one array. */
  create(...parents: readonly (FlowFile | readonly FlowFile[])[]): FlowFile;
  /** A copy of the FlowFile, or of a range of its content. No bytes are copied. */
  clone(
    flowFile: FlowFile,
    range?: {
      /** The position of the first byte, from zero. */
      readonly offset: number;
      /** The number of bytes. */
      readonly size: number;
    },
  ): FlowFile;

  /** The content as it is now, in chunks that must not be changed. It may feed a `write` of the same FlowFile. */
  read(flowFile: FlowFile): AsyncIterable<Buffer>;
  /** The whole content. */
  readBytes(flowFile: FlowFile): Promise<Buffer>;
  /** The content, decoded as UTF-8. */
  readText(flowFile: FlowFile): Promise<string>;
  /** Writes the content to a path in the flow's file system, or to a stream, which it ends. */
  exportTo(flowFile: FlowFile, destination: string | Writable): Promise<void>;
  /** Replaces the content. If the source throws, the old content stays. */
  write(flowFile: FlowFile, content: ContentSource): Promise<void>;
  /** Replaces the content with a file's, given by its path in the flow's file system. */
  importFrom(flowFile: FlowFile, path: string): Promise<void>;

  /** Sets an attribute. `uuid` can be neither set nor removed. */
  putAttribute(flowFile: FlowFile, name: string, value: string): void;
  /** Sets several attributes, and skips undefined values. */
  putAttributes(flowFile: FlowFile, attributes: Readonly<Record<string, string | undefined>>): void;
  /** Removes the attributes that have these names. */
  removeAttributes(flowFile: FlowFile, names: readonly string[]): void;

  /** Sends FlowFiles to a relationship when the session commits. */
  transfer(flowFiles: FlowFile | readonly FlowFile[], relationship: R): void;
  /** Transfers the FlowFile, with its changes, back to the queue that it came from. */
  requeue(flowFile: FlowFile): void;
  /** Whoever gets the FlowFile next has to wait out this processor's penalty duration. */
  penalize(flowFile: FlowFile): void;
  /** Drops FlowFiles from the flow. */
  remove(flowFiles: FlowFile | readonly FlowFile[]): void;
  /** Hands FlowFiles to another session of the same processor, which may outlive this one. */
  migrate(flowFiles: readonly FlowFile[], to: ProcessSession<R>): void;

  /** Makes the session's changes final. The session can be used again after a commit or a rollback. */
  commit(): void;
  /** Undoes the session's changes, and puts the FlowFiles that it took back in their queues. */
  rollback(options?: {
    /** Also penalizes those FlowFiles. */
    readonly penalize?: boolean;
  }): void;
  /** Runs after the next commit, and never after a rollback. */
  onCommit(action: () => void): void;
  /** Reports provenance events. */
  readonly provenance: ProvenanceReporter<R>;
}

/** Forks, joins, clones, drops, and changes that a processor does not report are recorded for it, as NiFi does. */
export interface ProvenanceReporter<R extends string = string> {
  /** Reports that the processor made the FlowFile from no outside data. */
  create(flowFile: FlowFile, details?: string): void;
  /** Reports that the FlowFile came from the system at `transitUri`. */
  receive(flowFile: FlowFile, transitUri: string, details?: string): void;
  /** Reports that the FlowFile's content was replaced with data from `transitUri`. */
  fetch(flowFile: FlowFile, transitUri: string, details?: string): void;
  /** Reports that the FlowFile was sent to the system at `transitUri`. */
  send(flowFile: FlowFile, transitUri: string, details?: string): void;
  /** Reports that the children were made from one parent. */
  fork(parent: FlowFile, children: readonly FlowFile[], details?: string): void;
  /** Reports that the child was made from several parents. */
  join(parents: readonly FlowFile[], child: FlowFile, details?: string): void;
  /** Reports that the FlowFile's content was changed. */
  modifyContent(flowFile: FlowFile, details?: string): void;
  /** Reports that the FlowFile's attributes were changed. */
  modifyAttributes(flowFile: FlowFile, details?: string): void;
  /** Reports that the FlowFile was routed to a relationship. */
  route(flowFile: FlowFile, relationship: R, details?: string): void;
}
