import type { MinifiClient, Status } from './client';
import type { SessionLog } from './session-log';
import type { AgentIds } from './editable-flow';

type Noted = Pick<SessionLog, 'finished' | 'returned' | 'kept' | 'succeeded' | 'requests'>;

/**
 * The agent's status at one moment, by the translated flow's ids. The session log is noted first, then the queues are read,
 * then the runs that have begun. So a processor that is not busy was at rest all the while, and took from no queue and added to none.
 */
export class Reading {
  readonly #status: Status<Noted>;
  readonly #ids: AgentIds;

  private constructor(status: Status<Noted>, ids: AgentIds) {
    this.#status = status;
    this.#ids = ids;
  }

  static async take(agent: MinifiClient, sessionLog: SessionLog, ids: AgentIds, atMark: () => void): Promise<Reading> {
    const note = (): Noted => {
      atMark();
      return {
        finished: new Map(sessionLog.finished),
        returned: new Map(sessionLog.returned),
        succeeded: new Map(sessionLog.succeeded),
        requests: sessionLog.requests,
        kept: new Map(sessionLog.kept),
      };
    };
    return new Reading(await agent.status(note), ids);
  }

  queued(connectionId: string): number {
    return this.#status.queues.get(this.#ids.of(connectionId))!.queuedCount;
  }

  queuedBytes(connectionId: string): number {
    return this.#status.queues.get(this.#ids.of(connectionId))!.queuedBytes;
  }

  finished(processorId: string): number {
    return this.#status.before.finished.get(this.#ids.of(processorId)) ?? 0;
  }

  /** How many of the processor's runs had not ended, or had not begun, when the reading began. */
  busy(processorId: string): number {
    // Should the session log ever count too many runs, that must not hide a run.
    return Math.abs(this.#status.processors.get(this.#ids.of(processorId))!.invocations - this.finished(processorId));
  }

  /** The FlowFiles that it has taken from its queues and not put back. */
  taken(processorId: string): number {
    const id = this.#ids.of(processorId);
    return this.#status.processors.get(id)!.flowfilesReceived - (this.#status.before.returned.get(id) ?? 0);
  }

  /** The requests that wait for a run, or whose body is still coming. `listenerIds` are of all ListenHTTP processors. */
  openRequests(listenerIds: readonly string[]): number {
    const { requests, succeeded } = this.#status.before;
    return listenerIds.reduce((open, id) => open - (succeeded.get(this.#ids.of(id)) ?? 0), requests);
  }

  /** The processor of each FlowFile that is kept from one run to the next. */
  get holders(): string[] {
    return [...this.#status.before.kept.values()].map((id) => this.#ids.keyOf(id)!);
  }

  /** Whether all the processors and connections whose ids pass `test` are at rest and empty. */
  isStill(test: (id: string) => boolean): boolean {
    const chosen = (ids: Iterable<string>): string[] => [...ids].map((id) => this.#ids.keyOf(id)!).filter(test);
    return (
      chosen(this.#status.processors.keys()).every((id) => this.busy(id) === 0) &&
      chosen(this.#status.queues.keys()).every((id) => this.queued(id) === 0)
    );
  }
}
