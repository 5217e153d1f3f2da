import { codeOf, TestkitError } from '../../common/errors';
import { adviceFirst } from '../../common/advice';

/** A failure that NiFi has too: Java throws for the same input. A refusal is `UNSUPPORTED` instead. */
export class JavaException extends TestkitError {
  constructor(message: string, options: { cause?: unknown } = {}) {
    super('BAD_ARGUMENT', message, options);
  }
}

/** The error for something whose result in NiFi cannot be reproduced exactly. */
export function refusal(what: string): TestkitError {
  return new TestkitError(
    'UNSUPPORTED',
    `The embedded engine cannot match NiFi exactly on ${what}. ${adviceFirst('useNifi')}.`,
  );
}

export function isRefusal(error: unknown): boolean {
  return codeOf(error) === 'UNSUPPORTED';
}

/** What `work` returns, or `fallback` where Java would throw. A refusal is never swallowed. */
export function catching<T>(work: () => T, fallback: (error: JavaException) => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof JavaException) return fallback(error);
    throw error;
  }
}

/** `text` in quotes, cut to a length that suits a message. */
export function excerpt(text: string): string {
  return text.length > 200 ? `"${text.slice(0, 200)}…"` : `"${text}"`;
}
