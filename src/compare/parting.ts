import { posix } from 'node:path';
import { writesFiles } from '../catalog/file-processors';
import { groupBy } from '../common/collections';
import { FlowIndex, outletsFeeding } from '../flow/flow-index';
import { isProcessor } from '../flow/graph';
import { outletKey } from '../flow/runtime';
import type { Entry } from './match';
import type { Item, Recording } from './recording';

const uuidOf = ({ attributes }: Item): string => attributes?.['uuid'] ?? '';
const outletOf = ({ componentId = '', relationship = '' }: Item): string => outletKey({ componentId, relationship });

/** Where one FlowFile and its ancestors went, as far as it matters. */
export interface Trail {
  /** The component at which it left the flow, by its own side's id. */
  readonly exit: string | undefined;
  /** Its entries at the outlets before that. */
  readonly passed: readonly Entry[];
  /** Those that the other side lacks, though it has what the component was given. */
  readonly partings: readonly Entry[];
}

/** Follows what left one run back to the first outlets at which the other run has nothing like it. */
export class Tracer {
  readonly #index: FlowIndex;
  readonly #byUuid: ReadonlyMap<string, readonly Entry[]>;
  readonly #written: ReadonlyMap<string, readonly Entry[]>;
  readonly #sent: ReadonlyMap<string | undefined, Recording['provenance']>;
  readonly #parents = new Map<string, string[]>();
  readonly #feeds: ReadonlyMap<string, readonly { readonly from: string; readonly outlet: string }[]>;
  readonly #upstreams = new Map<string, Set<string>>();
  readonly #odd: ReadonlySet<Entry>;

  /** `odd` are the entries that the other side lacks, and `isOwn` tells a component that it lacks. */
  constructor(
    { graph, provenance }: Recording,
    entries: readonly Entry[],
    odd: readonly Entry[],
    isOwn: (id: string) => boolean,
  ) {
    this.#index = new FlowIndex(graph);
    const passed = entries.filter(({ raw }) => raw.kind === 'passed');
    const writers = new Set(
      graph.components
        .filter(isProcessor)
        .filter(writesFiles)
        .map(({ id }) => id),
    );
    this.#byUuid = groupBy(passed, ({ raw }) => uuidOf(raw));
    this.#written = groupBy(
      passed.filter(({ raw }) => writers.has(raw.componentId!)),
      ({ raw }) => posix.basename(raw.name),
    );
    this.#sent = groupBy(provenance, ({ transitUri = '' }) =>
      URL.canParse(transitUri) ? new URL(transitUri).href : undefined,
    );
    for (const { childUuids, parentUuids, flowFileUuid } of provenance)
      for (const child of childUuids) this.#parents.set(child, [...parentUuids, flowFileUuid]);
    const feeds = graph.connections.flatMap((each) =>
      outletsFeeding(each).map((outlet) => ({
        to: each.destinationId,
        from: each.sourceId,
        outlet: outletKey(outlet),
      })),
    );
    this.#feeds = groupBy(feeds, ({ to }) => to);
    // A new component that passes a FlowFile on as it came has made no difference.
    const isPassedOn = (entry: Entry): boolean =>
      isOwn(entry.raw.componentId!) &&
      (entry.raw.relationship === 'success' ||
        this.#index.isConnected({ componentId: entry.raw.componentId!, relationship: entry.raw.relationship! })) &&
      this.#byUuid.get(uuidOf(entry.raw))!.some((other) => other.key === entry.key && this.#leadsTo(other, entry));
    this.#odd = new Set(odd.filter((entry) => entry.raw.kind === 'passed' && !isPassedOn(entry)));
  }

  trailOf({ raw }: Entry): Trail {
    const { exit, uuids } = this.#originOf(raw);
    const family = new Set(uuids);
    for (const uuid of family) for (const parent of this.#parents.get(uuid) ?? []) family.add(parent);
    const upstream = this.#upstreamOf(exit ?? '');
    const passed = [...family]
      .flatMap((uuid) => this.#byUuid.get(uuid) ?? [])
      .filter((entry) => upstream.has(entry.raw.componentId!));
    const odd = passed.filter((entry) => this.#odd.has(entry));
    const oddOutlets = new Set(odd.map((entry) => outletOf(entry.raw)));
    const isFirst = ({ raw: { componentId } }: Entry): boolean =>
      !this.#feeds.get(componentId!)?.some(({ from, outlet }) => from !== componentId && oddOutlets.has(outlet));
    const first = odd.filter(isFirst);
    // In a loop, each component is given something odd in some lap.
    return { exit, passed, partings: first.length > 0 ? first : odd };
  }

  /** The place of a component on the way from the sources: the more that comes before it, the later. */
  depthOf(id: string): number {
    return this.#upstreamOf(id).size;
  }

  #leadsTo(from: Entry, to: Entry): boolean {
    return this.#feeds.get(to.raw.componentId!)?.some(({ outlet }) => outlet === outletOf(from.raw)) ?? false;
  }

  #originOf(item: Item): { exit: string | undefined; uuids: string[] } {
    if (item.kind === 'file') {
      const namesakes = this.#written.get(posix.basename(item.name)) ?? [];
      const alike = namesakes.filter(({ raw }) => raw.content.equals(item.content));
      const writes = alike.length > 0 ? alike : namesakes;
      const write = writes.find((entry) => this.#odd.has(entry)) ?? writes[0];
      return { exit: write?.raw.componentId, uuids: write ? [uuidOf(write.raw)] : [] };
    }
    if (item.kind === 'request') {
      const events = this.#sent.get(item.name.slice(item.name.indexOf(' ') + 1)) ?? [];
      return { exit: events[0]?.componentId, uuids: events.map(({ flowFileUuid }) => flowFileUuid) };
    }
    if (item.kind !== 'error') return { exit: item.componentId, uuids: [uuidOf(item)] };
    const odd = [...this.#odd].filter(({ raw }) => raw.componentId === item.componentId);
    return { exit: item.componentId, uuids: odd.slice(0, 1).map(({ raw }) => uuidOf(raw)) };
  }

  #upstreamOf(id: string): Set<string> {
    if (!this.#upstreams.has(id)) {
      const reached = new Set([id]);
      for (const each of reached) for (const { from } of this.#feeds.get(each) ?? []) reached.add(from);
      this.#upstreams.set(id, reached);
    }
    return this.#upstreams.get(id)!;
  }
}
