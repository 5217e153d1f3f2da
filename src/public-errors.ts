import type { CheckFailure } from './cluster/public';
import { TestkitError as UntypedError, type ErrorCode } from './common/errors';
import type { FlowProblem } from './flow/problems';

export type { ErrorCode };

/** The `details` that an error of each code may have. Errors of other codes have none. */
export interface ErrorDetails {
  /** Each reason why the flow cannot run. */
  readonly INVALID_FLOW: readonly FlowProblem[];
  /** Each part of the flow that this engine cannot run. */
  readonly UNSUPPORTED: readonly FlowProblem[];
  /** The file, the place in it, and what is wrong there. */
  readonly UNREADABLE_FLOW: { readonly file: string; readonly place?: string; readonly reason: string };
  /** All that is known of the failed check. */
  readonly CHECK_FAILED: CheckFailure;
  /** What NiFi's REST API answered. */
  readonly ENGINE_FAILED: { readonly status: number; readonly answer: string };
}

/**
 * Every error that the library raises on purpose. A test of its `code` gives its `details` their type.
 *
 * @example
 * await cluster.deployFlow(exported).catch((error: unknown) => {
 *   if (error instanceof TestkitError && error.code === 'INVALID_FLOW') console.log(error.details?.[0].explanation);
 * });
 */
export type TestkitError<Code extends ErrorCode = ErrorCode> = Code extends unknown
  ? Error & { readonly code: Code; readonly details?: Code extends keyof ErrorDetails ? ErrorDetails[Code] : undefined }
  : never;

/** The class of the library's errors, for `instanceof`. */
export const TestkitError = UntypedError as unknown as {
  /** What `instanceof` narrows an error to. */
  readonly prototype: TestkitError;
  new (
    code: ErrorCode,
    message: string,
    options?: {
      /** The error that led to this one. */
      cause?: unknown;
      /** Plain data about the error. */
      details?: unknown;
    },
  ): TestkitError;
};
