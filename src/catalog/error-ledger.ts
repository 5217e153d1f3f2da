import type { ErrorStatus } from '../flow/runtime';

/**
 * The runs of a component in which something happened, by numbers that are unique in its engine. There are several where
 * the engine cannot tell which of those under way it was, and none where it happened between runs.
 */
export type Runs = readonly number[];

/** Ties each logged error to the FlowFile that it names, or else to the FlowFiles of the run that logged it. */
export class ErrorLedger {
  /** Errors that a FlowFile may still account for. */
  readonly #open = new Set<ErrorStatus>();
  /** The open errors by what would settle them: a FlowFile's leaving, a failure in a run, or a retry in a run. */
  readonly #awaiting = new Map<string, ErrorStatus[]>();
  readonly #settled = new Map<string, ErrorStatus>();
  /** A run may commit a failure first, and log its error afterwards. */
  readonly #failedRuns = new Set<number>();
  #status: ErrorStatus[] | undefined;

  /** NiFi writes a FlowFile into a message with its uuid. */
  erred(message: string, componentId: string | undefined, runs: Runs): void {
    const flowFileUuid = componentId && /\buuid=([\da-f-]{36})/.exec(message)?.[1];
    const error = {
      componentId,
      flowFile: flowFileUuid ? 'pending' : 'none',
      flowFileUuid,
      count: 1,
      message,
    } as const;
    this.#status = undefined;
    if (!flowFileUuid && runs.some((run) => this.#failedRuns.has(run)))
      return addErrors(this.#settled, { ...error, flowFile: 'failed' });
    this.#open.add(error);
    const keys = flowFileUuid ? [`${componentId} ${flowFileUuid}`] : failureKeys(componentId, runs);
    for (const key of [...keys, ...runs.map(retryKey)])
      if (!this.#awaiting.get(key)?.push(error)) this.#awaiting.set(key, [error]);
  }

  /** A FlowFile has taken a failure relationship. */
  failed(componentId: string, uuid: string, runs: Runs): void {
    for (const run of runs) this.#failedRuns.add(run);
    for (const key of [`${componentId} ${uuid}`, ...failureKeys(componentId, runs)]) this.#settle(key, 'failed');
  }

  /** The engine has taken a FlowFile back from a failure relationship, with all that the run made of it. */
  retried(componentId: string, uuid: string, runs: Runs): void {
    this.failed(componentId, uuid, runs);
    for (const run of runs) this.#settle(retryKey(run), 'failed');
  }

  /** A FlowFile has left a component in any other way. */
  passed(componentId: string, uuid: string): void {
    if (this.#open.size > 0) this.#settle(`${componentId} ${uuid}`, 'passed');
  }

  status(): ErrorStatus[] {
    if (this.#status) return this.#status;
    const errors = new Map(this.#settled);
    for (const each of this.#open) addErrors(errors, each);
    return (this.#status = [...errors.values()]);
  }

  #settle(key: string, flowFile: 'failed' | 'passed'): void {
    for (const error of this.#awaiting.get(key) ?? []) {
      if (!this.#open.delete(error)) continue;
      addErrors(this.#settled, { ...error, flowFile });
      this.#status = undefined;
    }
    this.#awaiting.delete(key);
  }
}

function failureKeys(componentId: string | undefined, runs: Runs): string[] {
  return runs.length === 0 ? [`${componentId} between runs`] : runs.map((run) => `failure ${run}`);
}

function retryKey(run: number): string {
  return `retry ${run}`;
}

function addErrors(groups: Map<string, ErrorStatus>, errors: ErrorStatus): void {
  const key = `${errors.componentId} ${errors.flowFile}`;
  const group = groups.get(key);
  groups.set(key, group ? { ...group, count: group.count + errors.count } : errors);
}
