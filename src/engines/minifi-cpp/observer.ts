import { posix } from 'node:path';
import { TestkitError } from '../../common/errors';
import { poll } from '../../common/poll';
import { STEP_TIMEOUT_MS, type MinifiClient } from './client';
import { SessionLog } from './session-log';
import type { LogRecord } from '../log-records';
import type { LayoutInput } from './layout';
import { idsIn, isOfInterest, levelOf } from './log';
import { Reading } from './reading';
import type { AgentIds } from './editable-flow';
import { Copies } from './taps';

/** All that is known of one deployment from the agent's log and status. */
export class Observer {
  agent: MinifiClient;
  copies: Copies;
  /** Where PutFile has written. */
  readonly writtenFolders = new Set<string>();
  /** Each error, and whether every run that logged it sent a FlowFile to a failure relationship. */
  readonly errors = new Map<LogRecord, boolean>();
  readonly #ids: AgentIds;
  /** The translated flow's id and the relationship of each failure exit. */
  readonly #failureExits: ReadonlySet<string>;
  /** The threads whose open run has failed a FlowFile. */
  readonly #failing = new Set<string | undefined>();
  readonly #copyFolder: string;
  #records: LogRecord[] = [];
  /** By thread: the warnings and errors of a run that has not ended. */
  readonly #ofOpenRuns = new Map<string | undefined, LogRecord[]>();
  readonly #runners = new WeakMap<LogRecord, string>();
  #sessionLog: SessionLog;
  #expectsStart = false;

  constructor(agent: MinifiClient, { ids, copyFolder, flow }: LayoutInput) {
    this.#failureExits = new Set(
      flow.exits.filter(({ isFailure }) => isFailure).map((exit) => `${exit.sourceId} ${exit.relationship}`),
    );
    this.agent = agent;
    this.#ids = ids;
    this.#copyFolder = copyFolder;
    this.copies = new Copies(ids, copyFolder);
    this.#sessionLog = this.#newSessionLog();
  }

  /** The agent's counts begin anew when it starts a flow, and the session log must too, at that very line. */
  expectStart(): void {
    this.#expectsStart = true;
  }

  /** Call it before a restarted agent's log is heard. */
  expectBoot(keptQueues: boolean): void {
    this.expectStart();
    this.#records = [];
    this.errors.clear();
    if (!keptQueues) this.copies = new Copies(this.#ids, this.#copyFolder);
  }

  hear(record: LogRecord): void {
    if (this.#expectsStart && record.message === 'Starting Flow Controller') {
      this.#expectsStart = false;
      this.#sessionLog = this.#newSessionLog();
    }
    // The record of an exception also ends its run.
    if (record.level !== 'debug' && record.level !== 'trace') this.#keep(record);
    this.#sessionLog.hear(record);
  }

  #keep(record: LogRecord): void {
    this.copies.hear(record);
    const last = this.#records.at(-1);
    // An idle source may say the same at every run.
    const isRepeat =
      record.logger !== 'LogAttribute' &&
      record.message === last?.message &&
      (record.level === 'info' || idsIn(record.message).length > 0);
    if (record.level !== 'info' && !isOfInterest(record)) return;
    if (!isRepeat) this.#records.push(record);
    if (record.level === 'info') return;
    // A run that has left an error unaccounted for is not undone by a later one that repeats it.
    if (isRepeat && this.#runners.has(last) && !this.errors.get(last)) return;
    const kept = isRepeat ? last : record;
    this.#runners.delete(kept);
    if (levelOf(kept) === 'error') this.errors.set(kept, false);
    if (!this.#ofOpenRuns.get(record.thread)?.push(kept)) this.#ofOpenRuns.set(record.thread, [kept]);
  }

  /**
   * The translated flow's id of the component that a record is about. Shared code, such as the HTTP client, names no
   * component, but logs on the thread of the processor that called it.
   */
  subjectOf(record: LogRecord): string | undefined {
    return [this.#runners.get(record) ?? '', ...idsIn(record.message)]
      .map((id) => this.#ids.keyOf(id))
      .findLast(Boolean);
  }

  /** The records that a user would want to read, up to the last reading at least. */
  records(): LogRecord[] {
    return this.#records.filter(isOfInterest);
  }

  /** Whether a penalty that the processor gave still runs. */
  isPenalizing(processorId: string): boolean {
    return (this.#sessionLog.penalizedUntil.get(this.#ids.of(processorId)) ?? 0) > performance.now();
  }

  reading(): Promise<Reading> {
    return Reading.take(this.agent, this.#sessionLog, this.#ids, () => this.copies.catchUp());
  }

  /**
   * Reads until a state is reached. Since there may be any number of FlowFiles, the deadline starts anew whenever
   * `progress` grows. `what` completes "MiNiFi C++ did not".
   */
  async until(
    isReached: (reading: Reading) => boolean,
    what: string,
    progress: (reading: Reading) => number = () => 0,
  ): Promise<Reading> {
    let [done, movedAt] = [0, performance.now()];
    const probe = async (): Promise<Reading | false> => {
      const reading = await this.reading();
      if (isReached(reading)) return reading;
      if (progress(reading) > done) [done, movedAt] = [progress(reading), performance.now()];
      if (performance.now() - movedAt < STEP_TIMEOUT_MS) return false;
      throw new TestkitError('TIMEOUT', `MiNiFi C++ did not ${what}, and got no further in ${STEP_TIMEOUT_MS} ms.`);
    };
    return poll(probe, Infinity, () => what);
  }

  #newSessionLog(): SessionLog {
    return new SessionLog({
      transferred: (flowFile, processorId, relationship, thread) => {
        this.copies.transferred(flowFile, processorId);
        if (this.#failureExits.has(`${this.#ids.keyOf(processorId)} ${relationship}`)) this.#failing.add(thread);
      },
      ended: (processorId, thread) => {
        const hasFailed = this.#failing.delete(thread);
        for (const record of this.#ofOpenRuns.get(thread) ?? []) {
          this.#runners.set(record, processorId);
          if (this.errors.has(record)) this.errors.set(record, hasFailed);
        }
        this.#ofOpenRuns.delete(thread);
      },
      writing: (folder) => this.writtenFolders.add(posix.normalize(folder)),
    });
  }
}
