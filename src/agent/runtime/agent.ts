import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { withDeadline } from '../../common/deadline';
import { TestkitError } from '../../common/errors';
import { defined } from '../../common/options';
import { isProcessor, type ComponentNode } from '../../flow/graph';
import type { FlowFileData, Outlet, ProvenanceEvent, Snapshot, TlsIdentity } from '../../flow/runtime';
import type { AgentHost } from '../host';
import { Activity } from './activity';
import type { BoundFlow } from './bind';
import { bytesOf, ContentStore } from './content';
import { Crew, isPublic, STOP_MS } from './crew';
import { Journal } from './journal';
import { Network } from './network';
import { newRecord } from './record';
import { Scheduler, type Timing } from './scheduler';
import { scheduleOf } from './settings';
import type { Station, Surroundings } from './station';
import type { Worker } from './worker';

const SETTLE_MS = 10;

export interface AgentOptions extends Pick<Surroundings, 'echo'> {
  readonly tls?: TlsIdentity;
  /** Default: new ones. */
  readonly publicPortIds?: Readonly<Record<string, string>>;
  /** Components that count as having input although nothing is connected to them. */
  readonly fed?: readonly string[];
}

/** One valid flow, from its start to its end. */
export class Agent {
  readonly surroundings: Surroundings;
  readonly publicPortIds: Readonly<Record<string, string>>;
  readonly crew: Crew;
  readonly #flow: BoundFlow;
  readonly #tls: TlsIdentity | undefined;
  readonly #network: Network;
  readonly #stopper = new AbortController();
  readonly #activity = new Activity();
  readonly #sources: Scheduler[] = [];
  readonly #tasks: Promise<void>[] = [];

  constructor(flow: BoundFlow, host: AgentHost, { tls, publicPortIds, fed = [], echo }: AgentOptions = {}) {
    const { signal } = this.#stopper;
    setMaxListeners(0, signal);
    const contents = new ContentStore(host.workFolder);
    this.surroundings = {
      host,
      contents,
      logs: new Journal(contents),
      provenance: new Journal(contents),
      signal,
      echo,
    };
    this.publicPortIds =
      publicPortIds ?? Object.fromEntries(flow.graph.components.filter(isPublic).map(({ id }) => [id, randomUUID()]));
    this.#flow = flow;
    this.#tls = tls;
    this.#network = new Network(flow, this.surroundings);
    for (const id of fed) this.#network.fed.add(id);
    this.crew = new Crew(flow, this.#network, this.surroundings);
  }

  /** Enables the services, opens the ports and calls every `onScheduled`. Nothing is triggered yet. */
  open(targetIds: Readonly<Record<string, string>> = {}): Promise<void> {
    return this.crew.open({ portIds: { ...this.publicPortIds, ...targetIds }, tls: this.#tls });
  }

  /** Runs every component on its schedule. */
  run(): void {
    for (const node of this.#flow.graph.components) {
      const worker = this.crew.workers.get(node.id);
      if (!worker) continue;
      const scheduler = new Scheduler(worker, this.#timingOf(node, worker), this.#activity);
      if (isProcessor(node) && isSource(worker)) this.#sources.push(scheduler);
      this.#tasks.push(scheduler.run());
    }
  }

  /** Lets idle sources look for input, and gives the flow a moment to finish with it. */
  async settle(): Promise<void> {
    for (const source of this.#sources) source.wake();
    await this.#activity.settle(SETTLE_MS);
  }

  snapshot(): Snapshot {
    const queues = [...this.#network.queues.values()];
    for (const queue of queues) queue.sweep();
    const outlets = [...this.#network.stations].flatMap(([componentId, { exits }]) =>
      [...exits].map(([relationship, { history }]) => ({ componentId, relationship, count: history.length })),
    );
    const expired = queues.map(({ id, expiredCount }) => ({ connectionId: id, count: expiredCount }));
    return {
      queues: [...queues.flatMap((queue) => queue.status() ?? []), ...this.#sources.flatMap((source) => source.held())],
      outlets: outlets.filter(({ count }) => count > 0),
      sources: this.#sources.map((source) => source.status()),
      expired: expired.filter(({ count }) => count > 0),
    };
  }

  async send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    const entrance = this.#network.entranceOf(this.#station(componentId));
    const records = [];
    for (const { attributes, content } of flowFiles) {
      records.push(newRecord(attributes, await this.surroundings.contents.write(content)));
    }
    for (const record of records) entrance.put(record);
  }

  async flowFiles(
    { componentId, relationship }: Outlet,
    offset: number,
  ): Promise<(FlowFileData & { content: Buffer })[]> {
    const flowFiles = [];
    for (const { attributes, content } of this.#station(componentId).exits.get(relationship)?.history.from(offset) ??
      []) {
      flowFiles.push({ attributes: { ...attributes }, content: await bytesOf(content) });
    }
    return flowFiles;
  }

  provenance(): ProvenanceEvent[] {
    return this.surroundings.provenance
      .from()
      .map((event) => defined({ ...event, attributes: { ...event.attributes } }));
  }

  /** Rejects if a hook fails, or if a component is still at work after the deadline. */
  async stop(): Promise<void> {
    this.#stopper.abort();
    for (const station of this.#network.stations.values()) station.wake();
    const errors: unknown[] = [];
    await withDeadline(Promise.all(this.#tasks), STOP_MS, 'A processor is still running.').catch((error) =>
      errors.push(error),
    );
    errors.push(...(await this.crew.close()));
    await this.surroundings.contents.clear();
    if (errors.length > 0) throw errors[0];
  }

  #station(componentId: string): Station {
    const station = this.#network.stations.get(componentId);
    if (!station) throw new TestkitError('BAD_ARGUMENT', `The flow has no component with the id ${componentId}.`);
    return station;
  }

  #timingOf(node: ComponentNode, worker: Worker): Timing {
    const { triggerWhenEmpty = false, triggerSerially, input } = worker.definition;
    const polls = triggerWhenEmpty || isSource(worker);
    if (!isProcessor(node)) return { schedule: 0, concurrentTasks: 1, polls, yieldsWhenIdle: false };
    return {
      schedule: scheduleOf(node, this.#flow.graph, this.surroundings.host.env.TZ),
      concurrentTasks: triggerSerially ? 1 : Math.max(1, node.concurrentTasks ?? 1),
      polls,
      yieldsWhenIdle: node.yieldDuration === undefined && (triggerWhenEmpty || input === 'forbidden'),
    };
  }
}

function isSource({ context, definition }: Worker): boolean {
  return !context.hasInput && definition.input !== 'required';
}
