import { lstatSync, readdirSync, watch, type FSWatcher } from 'node:fs';
import { join } from 'node:path';

/**
 * Counts changes under a folder. A change is only a cue to look again, so nothing is said of what changed, and a missed
 * one costs only time. A watching library would list the folder anew for each file that arrives.
 */
export class FolderWatcher {
  readonly #folder: string;
  readonly #watchers = new Map<string, FSWatcher>();
  #version = 0;
  #waiters: ((version: number) => void)[] = [];
  #isClosed = false;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The first call starts the watch, and is itself a change, since files may have come before it. */
  changed(version: number): Promise<number> {
    if (!this.#isClosed && !this.#watchers.has(this.#folder) && this.#follow(this.#folder)) this.wake();
    return this.#version > version
      ? Promise.resolve(this.#version)
      : new Promise((resolve) => this.#waiters.push(resolve));
  }

  wake(): void {
    this.#version++;
    for (const resolve of this.#waiters.splice(0)) resolve(this.#version);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const watcher of this.#watchers.values()) watcher.close();
  }

  /** Watches a path that has come or gone, if it is a folder now, and the folders below it. */
  #follow(path: string): boolean {
    this.#watchers.get(path)?.close();
    this.#watchers.delete(path);
    try {
      if (this.#isClosed || !lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return false;
      // A cluster that nobody disposed of must not keep its process from ending.
      const watcher = watch(path, { persistent: false }, (event, name) => {
        if (event === 'rename' && name) this.#follow(join(path, name));
        this.wake();
      });
      this.#watchers.set(
        path,
        watcher.on('error', () => this.wake()),
      );
      for (const entry of readdirSync(path, { withFileTypes: true }))
        if (entry.isDirectory()) this.#follow(join(path, entry.name));
      return true;
    } catch {
      // The folder has gone again, or the system has no watches left.
      return false;
    }
  }
}
