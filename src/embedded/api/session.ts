import type { Writable } from 'node:stream';

/** A FlowFile in a session. It always shows the session's latest changes. */
export interface FlowFile {
  readonly attributes: Readonly<Record<string, string>>;
  /** The size of the content, in bytes. */
  readonly size: number;
  readonly id: number;
  /** These three are milliseconds since the epoch. */
  readonly entryDate: number;
  readonly lineageStartDate: number;
  readonly lastQueueDate: number;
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
  getBatch(maximum: number): FlowFile[];
  /** An empty FlowFile, with the attributes that its parents have in common. Give very many as one array. */
  create(...parents: readonly (FlowFile | readonly FlowFile[])[]): FlowFile;
  /** A copy of the FlowFile, or of a range of its content. No bytes are copied. */
  clone(flowFile: FlowFile, range?: { readonly offset: number; readonly size: number }): FlowFile;

  /** The content as it is now, in chunks that must not be changed. It may feed a `write` of the same FlowFile. */
  read(flowFile: FlowFile): AsyncIterable<Buffer>;
  readBytes(flowFile: FlowFile): Promise<Buffer>;
  /** The content, decoded as UTF-8. */
  readText(flowFile: FlowFile): Promise<string>;
  /** Writes the content to a path in the flow's file system, or to a stream, which it ends. */
  exportTo(flowFile: FlowFile, destination: string | Writable): Promise<void>;
  /** Replaces the content. If the source throws, the old content stays. */
  write(flowFile: FlowFile, content: ContentSource): Promise<void>;
  /** Replaces the content with a file's, given by its path in the flow's file system. */
  importFrom(flowFile: FlowFile, path: string): Promise<void>;

  /** `uuid` can be neither set nor removed. */
  putAttribute(flowFile: FlowFile, name: string, value: string): void;
  /** Skips undefined values. */
  putAttributes(flowFile: FlowFile, attributes: Readonly<Record<string, string | undefined>>): void;
  removeAttributes(flowFile: FlowFile, names: readonly string[]): void;

  transfer(flowFiles: FlowFile | readonly FlowFile[], relationship: R): void;
  /** Transfers the FlowFile, with its changes, back to the queue that it came from. */
  requeue(flowFile: FlowFile): void;
  /** Whoever gets the FlowFile next has to wait out this processor's penalty duration. */
  penalize(flowFile: FlowFile): void;
  remove(flowFiles: FlowFile | readonly FlowFile[]): void;
  /** Hands FlowFiles to another session of the same processor, which may outlive this one. */
  migrate(flowFiles: readonly FlowFile[], to: ProcessSession<R>): void;

  /** The session can be used again after a commit or a rollback. */
  commit(): void;
  rollback(options?: { readonly penalize?: boolean }): void;
  /** Runs after the next commit, and never after a rollback. */
  onCommit(action: () => void): void;
  readonly provenance: ProvenanceReporter<R>;
}

/** Forks, joins, clones, drops, and changes that a processor does not report are recorded for it, as NiFi does. */
export interface ProvenanceReporter<R extends string = string> {
  create(flowFile: FlowFile, details?: string): void;
  receive(flowFile: FlowFile, transitUri: string, details?: string): void;
  fetch(flowFile: FlowFile, transitUri: string, details?: string): void;
  send(flowFile: FlowFile, transitUri: string, details?: string): void;
  fork(parent: FlowFile, children: readonly FlowFile[], details?: string): void;
  join(parents: readonly FlowFile[], child: FlowFile, details?: string): void;
  modifyContent(flowFile: FlowFile, details?: string): void;
  modifyAttributes(flowFile: FlowFile, details?: string): void;
  route(flowFile: FlowFile, relationship: R, details?: string): void;
}
