import { createInterface } from 'node:readline';
import { messageOf } from '../common/errors';
import type { Container, ContainerRun } from '../docker/types';

const KEPT_LINES = 500;

/** A started container: what it prints, and how it ends. */
export class RunningContainer {
  readonly container: Container;
  readonly hostname: string;
  readonly #listeners = new Set<(line: string) => void>();
  #lines: string[] = [];
  readonly #mourners = new Set<(reason: string) => void>();
  #endReason: string | undefined;

  constructor(container: Container, hostname: string, run: ContainerRun, outputs: readonly NodeJS.ReadableStream[]) {
    this.container = container;
    this.hostname = hostname;
    for (const input of outputs) {
      createInterface({ input, crlfDelay: Infinity })
        .on('line', (line) => this.#add(line))
        // The exit tells why.
        .on('error', () => {});
    }
    void run.exit
      .then(({ exitCode, outOfMemory }) => `exited with code ${exitCode}${outOfMemory ? ', out of memory' : ''}`)
      .catch((error: unknown) => `was lost: ${messageOf(error)}`)
      .then((reason) => {
        this.#endReason = reason;
        for (const listener of this.#mourners) listener(reason);
      });
  }

  static async start(container: Container, hostname: string): Promise<RunningContainer> {
    const run = await container.start();
    return new RunningContainer(container, hostname, run, [run.stdio, run.stderr]);
  }

  get hasEnded(): boolean {
    return this.#endReason !== undefined;
  }

  /** Hears the reason, such as `exited with code 1`, also if it has ended already. Returns how to stop. */
  onEnd(listener: (reason: string) => void): () => void {
    if (this.#endReason !== undefined) listener(this.#endReason);
    this.#mourners.add(listener);
    return () => this.#mourners.delete(listener);
  }

  lastLines(count = KEPT_LINES): string[] {
    return this.#lines.slice(-count);
  }

  /** So that the next test does not read them. */
  forgetLines(): void {
    this.#lines = [];
  }

  onLine(listener: (line: string) => void): () => void {
    this.#lines.forEach((line) => listener(line));
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #add(line: string): void {
    if (this.#lines.push(line) > 2 * KEPT_LINES) this.#lines = this.lastLines();
    for (const listener of this.#listeners) listener(line);
  }
}
