import { posix } from 'node:path';
import { poll } from '../../common/poll';
import { STEP_TIMEOUT_MS, type Agent } from './agent';
import { Ledger } from './ledger';
import { isOfInterest, type LogRecord } from './log';
import { Look } from './look';
import type { AgentIds } from './rig';
import { Copies } from './taps';

/** All that is known of one deployment from the agent's log and status. */
export class Observer {
  agent: Agent;
  copies: Copies;
  /** Whether PutFile has written where the next test could find it. */
  wroteOutside = false;
  readonly #ids: AgentIds;
  readonly #copyFolder: string;
  #records: LogRecord[] = [];
  #ledger: Ledger;
  #expectsStart = false;

  constructor(agent: Agent, ids: AgentIds, copyFolder: string) {
    this.agent = agent;
    this.#ids = ids;
    this.#copyFolder = copyFolder;
    this.copies = new Copies(ids, copyFolder);
    this.#ledger = this.#newLedger();
  }

  /** The agent's counts begin anew when it starts a flow, and the ledger must too, at that very line. */
  expectStart(): void {
    this.#expectsStart = true;
  }

  /** Call it before a restarted agent's log is heard. */
  expectBoot(keptQueues: boolean): void {
    this.expectStart();
    this.#records = [];
    if (!keptQueues) this.copies = new Copies(this.#ids, this.#copyFolder);
  }

  hear(record: LogRecord): void {
    if (this.#expectsStart && record.message === 'Starting Flow Controller') {
      this.#expectsStart = false;
      this.#ledger = this.#newLedger();
    }
    this.#ledger.hear(record);
    if (record.level === 'debug' || record.level === 'trace') return;
    this.copies.hear(record);
    // An idle source may say the same at every run.
    const isRepeat = record.logger !== 'LogAttribute' && record.message === this.#records.at(-1)?.message;
    if (!isRepeat && (record.level === 'info' || isOfInterest(record))) this.#records.push(record);
  }

  /** As of the last look. */
  records(): LogRecord[] {
    return this.#records.filter(isOfInterest);
  }

  /** Whether a penalty that the processor gave still runs. */
  isPenalizing(processorId: string): boolean {
    return (this.#ledger.penalizedUntil.get(this.#ids.of(processorId)) ?? 0) > performance.now();
  }

  look(): Promise<Look> {
    return Look.take(this.agent, this.#ledger, this.#ids, () => this.copies.catchUp());
  }

  /** `what` completes "MiNiFi C++ did not". */
  until(isReached: (look: Look) => boolean, what: string): Promise<Look> {
    const probe = async (): Promise<Look | false> => {
      const look = await this.look();
      return isReached(look) && look;
    };
    return poll(probe, STEP_TIMEOUT_MS, () => `MiNiFi C++ did not ${what} within ${STEP_TIMEOUT_MS} ms.`);
  }

  #newLedger(): Ledger {
    return new Ledger({
      transferred: (flowFile, processorId) => this.copies.transferred(flowFile, processorId),
      writing: (folder) => (this.wroteOutside ||= !posix.normalize(`${folder}/`).startsWith('/tmp/')),
    });
  }
}
