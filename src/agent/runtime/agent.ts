import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { withDeadline } from '../../common/deadline';
import { messageOf, TestkitError } from '../../common/errors';
import { defined } from '../../common/options';
import { isProcessor, isRemotePort, type ComponentNode, type PortNode } from '../../flow/graph';
import { invalidFlow, type FlowProblem } from '../../flow/problems';
import type { FlowFileData, Outlet, ProvenanceEvent, Snapshot, TlsIdentity } from '../../flow/runtime';
import type { ProcessorDefinition } from '../api/definition';
import type { AgentHost, Listener } from '../host';
import { Activity } from './activity';
import { Configuration } from './configuration';
import { bytesOf, ContentStore } from './content';
import { componentContext, logOf, processContext } from './contexts';
import { Journal } from './journal';
import { Network } from './network';
import type { BoundFlow } from './bind';
import { newRecord } from './record';
import { Scheduler, type Timing } from './scheduler';
import { Services } from './services';
import { Session } from './session';
import { scheduleOf } from './settings';
import type { Station, Surroundings } from './station';
import { PASS_THROUGH, Worker } from './worker';

const SETTLE_MS = 10;
const START_MS = 30_000;
const STOP_MS = 2000;

function isPublic(node: ComponentNode): node is PortNode {
  return 'public' in node && node.public === true;
}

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
  /** By component id, once it is open. */
  readonly workers = new Map<string, Worker>();
  readonly #flow: BoundFlow;
  readonly #tls: TlsIdentity | undefined;
  readonly #network: Network;
  readonly #services: Services;
  readonly #stopper = new AbortController();
  readonly #activity = new Activity();
  readonly #sources: Scheduler[] = [];
  readonly #tasks: Promise<void>[] = [];
  #site: Listener | undefined;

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
    this.#services = new Services(flow, this.surroundings);
  }

  /** Enables the services, opens the ports and calls every `onScheduled`. Nothing is triggered yet. */
  async open(targetIds: Readonly<Record<string, string>> = {}): Promise<void> {
    const enabled = this.#flow.graph.components.filter((node) => !('disabled' in node && node.disabled));
    let waitingFor = 'A controller service';
    const problems: FlowProblem[] = [];
    const attempt = async (component: string, work: () => Promise<void>): Promise<void> => {
      waitingFor = component;
      await work().catch((error: unknown) => problems.push({ component, explanation: messageOf(error) }));
    };
    const openAll = async (): Promise<void> => {
      await this.#services.enable();
      for (const node of enabled.filter((each) => !isPublic(each))) {
        await attempt(node.name, () => this.#hire(node, targetIds).schedule());
      }
      const ports = enabled.filter(isPublic);
      if (ports[0]) await attempt(ports[0].name, () => this.#serve(ports));
    };
    await withDeadline(openAll(), START_MS, () => `${waitingFor} did not start within ${START_MS} ms.`);
    if (problems.length > 0) throw invalidFlow(problems, 'The flow could not start');
  }

  /** Runs every component on its schedule. */
  run(): void {
    for (const node of this.#flow.graph.components) {
      const worker = this.workers.get(node.id);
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
      queues: queues.flatMap((queue) => queue.status() ?? []),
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
    const workers = [...this.workers.values()];
    for (const { station } of workers) station.wake();
    const ended = withDeadline(Promise.all(this.#tasks), STOP_MS, 'A processor is still running.');
    const outcomes = await Promise.allSettled([ended, this.#site?.close()]);
    for (const step of [workers.map((worker) => () => worker.stop()), [() => this.#services.disable()]]) {
      const hooks = step.map((hook) => hook());
      outcomes.push(
        ...(await Promise.allSettled([withDeadline(Promise.all(hooks), STOP_MS, 'A component does not stop.')])),
      );
    }
    await this.surroundings.contents.clear();
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  }

  #station(componentId: string): Station {
    const station = this.#network.stations.get(componentId);
    if (!station) throw new TestkitError('BAD_ARGUMENT', `The flow has no component with the id ${componentId}.`);
    return station;
  }

  #hire(node: ComponentNode, targetIds: Readonly<Record<string, string>>): Worker {
    const { host } = this.surroundings;
    const configuration =
      this.#flow.configurations.get(node.id) ??
      new Configuration(
        { ...node, type: node.kind, properties: {} },
        this.#portDefinition(node, targetIds),
        new Map(),
        host,
      );
    const station = this.#station(node.id);
    const log = logOf(node, this.surroundings);
    const base = componentContext(configuration, log, this.surroundings, this.#services.apis);
    const context = processContext(base, station, this.#network.fed.has(node.id));
    const worker = new Worker(configuration.definition as ProcessorDefinition, context, station);
    this.workers.set(node.id, worker);
    return worker;
  }

  #portDefinition(node: ComponentNode, targetIds: Readonly<Record<string, string>>): ProcessorDefinition {
    if (!isRemotePort(node)) return PASS_THROUGH;
    const { remotePort } = require('../site-to-site/remote-port') as typeof import('../site-to-site/remote-port');
    const group = this.#flow.graph.remoteGroups.find(({ id }) => id === node.remoteGroupId)!;
    return remotePort({ node, group, targetId: targetIds[node.id] ?? node.targetId ?? '', tls: this.#tls });
  }

  async #serve(nodes: readonly PortNode[]): Promise<void> {
    const { servePublicPorts } = require('../site-to-site/server') as typeof import('../site-to-site/server');
    const ports = nodes.map(({ id, name, kind }) => {
      const station = this.#station(id);
      const log = logOf({ id, name }, this.surroundings);
      const isFull = (): boolean => station.isBlocked;
      return { id: this.publicPortIds[id]!, name, kind, log, isFull, createSession: () => new Session(station) };
    });
    this.#site = await servePublicPorts({ host: this.surroundings.host, tls: this.#tls, ports });
    // The server does not take from a queue, so what a test sends to a public input port needs a worker.
    for (const node of nodes.filter(({ kind }) => kind === 'input-port')) await this.#hire(node, {}).schedule();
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
