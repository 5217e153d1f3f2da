import { TestkitError } from './errors';
import { clearTimeout, monotonicMs, setTimeout, type Timer } from './real-time';

/** The longest that a timer can wait. Given more, it fires at once. */
export const MAX_MS = 2 ** 31 - 1;

/** Settles as `work` does, or rejects with `TIMEOUT` and the given message. Its timer keeps the process alive. */
export async function withDeadline<T>(
  work: Promise<T>,
  timeoutMs: number,
  message: string | (() => string),
): Promise<T> {
  let timer: Timer | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(
      () => reject(new TestkitError('TIMEOUT', typeof message === 'string' ? message : message())),
      Math.min(timeoutMs, MAX_MS),
    );
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}

interface Wait {
  readonly endsAt: number;
  readonly subject: string;
  readonly reject: (error: Error) => void;
}

/** As `withDeadline`, for waits of one length that may run by the hundred thousand, and so share one timer. */
export class Deadlines {
  readonly #timeoutMs: number;
  /** The oldest first. */
  readonly #waits = new Set<Wait>();
  #timer: Timer | undefined;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  within<T>(work: Promise<T>, subject: string): Promise<T> {
    return new Promise((resolve, reject) => {
      const wait = { endsAt: monotonicMs() + this.#timeoutMs, subject, reject };
      if (this.#waits.add(wait).size === 1) this.#expire();
      const end = (): void => {
        if (this.#waits.delete(wait) && this.#waits.size === 0) clearTimeout(this.#timer);
      };
      work.then(resolve, reject);
      work.then(end, end);
    });
  }

  #expire(): void {
    for (const wait of this.#waits) {
      const leftMs = wait.endsAt - monotonicMs();
      if (leftMs > 0) {
        this.#timer = setTimeout(() => this.#expire(), leftMs);
        return;
      }
      this.#waits.delete(wait);
      wait.reject(new TestkitError('TIMEOUT', `${wait.subject} did not finish.`));
    }
  }
}
