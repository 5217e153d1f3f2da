import { keepsFiles, fileProcessorOf } from '../../catalog/file-processors';
import { isListener } from '../../catalog/sources';
import { takesNewInput } from '../../catalog/waiting';
import { monotonicMs } from '../../common/real-time';
import type { ProcessorNode } from '../../flow/graph';
import { outletKey, type SourceStatus } from '../../flow/runtime';
import type { ClusterState } from '../state/cluster-state';
import type { DeployedFlow } from '../state/deployed-flow';
import type { Observation } from '../state/observation';
import { keyOf } from '../state/polled-files';
import { jump, type Stop } from '../time/stops';

/** A FlowFile that has gone round a loop this often is taken to stay in it. */
export const MAX_LAPS = 20;
/** Longer than any check skips by default. */
const HELD_MS = 24 * 3_600_000;
/** A generator that cannot be held back never lets its flow rest, so that flow is watched only this long. */
const UNHELD_WATCH_MS = 500;
const LONGEST_MS = 60_000;

/** Lets what is on its way run to its end when a cluster is disposed, and tells when to stop waiting for it. */
export class Closing {
  readonly #state: ClusterState;
  readonly #patienceMs: number;
  readonly #startedAt = monotonicMs();
  readonly #held = new Set<string>();
  readonly #firstCounts = new Map<string, number>();
  readonly #loops = new Map<string, boolean>();
  #mostQueued = 1;

  /** It gives up when nothing has moved for `patienceMs`, as when a stub never answers. */
  constructor(state: ClusterState, patienceMs: number) {
    this.#state = state;
    this.#patienceMs = patienceMs;
  }

  /** Puts off each generator that has had its first run, and gives the observations without those that are idle. */
  async holdGenerators(observations: readonly Observation[]): Promise<Observation[]> {
    const atMs = this.#state.time.nowMs + HELD_MS;
    // The run that is under way may set its own next time, so a generator is put off in every round.
    const stops = observations.flatMap(({ deployed, snapshot }) =>
      snapshot.sources
        .filter((status) => deployed.isTimed && status.runs > 0 && generates(deployed, status))
        .map(({ componentId }): Stop => ({ deployed, componentId, atMs, reason: 'schedule' })),
    );
    const rest = observations.map(({ deployed, snapshot }) => {
      const sources = snapshot.sources.filter(
        (each) => each.active || !this.#held.has(keyOf(deployed, each.componentId)),
      );
      return { deployed, snapshot: { ...snapshot, sources } };
    });
    if (stops.length > 0) await jump(this.#state, this.#state.time.nowMs - 1, stops);
    for (const { deployed, componentId } of stops) this.#held.add(keyOf(deployed, componentId));
    return rest;
  }

  /** Whether what is left will never come to an end. `movedAt` is when anything last moved. */
  isEndless(observations: readonly Observation[], movedAt: number): boolean {
    const now = monotonicMs();
    const isUnheld = observations.some(
      ({ deployed, snapshot }) => !deployed.isTimed && snapshot.sources.some((each) => generates(deployed, each)),
    );
    const limitMs = isUnheld ? UNHELD_WATCH_MS : LONGEST_MS;
    return now - this.#startedAt > limitMs || now - movedAt > this.#patienceMs || this.#isCircling(observations);
  }

  #isCircling(observations: readonly Observation[]): boolean {
    const queued = observations.flatMap(({ snapshot }) => snapshot.queues).reduce((sum, { count }) => sum + count, 0);
    this.#mostQueued = Math.max(this.#mostQueued, queued);
    const laps = observations.flatMap(({ deployed, snapshot }) =>
      snapshot.outlets.map((outlet) => {
        const key = keyOf(deployed, outletKey(outlet));
        if (!this.#firstCounts.has(key)) this.#firstCounts.set(key, outlet.count);
        if (outlet.count - this.#firstCounts.get(key)! <= MAX_LAPS * this.#mostQueued) return false;
        if (!this.#loops.has(key)) this.#loops.set(key, deployed.index.reachedFrom([outlet]).has(outlet.componentId));
        return this.#loops.get(key)!;
      }),
    );
    return laps.includes(true);
  }
}

/** A GetFile that keeps its files reads them again in every run. */
function generates({ index }: DeployedFlow, { componentId }: SourceStatus): boolean {
  const node = index.components.get(componentId) as ProcessorNode;
  const rereads = fileProcessorOf(node)?.role === 'takes' && keepsFiles(node, index.graph);
  return rereads || (!takesNewInput(node) && !isListener(node));
}
