import { TestkitError } from './errors';
import { clearTimeout, setTimeout, type Timer } from './real-time';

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
