import { TestkitError } from './errors';
import { monotonicMs, sleep } from './real-time';

/**
 * Asks until `probe` gives something, for what announces itself by no event.
 * The pause grows with the wait, so a quick answer is seen at once and a slow one costs little.
 */
export async function poll<T>(
  probe: () => Promise<T | undefined | false>,
  timeoutMs: number,
  message: () => string,
): Promise<T> {
  const startedAt = monotonicMs();
  for (;;) {
    const result = await probe();
    if (result !== undefined && result !== false) return result;
    const elapsedMs = monotonicMs() - startedAt;
    if (elapsedMs > timeoutMs) throw new TestkitError('TIMEOUT', message());
    await sleep(Math.min(100, elapsedMs / 10));
  }
}
