import { groupBy } from '../../common/collections';
import type { Engine, LoadedFlow } from '../../engines/engine';
import { leavesEngine, type ConnectionNode } from '../../flow/graph';
import { outletKey, type FlowFileData, type Outlet, type Snapshot } from '../../flow/runtime';
import { FlowIndex, outletsFeeding } from '../../flow/flow-index';

/**
 * Gives an outlet to each port by which FlowFiles leave the engine, so that a test can receive from it as from any other.
 * What waits at an output port that nobody pulls from has come to its end, and does not keep the cluster from being quiet.
 * So it is at a dead-end funnel, once the test has named it. In the engine, both keep their queues.
 */
export function withExits(
  engine: Engine,
  flow: LoadedFlow,
  hasQueued: boolean,
  isEnd: (portOrFunnelId: string) => boolean,
): { engine: Engine; flow: LoadedFlow } {
  const incoming = groupBy(flow.graph.connections, ({ destinationId }) => destinationId);
  const index = new FlowIndex(flow.graph);
  const exits = flow.graph.components
    .filter((node) => leavesEngine(node) || index.isDeadEnd(node.id))
    .map(({ id, kind }) => new Exit(id, incoming.get(id) ?? [], () => kind !== 'remote-input-port' && isEnd(id)));
  if (exits.length === 0) return { engine, flow };

  const overrides: Partial<Engine> = {
    snapshot: async () => exits.reduce((snapshot, exit) => exit.addTo(snapshot), await engine.snapshot()),
    send: (id, flowFiles) =>
      exits
        .find(({ outlet }) => outlet.componentId === id && index.isDeadEnd(id))
        ?.send(engine, flowFiles, hasQueued) ?? engine.send(id, flowFiles),
    flowFiles: (outlet, offset) =>
      exits.find((exit) => exit.outlet.componentId === outlet.componentId)?.flowFiles(engine, offset) ??
      engine.flowFiles(outlet, offset),
  };
  const others = flow.outlets.filter(({ componentId }) => !index.isDeadEnd(componentId));
  const get = (_: Engine, method: keyof Engine): unknown => overrides[method] ?? engine[method]?.bind(engine);
  return {
    engine: new Proxy(engine, { get }),
    flow: { ...flow, outlets: [...others, ...exits.map(({ outlet }) => outlet)] },
  };
}

class Exit {
  readonly outlet: Outlet;
  readonly #queueIds: ReadonlySet<string>;
  readonly #feeds: readonly { readonly outlet: Outlet; read: number }[];
  readonly #isEnd: () => boolean;
  readonly #flowFiles: FlowFileData[] = [];
  #sent = 0;

  constructor(portId: string, connections: readonly ConnectionNode[], isEnd: () => boolean) {
    this.outlet = { componentId: portId, relationship: '' };
    // What the test sent waits in a queue that has the id of its destination.
    this.#queueIds = new Set([portId, ...connections.map(({ id }) => id)]);
    this.#feeds = connections.flatMap(outletsFeeding).map((outlet) => ({ outlet, read: 0 }));
    this.#isEnd = isEnd;
  }

  addTo(snapshot: Snapshot): Snapshot {
    const isOurs = ({ connectionId }: { connectionId: string }): boolean => this.#queueIds.has(connectionId);
    const queues = this.#isEnd() ? snapshot.queues.filter((queue) => !isOurs(queue)) : snapshot.queues;
    const counts = new Map(snapshot.outlets.map((outlet) => [outletKey(outlet), outlet.count]));
    const fed = this.#feeds.reduce((sum, { outlet }) => sum + (counts.get(outletKey(outlet)) ?? 0), this.#sent);
    const count = [...queues, ...snapshot.expired].filter(isOurs).reduce((rest, each) => rest - each.count, fed);
    const others = snapshot.outlets.filter(({ componentId }) => componentId !== this.outlet.componentId);
    return { ...snapshot, queues, outlets: count > 0 ? [...others, { ...this.outlet, count }] : others };
  }

  /** What the test sends to a dead end passes no outlet, so it is read from the queue where the engine can show that. */
  async send(engine: Engine, flowFiles: readonly FlowFileData[], hasQueued: boolean): Promise<void> {
    const { componentId } = this.outlet;
    await engine.send(componentId, flowFiles);
    const queued = hasQueued ? await engine.queued!(componentId) : undefined;
    await this.flowFiles(engine, 0);
    const known = new Set(this.#flowFiles.map(({ attributes }) => attributes['uuid']));
    const sent = queued?.filter(({ attributes }) => !known.has(attributes['uuid'])) ?? flowFiles;
    for (const flowFile of sent) this.#flowFiles.push(flowFile);
    this.#sent += sent.length;
  }

  async flowFiles(engine: Engine, offset: number): Promise<FlowFileData[]> {
    for (const feed of this.#feeds) {
      for (const flowFile of await engine.flowFiles(feed.outlet, feed.read)) {
        this.#flowFiles.push(flowFile);
        feed.read++;
      }
    }
    return this.#flowFiles.slice(offset);
  }
}
