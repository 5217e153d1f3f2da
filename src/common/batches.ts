/** Jobs that start together. They share one promise to wait on, since one each would be most of their memory. */
class Batch {
  readonly jobs: (() => Promise<unknown>)[] = [];
  readonly #running: Promise<unknown>[] = [];
  #begin!: () => void;
  readonly #turn = new Promise<void>((resolve) => (this.#begin = resolve));

  add<T>(start: () => Promise<T>): Promise<T> {
    this.jobs.push(start);
    return this.#turn.then(this.#startNext) as Promise<T>;
  }

  async run(): Promise<void> {
    this.#begin();
    await this.#turn;
    await Promise.allSettled(this.#running);
  }

  /** A promise calls its listeners in the order in which they came, which is that of the jobs. */
  readonly #startNext = (): Promise<unknown> => {
    const running = new Promise((resolve) => resolve(this.jobs[this.#running.length]!()));
    this.#running.push(running);
    return running;
  };
}

/** Runs jobs a batch at a time. A job that waits takes a small part of the memory of one that runs. */
export class Batches {
  readonly #size: number;
  readonly #waiting: Batch[] = [];
  #isRunning = false;

  constructor(size: number) {
    this.#size = size;
  }

  add<T>(start: () => Promise<T>): Promise<T> {
    if ((this.#waiting.at(-1)?.jobs.length ?? this.#size) === this.#size) this.#waiting.push(new Batch());
    const result = this.#waiting.at(-1)!.add(start);
    if (!this.#isRunning) void this.#run();
    return result;
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    while (this.#waiting.length > 0) await this.#waiting.shift()!.run();
    this.#isRunning = false;
  }
}
