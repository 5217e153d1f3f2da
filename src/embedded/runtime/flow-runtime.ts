import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { FailureLedger } from '../../catalog/failure-ledger';
import { withDeadline } from '../../common/deadline';
import { TestkitError } from '../../common/errors';
import { defined } from '../../common/options';
import { monotonicMs, sleep } from '../../common/real-time';
import { FlowIndex } from '../../flow/flow-index';
import { isProcessor, type ComponentNode } from '../../flow/graph';
import type { FlowFileData, Outlet, ProvenanceEvent, Snapshot, TlsIdentity } from '../../flow/runtime';
import type { Agenda, Due, Jump } from '../../flow/time';
import type { EngineHost } from '../host';
import { Activity } from './activity';
import type { BoundFlow } from './bind';
import { bytesOf, ContentStore } from './content';
import { Lifecycle, isPublic, STOP_MS } from './lifecycle';
import { Journal } from './journal';
import { OpenRuns } from './open-runs';
import { Wiring } from './wiring';
import { newRecord, type FlowFileRecord } from './record';
import { Scheduler, type Timing } from './scheduler';
import { scheduleOf } from './settings';
import type { ComponentSlot, FlowResources } from './component-slot';
import type { Worker } from './worker';

const CATCH_UP_MS = 10;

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
  readonly #index: FlowIndex;
  readonly #tls: TlsIdentity | undefined;
  readonly #wiring: Wiring;
  readonly #stopper = new AbortController();
  readonly #activity = new Activity();
  /** By component id. */
  readonly #schedulers = new Map<string, Scheduler>();
  readonly #sources: Scheduler[] = [];
  readonly #tasks: Promise<void>[] = [];

  constructor(flow: BoundFlow, host: EngineHost, { tls, publicPortIds, fed = [], echo }: RuntimeOptions = {}) {
    const { signal } = this.#stopper;
    setMaxListeners(0, signal);
    const contents = new ContentStore(host.workFolder);
    this.resources = {
      host,
      clock: flow.clock,
      contents,
      logs: new Journal(contents),
      provenance: new Journal(contents),
      ledger: new FailureLedger(flow.graph),
      runs: new OpenRuns(),
      signal,
      echo,
    };
    this.publicPortIds =
      publicPortIds ?? Object.fromEntries(flow.graph.components.filter(isPublic).map(({ id }) => [id, randomUUID()]));
    this.#flow = flow;
    this.#index = new FlowIndex(flow.graph);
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
      if (!worker || this.#index.isDeadEnd(node.id)) continue;
      const scheduler = new Scheduler(worker, this.#timingOf(node, worker), this.#activity);
      this.#schedulers.set(node.id, scheduler);
      if (isProcessor(node) && worker.isSource) this.#sources.push(scheduler);
      this.#tasks.push(scheduler.run());
    }
  }

  /** Lets idle sources look for input, and gives the flow a moment to finish with it. */
  async catchUp(): Promise<void> {
    for (const source of this.#sources) source.wake();
    await this.#activity.settle(CATCH_UP_MS);
  }

  /** Has every component look for work until none finds any. Gives nothing if that takes over `limitMs`. */
  async settle(limitMs: number): Promise<Agenda | undefined> {
    const deadline = monotonicMs() + limitMs;
    do {
      const [progress, now] = [this.#progress, this.resources.clock.now()];
      for (const queue of this.#wiring.queues.values()) queue.sweep();
      this.#wakeAll();
      if (!(await this.#activity.settle(Math.max(1, deadline - monotonicMs())))) return undefined;
      if (this.#isServing) await sleep(1);
      else if (this.#progress === progress) return { progress: String(progress), due: this.#due(now) };
    } while (monotonicMs() < deadline);
    return undefined;
  }

  jump({ toMs, postponed }: Jump): void {
    for (const { componentId, atMs } of postponed) this.#schedulers.get(componentId)?.postpone(atMs);
    this.resources.clock.jumpTo(toMs);
    this.#wakeAll();
  }

  async runOnce(componentId: string): Promise<void> {
    const scheduler = this.#schedulers.get(componentId);
    if (!scheduler) throw new TestkitError('BAD_ARGUMENT', `No running component has the id ${componentId}.`);
    await scheduler.runOnce();
  }

  queued(componentId: string): Promise<FlowFileData[]> {
    const { inputs } = this.#slot(componentId);
    for (const queue of inputs) queue.sweep();
    return copiesOf(inputs.flatMap((queue) => queue.records()));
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
      sources: this.#sources
        .map((source) => source.status())
        .map((status) => (this.#wiring.queues.has(status.componentId) ? { ...status, isFed: true } : status)),
      expired: expired.filter(({ count }) => count > 0),
      ...this.resources.ledger.status(),
    };
  }

  async send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    const slot = this.#slot(componentId);
    const entrance = this.#wiring.entranceOf(slot);
    const records = [];
    for (const { attributes, content } of flowFiles) {
      records.push(newRecord(this.resources.clock.now(), attributes, await this.resources.contents.write(content)));
    }
    const exit = this.#index.isDeadEnd(componentId) ? slot.exits.get('') : undefined;
    for (const record of records) {
      exit?.history.push(record);
      entrance.put(record);
    }
  }

  flowFiles({ componentId, relationship }: Outlet, offset: number): Promise<(FlowFileData & { content: Buffer })[]> {
    return copiesOf(this.#slot(componentId).exits.get(relationship)?.history.from(offset) ?? []);
  }

  provenance(): ProvenanceEvent[] {
    return this.resources.provenance.from().map((event) => defined({ ...event, attributes: { ...event.attributes } }));
  }

  /** Rejects if a hook fails, or if a component is still at work after the deadline. */
  async stop(): Promise<void> {
    this.#stopper.abort();
    this.#wakeAll();
    const errors: unknown[] = [];
    await withDeadline(Promise.all(this.#tasks), STOP_MS, 'A processor is still running.').catch((error) =>
      errors.push(error),
    );
    errors.push(...(await this.lifecycle.close()));
    await this.resources.contents.clear();
    if (errors.length > 0) throw errors[0];
  }

  #wakeAll(): void {
    for (const scheduler of this.#schedulers.values()) scheduler.wake();
  }

  /** Rises whenever a FlowFile is made, queued, taken or expired. */
  get #progress(): number {
    let sum = 0;
    for (const { moves } of this.#wiring.slots.values()) sum += moves;
    for (const { arrivals, expiredCount } of this.#wiring.queues.values()) sum += arrivals + expiredCount;
    return sum;
  }

  /** A listener or a public port is in the middle of a transfer, which no scheduler knows of. */
  get #isServing(): boolean {
    return this.#flow.graph.components.some((node) => {
      const isBuiltInSource =
        isProcessor(node) && !node.implementation && this.lifecycle.workers.get(node.id)?.isSource;
      return (isBuiltInSource || isPublic(node)) && this.#slot(node.id).inFlight > 0;
    });
  }

  #due(now: number): Due[] {
    return [...this.#wiring.slots].flatMap(([componentId, { inputs }]) =>
      [...inputs.flatMap((queue) => queue.due(now)), ...(this.#schedulers.get(componentId)?.due(now) ?? [])].map(
        (due) => ({ componentId, ...due }),
      ),
    );
  }

  #slot(componentId: string): ComponentSlot {
    const slot = this.#wiring.slots.get(componentId);
    if (!slot) throw new TestkitError('BAD_ARGUMENT', `The flow has no component with the id ${componentId}.`);
    return slot;
  }

  #timingOf(node: ComponentNode, worker: Worker): Timing {
    const { triggerWhenEmpty = false, triggerSerially, input } = worker.definition;
    const polls = triggerWhenEmpty || worker.isSource;
    const yieldsWhenIdle = triggerWhenEmpty || input === 'forbidden';
    if (!isProcessor(node))
      return { schedule: 0, concurrentTasks: 1, polls, yieldsWhenIdle, hasOwnYield: true, isCustom: false };
    return {
      schedule: scheduleOf(node, this.#flow.graph, this.resources.clock.timeZone),
      concurrentTasks: triggerSerially ? 1 : Math.max(1, node.concurrentTasks ?? 1),
      polls,
      yieldsWhenIdle,
      hasOwnYield: node.yieldDuration !== undefined,
      isCustom: node.implementation !== undefined,
    };
  }
}

async function copiesOf(records: readonly FlowFileRecord[]): Promise<(FlowFileData & { content: Buffer })[]> {
  const flowFiles = [];
  for (const { attributes, content } of records) {
    flowFiles.push({ attributes: { ...attributes }, content: await bytesOf(content) });
  }
  return flowFiles;
}
