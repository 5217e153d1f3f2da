import { closeSync, constants, fstatSync, openSync, statSync, type Stats } from 'node:fs';
import { posix } from 'node:path';
import { crc32 } from 'node:zlib';
import type { ComponentContext } from '../../api/definition';
import type { ProcessSession } from '../../api/session';
import { fileUri } from './file-attributes';
import { globPattern } from './glob';
import { bytesAt, TailReader, type MessageRule } from './tail-reader';
import { beforeExtension, filesIn, modifiedAt, permits, type FoundFile } from './walk';

export interface TailRules extends Pick<ComponentContext, 'host'> {
  readonly startPosition: string;
  readonly rollingPattern: string | undefined;
  readonly messages: MessageRule | undefined;
}

/** Follows one path through growth, truncation and rotation. */
export class Tail {
  readonly #path: string;
  readonly #real: string;
  readonly #rules: TailRules;
  readonly #rolledNames: RegExp | undefined;
  #hasStarted = false;
  #fd: number | undefined;
  #position = 0;
  /** The checksum of the bytes read so far, which identifies the file after a rotation. Unset until the file has been opened. */
  #crc: number | undefined;
  /** The size and time of the file when it last gave something. A rolled file that is older has been read. */
  #size = 0;
  #time = 0;
  /** The size at which the open file was last read. */
  #readAtSize = 0;

  constructor(path: string, rules: TailRules) {
    this.#path = path;
    this.#real = rules.host.realPath(path);
    this.#rules = rules;
    const stem = posix.basename(path).replace(/\.[^.]*$/, '');
    const glob = rules.rollingPattern?.replaceAll('${filename}', () => stem);
    this.#rolledNames = glob === undefined ? undefined : globPattern(glob);
  }

  async poll(session: ProcessSession): Promise<void> {
    const { startPosition } = this.#rules;
    const looksBack = this.#hasStarted || startPosition === 'Beginning of Time';
    if (!this.#hasStarted && startPosition === 'Current Time' && !(await this.#skipToEnd())) return;
    this.#hasStarted = true;
    // The path is looked at before the search, so that a rotation in between is not taken for a truncation.
    this.#open();
    const current = statSync(this.#real, { throwIfNoEntry: false });
    const rolled = looksBack ? this.#rolledFiles() : [];
    for (const [index, file] of rolled.entries()) await this.#finishRolled(session, file, index === 0);
    if (this.#isSuperseded(current)) this.#restart();
    const fd = this.#open();
    if (fd === undefined) return;
    this.#crc ??= 0;
    await this.#readOn(session, fd);
  }

  close(): void {
    if (this.#fd !== undefined) closeSync(this.#fd);
    this.#fd = undefined;
  }

  async #readOn(session: ProcessSession, fd: number): Promise<void> {
    const stats = fstatSync(fd);
    if (stats.size === this.#readAtSize) return;
    this.#readAtSize = stats.size;
    const start = this.#position;
    const reader = new TailReader(this.#rules.messages);
    const content = this.#summed(reader.read(bytesAt(fd, start, stats.size), false));
    await this.#emit(session, content, this.#path, () =>
      beforeExtension(posix.basename(this.#path), `.${start}-${start + reader.lineBytes}`),
    );
    if (reader.lineBytes === 0) return;
    this.#position += reader.lineBytes - reader.held.length;
    this.#time = Math.max(this.#time, modifiedAt(stats));
    this.#size = stats.size;
  }

  /** Gives out the rest of the file that was being followed, or the whole of any other. */
  async #finishRolled(session: ProcessSession, { name, stats }: FoundFile, isOldest: boolean): Promise<void> {
    const path = posix.join(posix.dirname(this.#path), name);
    const fd = openSync(this.#rules.host.realPath(path), 'r');
    try {
      const isKnown =
        isOldest && stats.size >= this.#position && this.#crc === (await crcOf(bytesAt(fd, 0, this.#position)));
      if (!isKnown && stats.size === 0) return;
      const content = isKnown
        ? new TailReader(this.#rules.messages).read(bytesAt(fd, this.#position), true)
        : bytesAt(fd, 0);
      await this.#emit(session, content, path, () => name);
      this.#time = modifiedAt(fstatSync(fd)) + 1;
      this.#restart();
    } finally {
      closeSync(fd);
    }
  }

  async #emit(
    session: ProcessSession,
    content: AsyncIterable<Buffer>,
    source: string,
    name: () => string,
  ): Promise<void> {
    const flowFile = session.create();
    await session.write(flowFile, content);
    if (flowFile.size === 0) return session.remove(flowFile);
    session.putAttributes(flowFile, {
      filename: name(),
      'mime.type': 'text/plain',
      'tailfile.original.path': this.#path,
    });
    session.provenance.receive(flowFile, fileUri(source));
    session.transfer(flowFile, 'success');
    session.commit();
  }

  async #skipToEnd(): Promise<boolean> {
    const fd = this.#open();
    if (fd === undefined) return false;
    const stats = fstatSync(fd);
    this.#position = this.#size = stats.size;
    this.#time = modifiedAt(stats) + 1;
    this.#crc = await crcOf(bytesAt(fd, 0, stats.size));
    return true;
  }

  #rolledFiles(): FoundFile[] {
    const names = this.#rolledNames;
    if (!names) return [];
    return [...filesIn(posix.dirname(this.#real), false)]
      .filter(
        ({ name, stats }) => name !== posix.basename(this.#path) && names.test(name) && modifiedAt(stats) >= this.#time,
      )
      .sort(
        (first, second) => modifiedAt(first.stats) - modifiedAt(second.stats) || (first.name < second.name ? -1 : 1),
      );
  }

  async *#summed(chunks: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
    for await (const chunk of chunks) {
      if (chunk.length > 0) this.#crc = crc32(chunk, this.#crc);
      yield chunk;
    }
  }

  #restart(): void {
    this.close();
    this.#position = this.#size = this.#readAtSize = 0;
    this.#crc = undefined;
  }

  #open(): number | undefined {
    if (this.#fd === undefined && permits(this.#real, constants.R_OK)) this.#fd = openSync(this.#real, 'r');
    return this.#fd;
  }

  /** Like NiFi, this tells a rotation by sizes: the file has shrunk, or the open one is used up and another has its place. */
  #isSuperseded(current: Stats | undefined): boolean {
    if (this.#fd === undefined) return false;
    const [open, size] = [fstatSync(this.#fd), current?.size ?? 0];
    return size < this.#size || (open.ino !== current?.ino && open.size === this.#position && open.size !== size);
  }
}

async function crcOf(chunks: AsyncIterable<Buffer>): Promise<number> {
  let crc = 0;
  for await (const chunk of chunks) crc = crc32(chunk, crc);
  return crc;
}
