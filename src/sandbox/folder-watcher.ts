import { FSWatcher, type Throttler, type ThrottleType } from 'chokidar';

/**
 * chokidar 4.0.3 throttles with the global timers, which a test may have faked, and leaves them running after `close`.
 * Only its reading of a folder needs a throttle here, and it clears that one itself.
 */
class TimerlessWatcher extends FSWatcher {
  readonly #reading = new Map<string, { count: number }>();
  #readyCalls = 0;

  // chokidar's own goes through `process.nextTick`, which Jest fakes.
  override _emitReady = (): void => {
    if (++this.#readyCalls >= this._readyCount) this.emit('ready');
  };

  override _throttle(type: ThrottleType, path: string): Throttler | false {
    const running = type === 'readdir' ? this.#reading.get(path) : undefined;
    if (running) {
      running.count++;
      return false;
    }
    const throttle = { count: 0, clear: (): number => (this.#reading.delete(path) ? throttle.count : 0) };
    if (type === 'readdir') this.#reading.set(path, throttle);
    return throttle as unknown as Throttler;
  }
}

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
    await this.#watcher?.close();
  }

  #start(): FSWatcher {
    const wake = (): void => this.wake();
    // A folder's watch reports its files as raw events. A watch on each file would cost more than the flow.
    const ignored = (_: string, stats?: { isDirectory(): boolean }): boolean => stats?.isDirectory() === false;
    return new TimerlessWatcher({ ignored, atomic: false, ignoreInitial: true, followSymlinks: false })
      .add(this.#folder)
      .on('raw', wake)
      .on('addDir', wake)
      .on('ready', wake)
      .on('error', wake);
  }
}
