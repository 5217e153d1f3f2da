import { groupBy } from '../../common/collections';
import type { Engine, LoadedFlow } from '../../engines/engine';
import { leavesEngine, type ConnectionNode } from '../../flow/graph';
import { outletKey, type FlowFileData, type Outlet, type Snapshot } from '../../flow/runtime';
import { FlowIndex, outletsFeeding } from '../../flow/flow-index';
import { wrapEngine } from './wrapped-engine';

/**
 * Gives an outlet to each port by which FlowFiles leave the engine, so that a test can receive from it as from any other.
 * What waits at an output port that nobody pulls from has come to its end, and does not keep the cluster from being quiet.
 * So it is at a dead-end funnel, once the test has named it. In the engine, both keep their queues.
 */
export function withExits(
  engine: Engine,
  flow: LoadedFlow,
  isEnd: (portOrFunnelId: string) => boolean,
): { engine: Engine; flow: LoadedFlow } {
  const incoming = groupBy(flow.graph.connections, ({ destinationId }) => destinationId);
  const index = new FlowIndex(flow.graph);
  const exits = flow.graph.components
    .filter((node) => leavesEngine(node) || index.isDeadEnd(node.id))
    .map(
      ({ id, kind }) =>
        new Exit(id, incoming.get(id) ?? [], index.isDeadEnd(id), () => kind !== 'remote-input-port' && isEnd(id)),
    );
  if (exits.length === 0) return { engine, flow };

  const overrides: Partial<Engine> = {
    snapshot: async () => exits.reduce((snapshot, exit) => exit.addTo(snapshot), await engine.snapshot()),
    flowFiles: (outlet, offset) =>
      exits.find((exit) => exit.outlet.componentId === outlet.componentId)?.flowFiles(engine, offset) ??
      engine.flowFiles(outlet, offset),
  };
  const others = flow.outlets.filter(({ componentId }) => !index.isDeadEnd(componentId));
  return {
    engine: wrapEngine(engine, (method, call) => overrides[method] ?? call),
    flow: { ...flow, outlets: [...others, ...exits.map(({ outlet }) => outlet)] },
  };
}

class Exit {
  readonly outlet: Outlet;
  readonly #queueIds: ReadonlySet<string>;
  readonly #feeds: readonly { readonly outlet: Outlet; read: number }[];
  readonly #isEnd: () => boolean;
  readonly #flowFiles: FlowFileData[] = [];

  constructor(portId: string, connections: readonly ConnectionNode[], isDeadEnd: boolean, isEnd: () => boolean) {
    this.outlet = { componentId: portId, relationship: '' };
    // What the test sent waits in a queue that has the id of its destination.
    this.#queueIds = new Set([portId, ...connections.map(({ id }) => id)]);
    // Engines give what the test sent to a dead end by that funnel's own outlet.
    const outlets = [...connections.flatMap(outletsFeeding), ...(isDeadEnd ? [this.outlet] : [])];
    this.#feeds = outlets.map((outlet) => ({ outlet, read: 0 }));
    this.#isEnd = isEnd;
  }

  addTo(snapshot: Snapshot): Snapshot {
    const isOurs = ({ connectionId }: { connectionId: string }): boolean => this.#queueIds.has(connectionId);
    const queues = this.#isEnd() ? snapshot.queues.filter((queue) => !isOurs(queue)) : snapshot.queues;
    const counts = new Map(snapshot.outlets.map((outlet) => [outletKey(outlet), outlet.count]));
    const fed = this.#feeds.reduce((sum, { outlet }) => sum + (counts.get(outletKey(outlet)) ?? 0), 0);
    const count = [...queues, ...snapshot.expired].filter(isOurs).reduce((rest, each) => rest - each.count, fed);
    const others = snapshot.outlets.filter(({ componentId }) => componentId !== this.outlet.componentId);
    return { ...snapshot, queues, outlets: count > 0 ? [...others, { ...this.outlet, count }] : others };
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
