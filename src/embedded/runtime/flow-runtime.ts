import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { withDeadline } from '../../common/deadline';
import { TestkitError } from '../../common/errors';
import { defined } from '../../common/options';
import { isProcessor, type ComponentNode } from '../../flow/graph';
import type { FlowFileData, Outlet, ProvenanceEvent, Snapshot, TlsIdentity } from '../../flow/runtime';
import type { EngineHost } from '../host';
import { Activity } from './activity';
import type { BoundFlow } from './bind';
import { bytesOf, ContentStore } from './content';
import { Lifecycle, isPublic, STOP_MS } from './lifecycle';
import { Journal } from './journal';
import { Wiring } from './wiring';
import { newRecord } from './record';
import { Scheduler, type Timing } from './scheduler';
import { scheduleOf } from './settings';
import type { ComponentSlot, FlowResources } from './component-slot';
import type { Worker } from './worker';

const SETTLE_MS = 10;

export interface RuntimeOptions extends Pick<FlowResources, 'echo'> {
  readonly tls?: TlsIdentity;
  /** By component id. Without them, the ports get new ids. */
  readonly publicPortIds?: Readonly<Record<string, string>>;
  /** Components that count as having input although nothing is connected to them. */
  readonly fed?: readonly string[];
}

/** One valid flow, from its start to its end. */
export class FlowRuntime {
  readonly resources: FlowResources;
  readonly publicPortIds: Readonly<Record<string, string>>;
  readonly lifecycle: Lifecycle;
  readonly #flow: BoundFlow;
  readonly #tls: TlsIdentity | undefined;
  readonly #wiring: Wiring;
  readonly #stopper = new AbortController();
  readonly #activity = new Activity();
  readonly #sources: Scheduler[] = [];
  readonly #tasks: Promise<void>[] = [];

  constructor(flow: BoundFlow, host: EngineHost, { tls, publicPortIds, fed = [], echo }: RuntimeOptions = {}) {
    const { signal } = this.#stopper;
    setMaxListeners(0, signal);
    const contents = new ContentStore(host.workFolder);
    this.resources = {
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
    this.#wiring = new Wiring(flow, this.resources);
    for (const id of fed) this.#wiring.fed.add(id);
    this.lifecycle = new Lifecycle(flow, this.#wiring, this.resources);
  }

  /** Enables the services, opens the ports and calls every `onScheduled`. Nothing is triggered yet. */
  open(targetIds: Readonly<Record<string, string>> = {}): Promise<void> {
    return this.lifecycle.open({ portIds: { ...this.publicPortIds, ...targetIds }, tls: this.#tls });
  }

  /** Runs every component on its schedule. */
  run(): void {
    for (const node of this.#flow.graph.components) {
      const worker = this.lifecycle.workers.get(node.id);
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
    const queues = [...this.#wiring.queues.values()];
    for (const queue of queues) queue.sweep();
    const outlets = [...this.#wiring.slots].flatMap(([componentId, { exits }]) =>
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
    const entrance = this.#wiring.entranceOf(this.#slot(componentId));
    const records = [];
    for (const { attributes, content } of flowFiles) {
      records.push(newRecord(attributes, await this.resources.contents.write(content)));
    }
    for (const record of records) entrance.put(record);
  }

  async flowFiles(
    { componentId, relationship }: Outlet,
    offset: number,
  ): Promise<(FlowFileData & { content: Buffer })[]> {
    const flowFiles = [];
    for (const { attributes, content } of this.#slot(componentId).exits.get(relationship)?.history.from(offset) ?? []) {
      flowFiles.push({ attributes: { ...attributes }, content: await bytesOf(content) });
    }
    return flowFiles;
  }

  provenance(): ProvenanceEvent[] {
    return this.resources.provenance.from().map((event) => defined({ ...event, attributes: { ...event.attributes } }));
  }

  /** Rejects if a hook fails, or if a component is still at work after the deadline. */
  async stop(): Promise<void> {
    this.#stopper.abort();
    for (const slot of this.#wiring.slots.values()) slot.wake();
    const errors: unknown[] = [];
    await withDeadline(Promise.all(this.#tasks), STOP_MS, 'A processor is still running.').catch((error) =>
      errors.push(error),
    );
    errors.push(...(await this.lifecycle.close()));
    await this.resources.contents.clear();
    if (errors.length > 0) throw errors[0];
  }

  #slot(componentId: string): ComponentSlot {
    const slot = this.#wiring.slots.get(componentId);
    if (!slot) throw new TestkitError('BAD_ARGUMENT', `The flow has no component with the id ${componentId}.`);
    return slot;
  }

  #timingOf(node: ComponentNode, worker: Worker): Timing {
    const { triggerWhenEmpty = false, triggerSerially, input } = worker.definition;
    const polls = triggerWhenEmpty || isSource(worker);
    if (!isProcessor(node)) return { schedule: 0, concurrentTasks: 1, polls, yieldsWhenIdle: false };
    return {
      schedule: scheduleOf(node, this.#flow.graph, this.resources.host.env.TZ),
      concurrentTasks: triggerSerially ? 1 : Math.max(1, node.concurrentTasks ?? 1),
      polls,
      yieldsWhenIdle: node.yieldDuration === undefined && (triggerWhenEmpty || input === 'forbidden'),
    };
  }
}

function isSource({ context, definition }: Worker): boolean {
  return !context.hasInput && definition.input !== 'required';
}
