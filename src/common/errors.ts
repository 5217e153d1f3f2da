/**
 * Why the library refused or failed. Codes are stable; messages are for people.
 *
 * - `BAD_ARGUMENT`: a name, a path or an option is wrong.
 * - `INVALID_FLOW`: the flow cannot run. `details` has the problems.
 * - `UNREADABLE_FLOW`: a file holds no flow.
 * - `UNSUPPORTED`: this engine or cluster cannot do it. The message says which one can.
 * - `NO_DAEMON`, `NO_IMAGE`: Docker, or an image, cannot be had.
 * - `CHECK_FAILED`: the flow did not do what the test says. `details` has the explanation as data.
 * - `ENGINE_FAILED`, `TIMEOUT`, `DISCONNECTED`: an engine, or the kit's own process, did not answer as it should.
 * - `UNREACHABLE`: a call from the test to a deployment or a service did not get through.
 * - `DISPOSED`: the cluster has ended.
 *
 * @see node_modules/nifi-testkit/docs/troubleshooting.md
 */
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
