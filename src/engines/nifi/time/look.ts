/** What the agent's command `Look` gives. Ids are NiFi's. */
export interface Look {
  readonly nowMs: number;
  /** Those that are started. */
  readonly components: readonly ComponentLook[];
  /** Those that hold FlowFiles. */
  readonly queues: readonly QueueLook[];
}

export interface ComponentLook {
  readonly id: string;
  readonly nextRunMs: number;
  readonly yieldEndMs: number;
  readonly threads: number;
  /** NiFi runs it with empty queues too. A source that the test has sent to is a source no longer. */
  readonly needsNoInput: boolean;
  /** Finished runs, and the FlowFiles that they have moved. */
  readonly runs: number;
  readonly moved: number;
  /** In a stateless group with an open transaction: when that times out. All its components show the group's runs. */
  readonly transactionEndMs?: number;
}

export interface QueueLook {
  readonly id: string;
  readonly sourceId: string;
  readonly destinationId: string;
  readonly count: number;
  readonly availability: 'FLOWFILE_AVAILABLE' | 'HEAD_OF_QUEUE_PENALIZED' | 'ACTIVE_QUEUE_EMPTY';
  readonly isFull: boolean;
}

/** Whether a run has surely begun and ended between two looks. */
export function hasRun(before: ComponentLook, after: ComponentLook, times = 1): boolean {
  return after.runs - before.runs >= before.threads + times;
}
