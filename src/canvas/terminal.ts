import { closeSync, openSync, readFileSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { ReadStream } from 'node:tty';
import { codeOf } from '../common/errors';
import { monotonicMs, sleep } from '../common/real-time';

const [INPUT, OUTPUT] = process.platform === 'win32' ? ['\\\\.\\CONIN$', '\\\\.\\CONOUT$'] : ['/dev/tty', '/dev/tty'];
/** Input that is there at once was typed before the question. */
const TYPED_AHEAD_MS = 200;
/** Jest and Vitest erase the last lines of the screen, where they drew their progress. */
const ROOM_FOR_PROGRESS = 14;

/** The terminal of the run. A runner's workers have none as their standard streams, but they can open it. */
export class Terminal implements Disposable {
  readonly #input: ReadStream;
  readonly #output: number;

  private constructor() {
    this.#input = new ReadStream(openSync(INPUT, 'r+')).on('error', () => {});
    this.#output = openSync(OUTPUT, 'w');
  }

  /** Gives nothing where the run has no terminal. */
  static open(): Terminal | undefined {
    try {
      return new Terminal();
    } catch {
      return undefined;
    }
  }

  print(text: string): void {
    const hasProgress = (process.env['JEST_WORKER_ID'] ?? process.env['VITEST']) !== undefined;
    writeSync(this.#output, `\n${text}\n${'\n'.repeat(hasProgress ? ROOM_FOR_PROGRESS : 0)}`);
  }

  /** The terminal stays in its own mode, so that Ctrl-C reaches the whole run and leaves nothing to restore. */
  enter(): Promise<void> {
    const askedAt = monotonicMs();
    return new Promise((resolve) => {
      this.#input.on('data', () => monotonicMs() - askedAt > TYPED_AHEAD_MS && resolve()).on('close', resolve);
    });
  }

  [Symbol.dispose](): void {
    this.#input.destroy();
    closeSync(this.#output);
  }
}

/** Workers ask one at a time, since any of them could read the answer. The file at `path` names the one that asks. */
export async function takeTurn(path: string): Promise<Disposable> {
  for (;;) {
    try {
      writeFileSync(path, String(process.pid), { flag: 'wx' });
      return { [Symbol.dispose]: () => rmSync(path, { force: true }) };
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
    }
    try {
      process.kill(Number(readFileSync(path, 'utf8')) || process.pid, 0);
    } catch (error) {
      if (codeOf(error) === 'ESRCH') rmSync(path, { force: true });
    }
    await sleep(200);
  }
}
