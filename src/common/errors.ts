/** Why the library refused or failed. Codes are stable; messages are for people. */
export type ErrorCode =
  | 'BAD_ARGUMENT'
  | 'INVALID_FLOW'
  | 'UNREADABLE_FLOW'
  | 'UNSUPPORTED'
  | 'NO_DAEMON'
  | 'NO_IMAGE'
  | 'ENGINE_FAILED'
  | 'CHECK_FAILED'
  | 'TIMEOUT'
  | 'DISCONNECTED'
  | 'UNREACHABLE'
  | 'DISPOSED';

/** Every error that the library raises on purpose. `details` is plain data, so it crosses processes. */
export class TestkitError extends Error {
  override readonly name: string = 'TestkitError';
  readonly code: ErrorCode;
  readonly details: unknown;

  constructor(code: ErrorCode, message: string, options: { cause?: unknown; details?: unknown } = {}) {
    super(message, 'cause' in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.details = options.details;
  }
}

// Errors from Node's own modules fail `instanceof Error` inside Jest, so these two read fields.

export function messageOf(error: unknown): string {
  return (error as Partial<Error> | undefined)?.message ?? String(error);
}

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
