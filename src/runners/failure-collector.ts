import { saveEvidence, type ExplainedFailure } from '../cluster/explain/evidence';
import { refreshSnapshots } from '../cluster/explain/record';
import type { ClusterState } from '../cluster/state/cluster-state';
import { explainShortfall } from '../cluster/assert/assert-goal';
import type { ClusterEvent } from '../cluster/assert/events';

/** An error as a test runner keeps it. */
export interface Reported {
  message: string;
  stack?: string;
}

/** Follows the checks of one test, to explain them if the test fails. */
export class FailureCollector {
  /** The last check of each cluster that had one. A failure that a later pass followed was expected. */
  readonly checks = new Map<ClusterState, ExplainedFailure | undefined>();
  /** An error for each matcher that is still at work. */
  readonly #unawaited = new Set<Error>();
  readonly #late: Error[] = [];

  hear(event: ClusterEvent): void {
    if (event.kind === 'checked') this.checks.set(event.state, event.failed);
    if (event.kind === 'failedLate') this.#late.push(event.error);
    if (event.kind !== 'matching') return;
    const settle = (): boolean => this.#unawaited.delete(event.unawaited);
    this.#unawaited.add(event.unawaited);
    event.result.then(settle, settle);
  }

  /** Gives, once, the failures that the test did not throw. Every runner adds these to the test's own errors. */
  takeFailures(hasFailed: boolean): Error[] {
    // A test that threw had no chance to await its matchers.
    const failures = [...(hasFailed ? [] : this.#unawaited), ...this.#late.splice(0)];
    this.#unawaited.clear();
    return failures;
  }

  /** Records a cluster's present state in place of its last check. */
  async noteTimeOut(state: ClusterState): Promise<void> {
    if (state.deployments.length === 0) return;
    await refreshSnapshots(state);
    const observations = state.deployments.flatMap((deployed) =>
      deployed.lastSnapshot ? { deployed, snapshot: deployed.lastSnapshot } : [],
    );
    const shortfall = { cause: 'it ran out of time, and this is how its cluster stood', observations, timeoutMs: 0 };
    this.checks.set(state, await explainShortfall(state, await state.open(), 'The test', shortfall));
  }

  /** Saves the evidence, and gives what the test's own errors do not say yet. */
  explain(errorText: string, folderOf?: (index: number) => string): string {
    return [...this.checks.values()]
      .filter((failed) => failed !== undefined)
      .map((failed, index) => {
        const evidence = saveEvidence(failed, folderOf && (() => folderOf(index)));
        return errorText.includes(failed.message) ? evidence : `${failed.message}\n${evidence}`;
      })
      .join('\n\n');
  }
}

/** For a runner whose hook can fail a test only by throwing, and so with one error. */
export function throwAll([first, ...others]: readonly Error[]): void {
  if (!first) return;
  for (const { message } of others) amend(first, message);
  throw first;
}

/** Runners print the stack, which begins with the message, so the text goes into both. */
export function amend(error: Reported, text: string): void {
  const { message, stack = message } = error;
  const end = stack.includes(message) ? stack.indexOf(message) + message.length : 0;
  error.stack = `${stack.slice(0, end)}\n\n${text}${end === 0 ? '\n' : ''}${stack.slice(end)}`;
  error.message = `${message}\n\n${text}`;
}
