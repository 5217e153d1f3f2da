import {
  appendFileSync,
  closeSync,
  createReadStream,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  readSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { chmod, copyFile, open, rm, writeFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { TestkitError } from '../../common/errors';
import type { ContentSource } from '../api/session';

/** Bytes that never change, so FlowFiles and records of them can share them. */
export type Content =
  | { readonly size: number; readonly bytes: Buffer }
  | { readonly size: number; readonly file: string; readonly offset: number };

export const NO_CONTENT: Content = { size: 0, bytes: Buffer.alloc(0) };

const SMALL_BYTES = 256 * 1024;
const MEMORY_BYTES = 32 * 1024 * 1024;

export function sliceOf(content: Content, offset: number, size: number): Content {
  if (size === 0) return NO_CONTENT;
  return 'bytes' in content
    ? { size, bytes: content.bytes.subarray(offset, offset + size) }
    : { size, file: content.file, offset: content.offset + offset };
}

export async function* chunksOf(content: Content): AsyncIterable<Buffer> {
  if (content.size === 0) return;
  if ('bytes' in content) yield content.bytes;
  else if (content.size <= SMALL_BYTES) yield readRange(content.file, content.offset, content.size);
  else yield* createReadStream(content.file, { start: content.offset, end: content.offset + content.size - 1 });
}

/** The splits of a large file are many small ranges, and a stream for each costs ten times as much. */
function readRange(file: string, offset: number, size: number): Buffer {
  const [bytes, fd] = [Buffer.allocUnsafe(size), openSync(file, 'r')];
  try {
    return bytes.subarray(0, readSync(fd, bytes, 0, size, offset));
  } finally {
    closeSync(fd);
  }
}

/** A copy, which the caller may change. */
export async function bytesOf(content: Content): Promise<Buffer> {
  return 'bytes' in content ? Buffer.from(content.bytes) : buffer(chunksOf(content));
}

// Small files are read and written synchronously: the thread pool would cost several times the work itself.
export async function exportFile(content: Content, path: string): Promise<void> {
  if ('bytes' in content) return writeFileSync(path, content.bytes);
  if (statSync(content.file).size !== content.size) return writeFile(path, chunksOf(content));
  // `copyFile` would give the target the permissions of the source.
  writeFileSync(path, '');
  const { mode } = statSync(path);
  await copyFile(content.file, path);
  await chmod(path, mode);
}

/** Keeps content until the flow is unloaded: small content in memory, up to a budget, and the rest in files. */
export class ContentStore {
  readonly #parent: string;
  #folder: string | undefined;
  #isCleared = false;
  #files = 0;
  #memoryBytes = 0;
  #overflowBytes = 0;

  constructor(workFolder: string) {
    this.#parent = workFolder;
  }

  async write(source: ContentSource): Promise<Content> {
    const chunks = typeof source === 'string' || ArrayBuffer.isView(source) ? [source] : source;
    let pending: Uint8Array[] = [];
    let size = 0;
    let written = 0;
    let spill: { readonly file: string; readonly handle: FileHandle } | undefined;
    try {
      for await (const chunk of chunks) {
        const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
        size += bytes.length;
        if (size - written <= SMALL_BYTES) {
          // The source may fill the same buffer again.
          pending.push(bytes === chunk && chunk !== source ? Buffer.from(bytes) : bytes);
          continue;
        }
        spill ??= await this.#openFile();
        await spill.handle.writev([...pending, bytes]);
        pending = [];
        written = size;
      }
      if (!spill) return this.#keep(Buffer.concat(pending));
      await spill.handle.writeFile(Buffer.concat(pending));
      return { size, file: spill.file, offset: 0 };
    } finally {
      await spill?.handle.close();
    }
  }

  async importFile(path: string): Promise<Content> {
    if (statSync(path).size <= SMALL_BYTES) return this.#keep(readFileSync(path));
    const file = this.newFile();
    await copyFile(path, file);
    return sliceOf({ size: 0, file, offset: 0 }, 0, statSync(file).size);
  }

  /** A path for a new file, which `clear` removes. */
  newFile(): string {
    return this.#path(String(this.#files++));
  }

  async clear(): Promise<void> {
    this.#isCleared = true;
    if (this.#folder !== undefined) await rm(this.#folder, { recursive: true, force: true });
  }

  #keep(bytes: Buffer): Content {
    const size = bytes.length;
    if (this.#memoryBytes + size <= MEMORY_BYTES) {
      this.#memoryBytes += size;
      return { size, bytes };
    }
    const file = this.#path('overflow');
    appendFileSync(file, bytes);
    this.#overflowBytes += size;
    return { size, file, offset: this.#overflowBytes - size };
  }

  async #openFile(): Promise<{ file: string; handle: FileHandle }> {
    const file = this.newFile();
    return { file, handle: await open(file, 'w') };
  }

  #path(name: string): string {
    if (this.#isCleared) throw new TestkitError('DISPOSED', 'The flow has stopped.');
    if (this.#folder === undefined) {
      mkdirSync(this.#parent, { recursive: true });
      this.#folder = mkdtempSync(join(this.#parent, 'content-'));
    }
    return join(this.#folder, name);
  }
}
