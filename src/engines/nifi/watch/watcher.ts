import { isListener } from '../../../catalog/sources';
import { TestkitError } from '../../../common/errors';
import { defined } from '../../../common/options';
import { Turns } from '../../../common/turns';
import type { FlowGraph, ProcessorNode } from '../../../flow/graph';
import type { FlowFileData, Outlet, ProvenanceEvent, QueueStatus, Snapshot } from '../../../flow/runtime';
import type { ImportedFlow } from '../imported-flow';
import { terminatedOn } from '../internals';
import { heldCount, heldPaths, unfinishedBytes, unreadCount, type Unfinished } from './held-input';
import { Inlets } from './inlets';
import { valuesIn, type FilePart, type Journal } from './journal';
import { Moves, type Move } from './moves';

/** More than this would not fit in the memory of a test, as objects. */
const MAX_PROVENANCE_MB = 256;

const QUEUE_STATES = {
  HEAD_OF_QUEUE_PENALIZED: 'penalized',
  ACTIVE_QUEUE_EMPTY: 'held',
  FLOWFILE_AVAILABLE: 'waiting',
} as const;

/** The answer of the agent's command of that name, in NiFi's ids. */
interface Status {
  readonly sockets: string;
  readonly unfinished: Unfinished;
  readonly sources: readonly (readonly [runs: number, active: boolean, held: (number | string)[][]])[];
  readonly uncommitted: Readonly<Record<string, number>>;
  readonly queues: readonly (readonly [id: string, count: number, bytes: number, keyof typeof QUEUE_STATES])[];
  /** The unread moves in base64, unless they are many. */
  readonly moves: string;
  readonly movesEnd: number;
  readonly provenanceEnd: number;
}

type Copy = readonly [attributes: Record<string, string>, content: FilePart | null];
type Event = readonly [
  type: string,
  uuid: string,
  parentUuids: string[],
  childUuids: string[],
  componentId: string,
  attributes: Record<string, string>,
  relationship: string | null,
  transitUri: string | null,
  details: string | null,
];

/** Shows a flow as the agent in NiFi's JVM sees it. */
export class Watcher {
  readonly inlets: Inlets;
  readonly #flow: ImportedFlow;
  readonly #journal: Journal;
  readonly #sources: readonly ProcessorNode[];
  readonly #moves: Moves;
  /** Each move must be read once. */
  readonly #turns = new Turns();
  #movesRead = 0;

  /** `graph` is the user's. */
  constructor(flow: ImportedFlow, graph: FlowGraph, sources: readonly ProcessorNode[], journal: Journal) {
    this.#flow = flow;
    this.#journal = journal;
    this.#sources = sources;
    this.inlets = new Inlets(flow, journal.agent);
    this.#moves = new Moves(flow, graph, this.inlets.targets);
  }

  /** Rejects, naming the field, if a listener of this NiFi keeps its input elsewhere than expected. */
  async verify(): Promise<void> {
    if (this.#sources.some((node) => heldPaths(node).length > 0)) await this.#look();
  }

  async snapshot(): Promise<Snapshot> {
    const status = await this.#look();
    const { targets } = this.inlets;
    const queues = status.queues.flatMap(([id, count, bytes, availability]): QueueStatus | [] => {
      const connectionId = targets.get(id) ?? this.#moves.ownId(id);
      return connectionId === undefined ? [] : { connectionId, count, bytes, state: QUEUE_STATES[availability] };
    });
    // A processor that the test has sent to has a connection, and is no longer a source.
    const fed = new Set(targets.values());
    const sources = this.#sources
      .map((node, at) => ({
        componentId: node.id,
        runs: status.sources[at]![0],
        active: status.sources[at]![1],
        unfinishedBytes: unfinishedBytes(node, this.#flow.graph, status.unfinished),
      }))
      .filter(({ componentId }) => !fed.has(componentId));
    return { queues: [...queues, ...this.#held(status, queues)], sources, ...this.#moves.status() };
  }

  async flowFiles(outlet: Outlet, offset: number): Promise<FlowFileData[]> {
    await this.#look();
    const { offsets = [], lengths = [] } = this.#moves.departuresBy(outlet) ?? {};
    const { flowFiles: path } = this.#journal.paths;
    const lines = offsets.slice(offset).map((start, at): FilePart => [path, start, lengths[offset + at]!]);
    const flowFiles: FlowFileData[] = [];
    for await (const text of this.#journal.lines(lines)) {
      const copies = valuesIn<Copy>(text);
      const bytes = await this.#journal.read(copies.map(([, content]) => content).filter((part) => part !== null));
      let end = 0;
      for (const [attributes, content] of copies)
        flowFiles.push({ attributes, content: bytes.subarray(end, (end += content?.[2] ?? 0)) });
    }
    return flowFiles;
  }

  async provenance(): Promise<ProvenanceEvent[]> {
    const { provenanceEnd } = await this.#look();
    if (provenanceEnd > MAX_PROVENANCE_MB * 2 ** 20) {
      throw new TestkitError(
        'ENGINE_FAILED',
        `The flow has over ${MAX_PROVENANCE_MB} MB of provenance, which is too much to give whole. Test it with less input.`,
      );
    }
    const events: ProvenanceEvent[] = [];
    for await (const text of this.#journal.lines([[this.#journal.paths.provenance, 0, provenanceEnd]])) {
      for (const [type, flowFileUuid, parentUuids, childUuids, nifiId, attributes, ...texts] of valuesIn<Event>(text)) {
        const componentId = this.#moves.ownId(nifiId);
        if (componentId === undefined) continue;
        const [relationship, transitUri, details] = texts.map((each) => each ?? undefined);
        const more = { relationship, transitUri, details, terminatedOn: terminatedOn(type, details) };
        events.push(defined({ type, componentId, flowFileUuid, attributes, parentUuids, childUuids, ...more }));
      }
    }
    return events;
  }

  /** Work that no queue shows: a listener's messages, and FlowFiles that were made in a session that is still open. */
  #held({ sockets, sources, uncommitted }: Status, queues: readonly QueueStatus[]): QueueStatus[] {
    const counts = new Map(Object.entries(uncommitted).map(([nifiId, count]) => [this.#moves.ownId(nifiId), count]));
    for (const [at, node] of this.#sources.entries()) {
      const unread = unreadCount(node, this.#flow.graph, sockets);
      counts.set(node.id, Math.max(counts.get(node.id) ?? 0, heldCount(sources[at]![2]), unread));
    }
    const isQueued = (id: string): boolean => queues.some(({ connectionId }) => connectionId === id);
    const showsInQueue = (componentId: string): boolean =>
      isQueued(componentId) ||
      this.#flow.graph.connections.some(({ id, destinationId }) => destinationId === componentId && isQueued(id));
    return [...counts].flatMap(([id, count]) =>
      id === undefined || count === 0 || showsInQueue(id) ? [] : { connectionId: id, count, bytes: 0, state: 'held' },
    );
  }

  #look(): Promise<Status> {
    return this.#turns.take(async () => {
      const from = this.#movesRead;
      const sources = this.#sources.map((node) => [this.#flow.nifiId(node.id), ...heldPaths(node)].join(' '));
      const status = await this.#journal.agent.ask<Status>(
        'Status',
        from,
        String(this.#sources.some(isListener)),
        ...sources,
      );
      const unread: FilePart = [this.#journal.paths.moves, from, status.movesEnd - from];
      for await (const text of status.moves === '' ? this.#journal.lines([unread]) : [atob(status.moves)]) {
        for (const move of valuesIn<Move>(text)) this.#moves.add(move);
        this.#movesRead += text.length;
      }
      return status;
    });
  }
}
