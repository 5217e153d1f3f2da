import { utimesSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { TestkitError } from '../../common/errors';
import { didYouMean, quoted } from '../../common/suggest';
import type { ContentSource, FlowFile, ProcessSession, ProvenanceReporter } from '../api/session';
import type { Clock } from './clock';
import { commit } from './commit';
import { bytesOf, chunksOf, exportFile, sliceOf, type Content } from './content';
import { Handle, type Fate } from './handle';
import { reporterOf } from './provenance';
import { attributesOf, childRecord, cloneRecord, newRecord, type FlowFileRecord } from './record';
import type { ComponentSlot } from './component-slot';

function misuse(message: string): TestkitError {
  return new TestkitError('BAD_ARGUMENT', message);
}

export class Session implements ProcessSession {
  readonly #slot: ComponentSlot;
  readonly #clock: Clock;
  #handles = new Set<Handle>();
  #afterCommit: (() => void)[] = [];
  #reporter: ProvenanceReporter | undefined;
  #isClosed = false;

  constructor(slot: ComponentSlot) {
    this.#slot = slot;
    this.#clock = slot.resources.clock;
  }

  get provenance(): ProvenanceReporter {
    return (this.#reporter ??= reporterOf((flowFile) => this.#own(flowFile)));
  }

  get(): FlowFile | undefined {
    this.#checkOpen();
    const origin = this.#slot.take();
    return origin && this.#add(new Handle(this.#clock, origin.queued.record, origin));
  }

  getBatch(maximum: number): FlowFile[] {
    const batch: FlowFile[] = [];
    for (let next; batch.length < maximum && (next = this.get());) batch.push(next);
    return batch;
  }

  create(...flowFiles: readonly (FlowFile | readonly FlowFile[])[]): FlowFile {
    this.#checkOpen();
    const parents = flowFiles.flat().map((flowFile) => this.#own(flowFile));
    if (parents.length === 0) return this.#add(new Handle(this.#clock, newRecord(this.#clock.now())));
    const child = this.#addChild(
      parents,
      childRecord(
        this.#clock.now(),
        parents.map(({ record }) => record),
      ),
    );
    if (parents.length === 1) noteFork(parents[0]!, child);
    else child.notes.push({ type: 'JOIN', parents, children: [child] });
    return child;
  }

  clone(flowFile: FlowFile, { offset, size } = { offset: 0, size: flowFile.size }): FlowFile {
    const parent = this.#own(flowFile);
    if (offset < 0 || size < 0 || offset + size > parent.size) {
      throw misuse(`${size} bytes from offset ${offset} are not within the ${parent.size} of ${String(parent)}.`);
    }
    const { record } = parent;
    const child = this.#addChild([parent], cloneRecord(record, sliceOf(record.content, offset, size)));
    if (size < parent.size) noteFork(parent, child);
    else parent.notes.push({ type: 'CLONE', parents: [parent], children: [child], record });
    return child;
  }

  read(flowFile: FlowFile): AsyncIterable<Buffer> {
    return chunksOf(this.#own(flowFile).record.content);
  }

  async readBytes(flowFile: FlowFile): Promise<Buffer> {
    return bytesOf(this.#own(flowFile).record.content);
  }

  async readText(flowFile: FlowFile): Promise<string> {
    return (await this.readBytes(flowFile)).toString();
  }

  async exportTo(flowFile: FlowFile, destination: string | Writable): Promise<void> {
    if (typeof destination !== 'string') return pipeline(this.read(flowFile), destination);
    const path = this.#slot.resources.host.realPath(destination);
    await exportFile(this.#own(flowFile).record.content, path);
    // The file system would give the real time, by which a flow that reads the file would misjudge its age.
    const now = new Date(this.#clock.now());
    utimesSync(path, now, now);
  }

  write(flowFile: FlowFile, content: ContentSource): Promise<void> {
    return this.#replaceContent(flowFile, () => this.#slot.resources.contents.write(content));
  }

  importFrom(flowFile: FlowFile, path: string): Promise<void> {
    const { contents, host } = this.#slot.resources;
    return this.#replaceContent(flowFile, () => contents.importFile(host.realPath(path)));
  }

  putAttribute(flowFile: FlowFile, name: string, value: string): void {
    this.putAttributes(flowFile, { [name]: value });
  }

  putAttributes(flowFile: FlowFile, attributes: Readonly<Record<string, string | undefined>>): void {
    this.#changeAttributes(flowFile, (current) => {
      for (const [name, value] of Object.entries(attributes)) {
        if (name.trim() === '') throw misuse('The name of an attribute cannot be blank.');
        if (value !== undefined) current[name] = String(value);
      }
    });
  }

  removeAttributes(flowFile: FlowFile, names: readonly string[]): void {
    this.#changeAttributes(flowFile, (current) => names.forEach((name) => delete current[name]));
  }

  transfer(flowFiles: FlowFile | readonly FlowFile[], relationship: string): void {
    const { exits, settings } = this.#slot;
    if (!exits.has(relationship)) {
      const hint =
        didYouMean(String(relationship), settings.relationships) || ` It has ${quoted(settings.relationships)}.`;
      throw misuse(`The processor has no relationship "${relationship}".${hint}`);
    }
    this.#decide(flowFiles, { relationship });
  }

  requeue(flowFile: FlowFile): void {
    if (!this.#own(flowFile).origin) throw misuse('A FlowFile that this session made has no queue to go back to.');
    this.#decide(flowFile, 'requeued');
  }

  remove(flowFiles: FlowFile | readonly FlowFile[]): void {
    this.#decide(flowFiles, 'removed');
  }

  penalize(flowFile: FlowFile): void {
    const handle = this.#own(flowFile);
    handle.record = this.#penalized(handle.record);
  }

  migrate(flowFiles: readonly FlowFile[], to: ProcessSession): void {
    if (!(#handles in to) || to.#slot !== this.#slot) {
      throw misuse('FlowFiles can migrate only to another session of the same processor.');
    }
    for (const handle of flowFiles.map((flowFile) => this.#own(flowFile))) {
      this.#handles.delete(handle);
      to.#handles.add(handle);
    }
  }

  commit(): void {
    for (const handle of this.#handles) {
      if (!handle.fate) throw misuse(`${String(handle)} was neither transferred nor removed.`);
    }
    const actions = this.#afterCommit;
    if (this.#handles.size > 0) commit(this.#slot, this.#handles);
    this.#reset();
    for (const action of actions) action();
  }

  rollback({ penalize = false } = {}): void {
    for (const { origin } of this.#handles) {
      origin?.queue.putBack(
        penalize ? { ...origin.queued, record: this.#penalized(origin.queued.record) } : origin.queued,
      );
    }
    this.#reset();
  }

  onCommit(action: () => void): void {
    this.#afterCommit.push(action);
  }

  /** Nothing commits a run's session once the run has ended, so a FlowFile that the session took or made later would vanish. */
  close(): void {
    this.#isClosed = true;
  }

  #checkOpen(): void {
    if (this.#isClosed)
      throw misuse(
        'The session ended with its onTrigger. Is an await missing? For later work, use context.newSession().',
      );
  }

  #reset(): void {
    this.#slot.inFlight -= this.#handles.size;
    this.#handles = new Set();
    this.#afterCommit = [];
  }

  #add(handle: Handle): Handle {
    this.#handles.add(handle);
    this.#slot.moves++;
    this.#slot.inFlight++;
    return handle;
  }

  #addChild(parents: readonly Handle[], record: FlowFileRecord): Handle {
    const child = this.#add(new Handle(this.#clock, record));
    for (const parent of parents) {
      parent.relatives.push(child);
      child.relatives.push(parent);
    }
    return child;
  }

  #own(flowFile: FlowFile): Handle {
    if (this.#handles.has(flowFile as Handle)) return flowFile as Handle;
    throw misuse(
      'The FlowFile is not in this session: it was committed, rolled back or migrated. Is an await missing?',
    );
  }

  /** The handle of a FlowFile that may still be changed. */
  #undecided(flowFile: FlowFile): Handle {
    const handle = this.#own(flowFile);
    if (handle.fate) throw misuse(`${String(handle)} is already transferred or removed. Is an await missing?`);
    return handle;
  }

  #decide(flowFiles: FlowFile | readonly FlowFile[], fate: Fate): void {
    for (const flowFile of [flowFiles].flat()) {
      const handle = this.#undecided(flowFile);
      if (handle.writes > 0) throw misuse(`${String(handle)} is still being written. Is an await missing?`);
      handle.fate = fate;
    }
  }

  async #replaceContent(flowFile: FlowFile, store: () => Promise<Content>): Promise<void> {
    const handle = this.#undecided(flowFile);
    handle.writes++;
    try {
      const content = await store();
      handle.record = { ...handle.record, content };
    } finally {
      handle.writes--;
    }
  }

  #changeAttributes(flowFile: FlowFile, change: (attributes: Record<string, string>) => void): void {
    const handle = this.#undecided(flowFile);
    const attributes = attributesOf(handle.attributes);
    change(attributes);
    attributes.uuid = handle.attributes.uuid!;
    handle.record = { ...handle.record, attributes: Object.freeze(attributes) };
  }

  #penalized(record: FlowFileRecord): FlowFileRecord {
    return { ...record, penalizedUntil: this.#clock.now() + this.#slot.settings.penaltyMs };
  }
}

function noteFork(parent: Handle, child: Handle): void {
  const fork = parent.notes.find(({ type }) => type === 'FORK');
  if (fork) fork.children!.push(child);
  else parent.notes.push({ type: 'FORK', parents: [parent], children: [child] });
}
