import type { Catalog } from '../../../catalog/catalog';
import { circlesWhileWaiting } from '../../../catalog/waiting';
import { byId, groupBy } from '../../../common/collections';
import { monotonicMs, sleep } from '../../../common/real-time';
import {
  isProcessor,
  type ComponentNode,
  type ConnectionNode,
  type GroupNode,
  type ProcessorNode,
} from '../../../flow/graph';
import { withParameterValues } from '../../../flow/parameters';
import type { FlowFileData } from '../../../flow/runtime';
import { statelessGroupsOf } from '../../../flow/stateless';
import { type Agenda, type Jump } from '../../../flow/time';
import { parseDurationMs } from '../../../flow/units';
import type { TimedEngine } from '../../engine';
import type { AgentChannel } from '../agent/channel';
import type { ImportedFlow } from '../imported-flow';
import { withGroupSchedules } from '../stateless';
import { duesOf, Reads, type Standing } from './dues';
import { hasRun, type ComponentLook, type Look, type QueueLook } from './look';
import { transactionDues } from './transactions';
import { pollingTimesOf } from './waits';

/** A run that is this near is waited for. */
const NEAR_MS = 25;

/** A look, with what belongs to each component by NiFi's id. */
interface View extends Look {
  readonly progress: string;
  readonly started: ReadonlyMap<string, ComponentLook>;
  readonly incoming: ReadonlyMap<string, readonly QueueLook[]>;
  readonly backPressured: ReadonlySet<string>;
}

/** Finds when a flow in NiFi has nothing to do, and what it waits for, from what the agent sees. */
export class TimedFlow implements TimedEngine {
  readonly #agent: AgentChannel;
  readonly #flow: ImportedFlow;
  readonly #nodes: ReadonlyMap<string, ComponentNode>;
  readonly #connections: ReadonlyMap<string, ConnectionNode>;
  readonly #stateless: ReadonlyMap<string, GroupNode>;
  /** NiFi's ids of the processors that send a waiting FlowFile round and round, which is no progress. */
  readonly #circling: ReadonlySet<string>;
  /** How each component looked when its input and output last changed. */
  readonly #changes = new Map<string, { readonly traffic: string; readonly look: ComponentLook }>();
  #sweptAtMs = 0;

  constructor(agent: AgentChannel, flow: ImportedFlow, catalog: Catalog) {
    const { components, connections } = withGroupSchedules(flow.graph, catalog);
    this.#agent = agent;
    this.#flow = flow;
    this.#stateless = statelessGroupsOf(flow.graph);
    this.#nodes = byId(components);
    this.#connections = byId(connections);
    const loops = connections.filter(
      (each) => !this.#stateless.has(each.groupId) && circlesWhileWaiting(each, this.#nodes.get(each.sourceId)),
    );
    this.#circling = new Set(loops.map(({ sourceId }) => flow.nifiId(sourceId)));
  }

  async settle(limitMs: number): Promise<Agenda | undefined> {
    const startedAt = monotonicMs();
    const first = await this.#view();
    for (;;) {
      const view = await this.#view();
      if (view.progress !== first.progress) return undefined;
      if (view.components.every((component) => this.#isAtRest(component, first, view)))
        return this.#agenda(first, view);
      const elapsedMs = monotonicMs() - startedAt;
      if (elapsedMs > limitMs) return undefined;
      await sleep(Math.min(50, elapsedMs / 10));
    }
  }

  async jump({ toMs, postponed }: Jump): Promise<void> {
    const pairs = postponed.flatMap(({ componentId, atMs }) => [this.#flow.nifiId(componentId), Math.ceil(atMs)]);
    await this.#agent.ask('Jump', Math.ceil(toMs), ...pairs);
    this.#sweptAtMs = toMs;
  }

  async queued(componentId: string): Promise<FlowFileData[]> {
    type Encoded = { attributes: FlowFileData['attributes']; content: string };
    const flowFiles = await this.#agent.ask<Encoded[]>('Queued', this.#flow.nifiId(componentId));
    return flowFiles.map(({ attributes, content }) => ({ attributes, content: Buffer.from(content, 'base64') }));
  }

  async runOnce(componentId: string): Promise<void> {
    const times = pollingTimesOf(this.#nodes.get(componentId) as ProcessorNode);
    await this.#agent.ask('RunOnce', this.#flow.nifiId(componentId), ...times);
  }

  async #view(): Promise<View> {
    const look = await this.#agent.ask<Look>('Look');
    const incoming = groupBy(look.queues, ({ destinationId }) => destinationId);
    const isCircling = ({ id, sourceId }: QueueLook): boolean => {
      const { relationships = [] } = this.#connections.get(this.#flow.graphId(id) ?? '') ?? {};
      const loops = this.#circling.has(sourceId) ? this.#flow.graph.connections : [];
      return loops.some(
        (loop) =>
          loop.sourceId === loop.destinationId &&
          this.#flow.nifiId(loop.sourceId) === sourceId &&
          loop.relationships.some((name) => relationships.includes(name)),
      );
    };
    const countsOf = (queues: readonly QueueLook[] = []): string[] =>
      queues.filter((queue) => !isCircling(queue)).map(({ id, count }) => `${id.slice(0, 8)}${count}`);
    const movedBy = ({ id, moved }: ComponentLook): number => (this.#circling.has(id) ? 0 : moved);
    for (const component of look.components) {
      const traffic = String([movedBy(component), countsOf(incoming.get(component.id))]);
      if (this.#changes.get(component.id)?.traffic !== traffic)
        this.#changes.set(component.id, { traffic, look: component });
    }
    return {
      ...look,
      progress: String([look.components.map(movedBy), countsOf(look.queues)]),
      started: byId(look.components),
      incoming,
      backPressured: new Set(
        look.queues.filter(({ isFull }) => isFull).map(({ sourceId }) => this.#runnerOf(sourceId)),
      ),
    };
  }

  #nodeOf(nifiId: string): ComponentNode | undefined {
    return this.#nodes.get(this.#flow.graphId(nifiId) ?? '');
  }

  /** A stateless group runs, or is held back, as a whole. */
  #runnerOf(nifiId: string): string {
    return this.#stateless.get(this.#nodeOf(nifiId)?.groupId ?? '')?.id ?? nifiId;
  }

  #hasWork({ id, needsNoInput }: ComponentLook, view: View): boolean {
    const node = this.#nodeOf(id);
    const isEnd = node?.kind === 'funnel' && !this.#flow.graph.connections.some(({ sourceId }) => sourceId === node.id);
    if (isEnd || view.backPressured.has(this.#runnerOf(id))) return false;
    if (view.incoming.get(id)?.some(({ availability }) => availability === 'FLOWFILE_AVAILABLE')) return true;
    if (node?.kind === 'remote-output-port') return true;
    return node !== undefined && isProcessor(node) && needsNoInput;
  }

  #isAtRest(component: ComponentLook, first: View, view: View): boolean {
    const { id, threads, nextRunMs } = component;
    const node = this.#nodeOf(id);
    // A public port waits for requests on its own thread. Whoever sends one is at work meanwhile.
    if (node === undefined || ('public' in node && node.public)) return true;
    // Each run of Wait looks at one signal.
    const times = this.#circling.has(id) ? (view.incoming.get(id) ?? []).reduce((sum, { count }) => sum + count, 1) : 1;
    if (hasRun(first.started.get(id) ?? component, component, times)) return true;
    return threads === 0 && (!this.#hasWork(component, view) || nextRunMs > view.nowMs + NEAR_MS);
  }

  async #agenda(first: View, view: View): Promise<Agenda> {
    const reads = new Reads(this.#agent);
    const moments = { settlingSinceMs: first.nowMs, sweptAtMs: this.#sweptAtMs };
    const standings = [...new Set([...view.started.keys(), ...view.incoming.keys()])].flatMap(
      (nifiId) => this.#standing(nifiId, view) ?? [],
    );
    const due = await Promise.all(
      standings.map((standing) => {
        if (standing.look?.transactionEndMs === undefined) return duesOf(standing, this.#flow.graph, reads, moments);
        const groupId = this.#runnerOf(standing.nifiId);
        const inner = standings.filter(({ nifiId }) => this.#runnerOf(nifiId) === groupId);
        return transactionDues(standing, groupId, inner, this.#flow.graph, reads, moments);
      }),
    );
    const backPressured = [...view.backPressured].flatMap((nifiId) => this.#flow.graphId(nifiId) ?? []);
    return { progress: view.progress, due: due.flat(), backPressured };
  }

  #standing(nifiId: string, view: View): Standing | undefined {
    const node = this.#nodeOf(nifiId);
    if (!node) return undefined;
    const look = view.started.get(nifiId);
    const processor = isProcessor(node) ? node : undefined;
    const duration = (text = ''): number =>
      parseDurationMs(withParameterValues(text, this.#flow.graph, node.groupId)) ?? 0;
    const period = processor?.schedule?.strategy === 'timer' ? processor.schedule.period : undefined;
    const queues = (view.incoming.get(nifiId) ?? []).map((queue) => ({
      ...queue,
      expirationMs: duration(this.#connections.get(this.#flow.graphId(queue.id) ?? '')?.flowFileExpiration),
    }));
    return {
      id: node.id,
      nifiId,
      processor,
      look,
      // A funnel never waits for a moment to come, though its queue may expire.
      queues: node.kind === 'funnel' ? queues.filter(({ expirationMs }) => expirationMs > 0) : queues,
      hasWork: look !== undefined && this.#hasWork(look, view),
      hasPolled: look !== undefined && hasRun(this.#changes.get(nifiId)!.look, look),
      periodMs: duration(period),
      yieldMs: duration(processor?.yieldDuration),
    };
  }
}
