import { randomUUID } from 'node:crypto';
import { fromMinifiCppManifest } from '../../catalog/read-manifest';
import type { Manifest } from '../../catalog/types';
import { withDeadline } from '../../common/deadline';
import { codeOf } from '../../common/errors';
import { poll } from '../../common/poll';
import type { EngineContainer } from '../driver';
import { command } from './controller';
import type { LogRecord, LogRecords } from '../log-records';
import { agentLog } from './log';

export const STEP_TIMEOUT_MS = 30_000;

/** JSON is the quickest to write and to read, and the agent takes its YAML keys in either. */
export const IDLE_CONFIG = JSON.stringify({ 'Flow Controller': { name: 'idle' }, Processors: [] });

/**
 * A flow that no agent starts. One that reads batch settings stumbles over the count, which is no number; any other gets
 * as far as the connection, whose id is no UUID.
 */
const BATCH_TRIAL = JSON.stringify({
  'Flow Controller': { name: 'trial' },
  Processors: [],
  'Remote Process Groups': [
    {
      name: 'trial',
      'Input Ports': [{ id: randomUUID(), name: 'trial', Properties: {}, 'batch size': { count: [] } }],
    },
  ],
  Connections: [{ id: 'none' }],
});

export interface Status<Before> {
  /** What the caller noted at a point in the log that comes before the queues and processors were read. */
  readonly before: Before;
  /** By connection id. The agent reads the queues before the processors. */
  readonly queues: ReadonlyMap<string, { readonly queuedCount: number; readonly queuedBytes: number }>;
  /** By processor id. `invocations` are the runs that have begun. */
  readonly processors: ReadonlyMap<string, { readonly invocations: number; readonly flowfilesReceived: number }>;
}

type Entry<Key extends string, Values extends keyof Status<never>> = { readonly id: string } & Record<
  Key,
  Status<never>[Values] extends ReadonlyMap<string, infer Value> ? Value : never
>;

interface FlowStatus {
  readonly connectionStatusList: readonly Entry<'connectionHealth', 'queues'>[];
  readonly processorStatusList: readonly Entry<'processorStats', 'processors'>[];
}

/** One run of the agent's process, by its controller socket and its log. */
export class MinifiClient {
  readonly log: LogRecords;
  readonly container: EngineContainer;
  /** The folder on the shared volume for the files that we exchange with this agent. */
  readonly folder: string;
  #marks = 0;

  private constructor(container: EngineContainer, log: LogRecords) {
    this.container = container;
    this.log = log;
    this.folder = `/tmp/.${container.hostname}`;
  }

  /** Resolves once the agent has booted. Listeners that `log` has already hear the boot too. */
  static async attach(container: EngineContainer, log = agentLog(container.hostname)): Promise<MinifiClient> {
    const started = log.next(({ logger, message }) => logger === 'main' && message === 'MiNiFi started');
    container.onLine((line) => log.hear(line));
    await started;
    return new MinifiClient(container, log);
  }

  async manifest(): Promise<Manifest> {
    return fromMinifiCppManifest(JSON.parse(await this.#ask('manifest')));
  }

  /** Agents before 0.99.2 close the socket on this question. Ask it once another has been answered. */
  async reportsStatus(): Promise<boolean> {
    return (await this.#askOnce('flowstatus', 'instance:health')) !== undefined;
  }

  /** Call it while no flow runs. */
  async readsBatch(): Promise<boolean> {
    return (await this.swap(BATCH_TRIAL)).some(({ message }) => /bad.optional.access/i.test(message));
  }

  /** Puts a flow in the place of the running one, and gives what was logged meanwhile. */
  async swap(config: string, timeoutMs = STEP_TIMEOUT_MS): Promise<LogRecord[]> {
    const path = `${this.folder}/config.json`;
    await this.container.shared.write(path, Buffer.from(config));
    const records: LogRecord[] = [];
    const ended = this.log.next((record) => {
      if (record.level !== 'debug') records.push(record);
      return /^(Failed to apply flow update|(Successfully updated|Failed to update) the flow configuration file)/.test(
        record.message,
      );
    });
    await command(this.container, 'update', 'flow', path);
    await withDeadline(ended, timeoutMs, `MiNiFi C++ did not take the flow within ${timeoutMs} ms.`);
    // Until it answers again, the agent drops every command.
    await Promise.all([this.#ask('flowstatus', 'instance:health'), this.container.shared.remove(path)]);
    return records;
  }

  /** Asking for a processor that does not exist leaves a mark in the log, just before the rest is read. */
  async status<Before>(note: () => Before): Promise<Status<Before>> {
    const mark = `mark-${++this.#marks}`;
    const marked = this.log.next(({ message }) => message.includes(`key '${mark}'`) && { before: note() });
    const answer = await this.#ask('flowstatus', `processor:${mark}:health;connection:all:health;processor:all:stats`);
    const { connectionStatusList, processorStatusList } = JSON.parse(answer) as FlowStatus;
    return {
      ...(await withDeadline(marked, STEP_TIMEOUT_MS, "MiNiFi C++'s log did not catch up.")),
      queues: new Map(connectionStatusList.map(({ id, connectionHealth }) => [id, connectionHealth])),
      processors: new Map(processorStatusList.map(({ id, processorStats }) => [id, processorStats])),
    };
  }

  /** Resolves once the processor's runs have ended. */
  async stop(processorId: string): Promise<void> {
    await withDeadline(command(this.container, 'stop', processorId), STEP_TIMEOUT_MS, 'A processor did not stop.');
  }

  async start(processorId: string): Promise<void> {
    await command(this.container, 'start', processorId);
  }

  /** A processor on a timer runs once as soon as it is started. */
  async runOnce(processorId: string): Promise<void> {
    await this.stop(processorId);
    await this.start(processorId);
  }

  #ask(...words: readonly string[]): Promise<string> {
    return poll(
      () => this.#askOnce(...words),
      STEP_TIMEOUT_MS,
      () => 'MiNiFi C++ does not answer on its controller socket.',
    );
  }

  /** The agent resets a connection whose command it drops. */
  #askOnce(...words: readonly string[]): Promise<string | undefined> {
    return command(this.container, 'describe', ...words).catch((error: unknown) => {
      if (codeOf(error) === 'ENGINE_FAILED') throw error;
      return undefined;
    });
  }
}
