import type { CheckFailure } from './cluster/public';
import { TestkitError as UntypedError, type ErrorCode } from './common/errors';
import type { FlowProblem } from './flow/problems';

export type { ErrorCode };

/** The `details` that an error of each code may have. Errors of other codes have none. */
export interface ErrorDetails {
  readonly INVALID_FLOW: readonly FlowProblem[];
  readonly UNSUPPORTED: readonly FlowProblem[];
  readonly UNREADABLE_FLOW: { readonly file: string; readonly place?: string; readonly reason: string };
  readonly CHECK_FAILED: CheckFailure;
  /** What NiFi's REST API answered. */
  readonly ENGINE_FAILED: { readonly status: number; readonly answer: string };
}

/**
 * Every error that the library raises on purpose. A test of its `code` gives its `details` their type.
 *
 * @example if (error instanceof TestkitError && error.code === 'INVALID_FLOW') console.log(error.details?.length);
 */
export type TestkitError<Code extends ErrorCode = ErrorCode> = Code extends unknown
  ? Error & { readonly code: Code; readonly details?: Code extends keyof ErrorDetails ? ErrorDetails[Code] : undefined }
  : never;

export const TestkitError = UntypedError as unknown as {
  readonly prototype: TestkitError;
  new (code: ErrorCode, message: string, options?: { cause?: unknown; details?: unknown }): TestkitError;
};
