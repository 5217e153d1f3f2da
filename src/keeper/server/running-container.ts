import { createInterface } from 'node:readline';
import { stripVTControlCharacters } from 'node:util';
import { withDeadline } from '../../common/deadline';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import type { Container, ContainerRun } from '../../docker/types';

const KEPT_LINES = 500;
const BOOT_TIMEOUT_MS = 300_000;

/** A started container: what it prints, and how it ends. */
export class RunningContainer {
  readonly container: Container;
  readonly hostname: string;
  readonly #listeners = new Set<(line: string) => void>();
  #lines: string[] = [];
  readonly #exitListeners = new Set<(reason: string) => void>();
  #endReason: string | undefined;
  #isDaemonLost = false;
  readonly #isChatter: (line: string) => boolean;
  /** The lines that `isChatter` does not filter out. */
  #notable: string[] = [];

  constructor(
    container: Container,
    hostname: string,
    run: ContainerRun,
    outputs: readonly NodeJS.ReadableStream[],
    isChatter: (line: string) => boolean = () => false,
  ) {
    this.#isChatter = isChatter;
    this.container = container;
    this.hostname = hostname;
    this.#follow(run, outputs);
  }

  static async start(
    container: Container,
    hostname: string,
    isChatter?: (line: string) => boolean,
  ): Promise<RunningContainer> {
    const run = await container.start();
    return new RunningContainer(container, hostname, run, [run.stdio, run.stderr], isChatter);
  }

  /** Why the container ended, such as `exited with code 1`. */
  get endReason(): string | undefined {
    return this.#endReason;
  }

  get hasEnded(): boolean {
    return this.#endReason !== undefined;
  }

  /** Drops the output of the container's previous run, and the listeners to it. */
  async startAgain(): Promise<void> {
    const run = await this.container.start();
    this.#endReason = undefined;
    this.#listeners.clear();
    this.forgetLines();
    this.#follow(run, [run.stdio, run.stderr]);
  }

  /** Calls `listener` each time the container ends, and at once if it has ended. Returns how to unsubscribe. */
  onEnd(listener: (reason: string) => void): () => void {
    if (this.#endReason !== undefined) listener(this.#endReason);
    this.#exitListeners.add(listener);
    return () => this.#exitListeners.delete(listener);
  }

  ended(): Promise<string> {
    let stop = (): void => {};
    return new Promise<string>((resolve) => (stop = this.onEnd(resolve))).finally(() => stop());
  }

  /** Settles as `ready` does, unless the container ends first or takes too long. */
  untilReady<T>(label: string, ready: Promise<T>): Promise<T> {
    const said = (): string => ['. Its last lines:', ...this.lastLines(20)].join('\n  ');
    const ended = this.ended().then((reason) => {
      if (this.#isDaemonLost) throw new TestkitError('NO_DAEMON', `${label} ${reason}`);
      throw new TestkitError('ENGINE_FAILED', `${label} ${reason} before it was ready${said()}`);
    });
    // A connection breaks a moment before the daemon tells why.
    const explained = ready.catch(async (error: unknown) => {
      if (codeOf(error) === 'DISCONNECTED') await withDeadline(this.ended(), 3000, '').catch(() => {});
      throw error;
    });
    const late = (): string => `${label} was not ready in ${BOOT_TIMEOUT_MS} ms${said()}`;
    return withDeadline(Promise.race([ended, explained]), BOOT_TIMEOUT_MS, late);
  }

  /** Resolves once that many lines of this run have matched. */
  untilPrinted(wanted: string | Pick<RegExp, 'source' | 'flags'>, times: number): Promise<void> {
    const isWanted = (line: string): boolean =>
      typeof wanted === 'string' ? line.includes(wanted) : new RegExp(wanted.source, wanted.flags).test(line);
    let stop = (): void => {};
    let count = 0;
    return new Promise<void>((resolve) => {
      stop = this.onLine((line) => {
        if (isWanted(stripVTControlCharacters(line)) && ++count === times) resolve();
      });
    }).finally(() => stop());
  }

  lastLines(count = KEPT_LINES): string[] {
    return this.#notable.slice(-count);
  }

  /** Keeps the next test from reading this test's output. */
  forgetLines(): void {
    this.#lines = [];
    this.#notable = [];
  }

  onLine(listener: (line: string) => void): () => void {
    this.#lines.forEach((line) => listener(line));
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #follow(run: ContainerRun, outputs: readonly NodeJS.ReadableStream[]): void {
    for (const input of outputs) {
      createInterface({ input, crlfDelay: Infinity })
        .on('line', (line) => this.#add(line))
        // The container's exit reports the cause.
        .on('error', () => {});
    }
    void run.exit
      .then(({ exitCode, outOfMemory }) => `exited with code ${exitCode}${outOfMemory ? ', out of memory' : ''}`)
      .catch((error: unknown) => {
        this.#isDaemonLost = codeOf(error) === 'NO_DAEMON';
        return `was lost: ${messageOf(error).replace(/\.$/, '')}`;
      })
      .then((reason) => {
        this.#endReason = reason;
        for (const listener of this.#exitListeners) listener(reason);
      });
  }

  #add(line: string): void {
    if (this.#lines.push(line) > 2 * KEPT_LINES) this.#lines = this.#lines.slice(-KEPT_LINES);
    if (!this.#isChatter(line) && this.#notable.push(line) > 2 * KEPT_LINES) this.#notable = this.lastLines();
    for (const listener of this.#listeners) listener(line);
  }
}
