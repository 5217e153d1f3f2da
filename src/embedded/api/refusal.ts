import { TestkitError } from '../../common/errors';
import { isRefusal } from '../java/errors';
import { adviceFirst } from '../../common/advice';

/** The explanation for something that NiFi does and the embedded engine does not. */
export function unsupported(what: string): string {
  return `The embedded engine does not support ${what}. ${adviceFirst('useNifi')}.`;
}

/** The error for something unsupported that shows only while a flow runs. The FlowFile then stays in its queue, and the check fails. */
export function refusal(what: string): TestkitError {
  return new TestkitError('UNSUPPORTED', unsupported(what));
}

/** For a `catch` that routes to failure: a refusal is not a failure that NiFi would have had. */
export function rethrowRefusal(error: unknown): void {
  if (isRefusal(error)) throw error;
}
