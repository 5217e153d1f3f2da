interface Job {
  readonly start: () => Promise<unknown>;
  readonly resolve: (result: never) => void;
  readonly reject: (error: unknown) => void;
}

/** Runs jobs a batch at a time. A job that waits takes a small part of the memory of one that runs. */
export class Batches {
  readonly #size: number;
  readonly #jobs: Job[] = [];
  #isRunning = false;

  constructor(size: number) {
    this.#size = size;
  }

  add<T>(start: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.#jobs.push({ start, resolve, reject });
      if (!this.#isRunning) void this.#run();
    });
  }

  async #run(): Promise<void> {
    const settle = ({ start, resolve, reject }: Job): Promise<void> =>
      start().then((result) => resolve(result as never), reject);
    this.#isRunning = true;
    while (this.#jobs.length > 0) await Promise.all(this.#jobs.splice(0, this.#size).map(settle));
    this.#isRunning = false;
  }
}
