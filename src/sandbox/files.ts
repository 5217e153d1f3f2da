import { createHash, randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { open, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { INPUT, OUTPUT, RESOURCES, STAGING } from '../common/shared-paths';
import { codeOf } from '../common/errors';
import { byReference } from '../rpc/peer';
import { FolderWatcher } from './folder-watcher';

const FOLDERS = [INPUT, OUTPUT, RESOURCES, STAGING];

/** A file whose content changed this near to its last change of any kind has the time that the system gave it. */
const SYSTEM_TIME_MS = 10_000;
const INLINE_FILE_BYTES = 64 * 1024;
const INLINE_TOTAL_BYTES = 32 * 1024 * 1024;

export interface FileEntry {
  /** Relative to the listed folder. */
  readonly name: string;
  readonly size: number;
  /** Small files come with the listing, which saves a round trip for each. */
  readonly content?: Uint8Array;
}

export interface FileTime {
  /** Relative to the listed folder. */
  readonly name: string;
  readonly size: number;
  readonly modifiedMs: number;
}

export interface Upload {
  write(chunk: Uint8Array): Promise<void>;
  commit(): Promise<void>;
  abort(): Promise<void>;
}

export type SandboxFiles = Omit<SharedFiles, 'clear' | 'close'>;

/**
 * The files that a cluster's deployments share, by the absolute paths that flows use.
 * Small operations are synchronous inside, because a trip through the thread pool costs more than they do.
 */
export class SharedFiles {
  readonly #root: string;
  readonly #uid: number | undefined;
  readonly #watcher: FolderWatcher;

  /** `uid` is the owner that new files get. */
  constructor(root: string, uid?: number) {
    this.#root = root;
    this.#uid = uid;
    for (const folder of FOLDERS) this.#makeFolder(this.#real(folder));
    this.#watcher = new FolderWatcher(this.#real(OUTPUT));
    byReference(this);
  }

  /** The file appears whole. Unless it may `replace` one, an existing file gives `EEXIST`. */
  async write(path: string, content: Uint8Array, replace = true, modifiedMs?: number): Promise<void> {
    const staged = this.#stagingPath();
    fs.writeFileSync(staged, content);
    this.#publish(staged, path, replace, modifiedMs);
  }

  /** Like `write`, for content that comes in pieces. */
  async upload(path: string, replace: boolean, modifiedMs?: number): Promise<Upload> {
    const staged = this.#stagingPath();
    const file = await open(staged, 'wx');
    return byReference({
      write: (chunk) => file.appendFile(chunk),
      commit: () => file.close().then(() => this.#publish(staged, path, replace, modifiedMs)),
      abort: () => file.close().then(() => rm(staged, { force: true })),
    });
  }

  async append(path: string, content: Uint8Array, modifiedMs?: number): Promise<void> {
    const file = await open(this.#real(path), fs.constants.O_WRONLY | fs.constants.O_APPEND);
    await file.appendFile(content).finally(() => file.close());
    setTime(this.#real(path), modifiedMs);
  }

  async rename(from: string, to: string): Promise<void> {
    this.#makeFolder(dirname(this.#real(to)));
    fs.renameSync(this.#real(from), this.#real(to));
  }

  async makeFolder(path: string): Promise<void> {
    this.#makeFolder(this.#real(path));
  }

  async remove(path: string): Promise<void> {
    await rm(this.#real(path), { recursive: true, force: true });
  }

  async read(path: string): Promise<Uint8Array> {
    return fs.readFileSync(this.#real(path));
  }

  async readRange(path: string, position: number, length: number): Promise<Uint8Array> {
    const file = await open(this.#real(path));
    const { buffer, bytesRead } = await file
      .read(Buffer.allocUnsafe(length), 0, length, position)
      .finally(() => file.close());
    return buffer.subarray(0, bytesRead);
  }

  async sha256(path: string): Promise<string> {
    const hash = createHash('sha256');
    await pipeline(fs.createReadStream(this.#real(path), { highWaterMark: 1 << 20 }), hash);
    return hash.digest('hex');
  }

  /** The files at any depth, sorted, relative to the folder. */
  async names(folder: string): Promise<string[]> {
    const walk = (prefix: string): string[] =>
      (unlessGone(() => fs.readdirSync(join(this.#real(folder), prefix), { withFileTypes: true })) ?? []).flatMap(
        (entry) => (entry.isDirectory() ? walk(`${prefix}${entry.name}/`) : prefix + entry.name),
      );
    return walk('').sort();
  }

  /**
   * When the files at any depth were modified. NiFi writes a file with the real time, and no source would read it if that
   * is later than the cluster's `nowMs`, so such a file gets the cluster's time first.
   */
  async times(folder: string, nowMs: number): Promise<FileTime[]> {
    const describe = (name: string): FileTime => {
      const path = join(this.#real(folder), name);
      const { size, mtimeMs, ctimeMs } = fs.lstatSync(path);
      const isAhead = mtimeMs > nowMs + SYSTEM_TIME_MS && Math.abs(ctimeMs - mtimeMs) < SYSTEM_TIME_MS;
      if (isAhead) setTime(path, nowMs);
      return { name, size, modifiedMs: Math.round(isAhead ? nowMs : mtimeMs) };
    };
    return (await this.names(folder)).flatMap((name) => unlessGone(() => describe(name)) ?? []);
  }

  async list(folder: string): Promise<FileEntry[]> {
    let inlined = 0;
    const describe = (name: string): FileEntry => {
      const path = join(this.#real(folder), name);
      const stats = fs.lstatSync(path);
      if (!stats.isFile() || stats.size > INLINE_FILE_BYTES || inlined > INLINE_TOTAL_BYTES)
        return { name, size: stats.size };
      const content = fs.readFileSync(path);
      inlined += content.length;
      return { name, size: content.length, content };
    };
    return (await this.names(folder)).flatMap((name) => unlessGone(() => describe(name)) ?? []);
  }

  /** Resolves with a higher number once the output has changed since the call that gave `version`. */
  outputChanged(version: number): Promise<number> {
    return this.#watcher.changed(version);
  }

  /** Empties the shared folders. The folders stay, and so does the watch on the output. */
  async clear(): Promise<void> {
    const entries = (folder: string): string[] => fs.readdirSync(this.#real(folder)).map((name) => `${folder}/${name}`);
    const leftovers = [...entries('/tmp').filter((path) => !FOLDERS.includes(path)), ...FOLDERS.flatMap(entries)];
    for (const path of leftovers) fs.rmSync(this.#real(path), { recursive: true, force: true });
    for (const folder of FOLDERS) fs.chmodSync(this.#real(folder), 0o777);
    this.#watcher.wake();
  }

  close(): Promise<void> {
    return this.#watcher.close();
  }

  #real(path: string): string {
    return join(this.#root, path);
  }

  #stagingPath(): string {
    return join(this.#real(STAGING), randomUUID());
  }

  #publish(staged: string, path: string, replace: boolean, modifiedMs?: number): void {
    try {
      setTime(staged, modifiedMs);
      this.#own(staged);
      this.#makeFolder(dirname(this.#real(path)));
      (replace ? fs.renameSync : fs.linkSync)(staged, this.#real(path));
    } finally {
      if (fs.existsSync(staged)) fs.unlinkSync(staged);
    }
  }

  /** Open to all, since an image may run as any user. Without Docker, the cluster's private folder keeps others out. */
  #makeFolder(folder: string): void {
    if (fs.existsSync(folder)) return;
    this.#makeFolder(dirname(folder));
    fs.mkdirSync(folder);
    fs.chmodSync(folder, 0o777);
    this.#own(folder);
  }

  #own(path: string): void {
    if (this.#uid !== undefined) fs.chownSync(path, this.#uid, this.#uid);
  }
}

function setTime(path: string, modifiedMs: number | undefined): void {
  // The fraction keeps a rounding error in the seconds from giving the millisecond before.
  if (typeof modifiedMs === 'number') fs.lutimesSync(path, (modifiedMs + 0.4) / 1000, (modifiedMs + 0.4) / 1000);
}

/** A flow may move or delete a file between our listing and our reading it. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
