import { watch, type FSWatcher } from 'chokidar';

/** Counts changes under a folder. A change is only a cue to look again, so nothing is said of what changed. */
export class FolderWatcher {
  readonly #folder: string;
  #watcher: FSWatcher | undefined;
  #version = 0;
  #waiters: ((version: number) => void)[] = [];
  #isClosed = false;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** The first call starts the watch. */
  changed(version: number): Promise<number> {
    if (!this.#isClosed) this.#watcher ??= this.#start();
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
    // chokidar 4.0.3 leaves these timers running for a second, which makes Jest warn of a worker that will not exit.
    for (const throttled of this.#watcher?._throttled.values() ?? []) {
      for (const { timeoutObject } of throttled.values()) clearTimeout(timeoutObject as NodeJS.Timeout);
    }
    await this.#watcher?.close();
  }

  #start(): FSWatcher {
    const wake = (): void => this.wake();
    // A folder's watch reports its files as raw events. A watch on each file would cost more than the flow.
    const ignored = (_: string, stats?: { isDirectory(): boolean }): boolean => stats?.isDirectory() === false;
    return watch(this.#folder, { ignored, atomic: false, ignoreInitial: true, followSymlinks: false })
      .on('raw', wake)
      .on('addDir', wake)
      .on('ready', wake)
      .on('error', wake);
  }
}
