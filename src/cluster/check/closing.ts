import { keepsFiles, fileProcessorOf } from '../../catalog/file-processors';
import { isListener } from '../../catalog/sources';
import { takesNewInput } from '../../catalog/waiting';
import { monotonicMs } from '../../common/real-time';
import type { ProcessorNode } from '../../flow/graph';
import { outletKey, type SourceStatus } from '../../flow/runtime';
import { statelessGroupsOf } from '../../flow/stateless';
import type { ClusterState } from '../state/cluster-state';
import type { DeployedFlow } from '../state/deployed-flow';
import { historyOf } from '../state/history';
import type { Observation } from '../state/observation';
import { keyOf } from '../state/polled-files';
import { destinationOf } from '../time/waiting';

/** A FlowFile that has gone round a loop this often is taken to stay in it. */
export const MAX_LAPS = 20;
/** Each may take a whole timeout to come about, so a FlowFile gets fewer of these. */
const MAX_ROLLBACKS = 2;
/** Longer than any check skips by default. */
const HELD_MS = 24 * 3_600_000;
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

  /** Holds back each generator that has had its first run, and gives the observations without those that are idle. */
  async holdGenerators(observations: readonly Observation[]): Promise<Observation[]> {
    const rest = observations.map(({ deployed, snapshot }) => {
      const sources = snapshot.sources.filter(
        (each) => each.active || !this.#held.has(keyOf(deployed, each.componentId)),
      );
      return { deployed, snapshot: { ...snapshot, sources } };
    });
    await this.#state.untilEnded(Promise.all(observations.map((each) => this.#hold(each))));
    return rest;
  }

  /** Whether what is left will never come to an end. `movedAt` is when anything last moved. */
  isEndless(observations: readonly Observation[], movedAt: number): boolean {
    return this.isOverdue || monotonicMs() - movedAt > this.#patienceMs || this.#isCircling(observations);
  }

  /**
   * The processor that has been working on its FlowFiles since `movedAt`, if that is why nothing has moved. It may yet
   * lose them. One that waits for a stub or for the end of an outage waits for the test, which has ended.
   */
  slowProcessorIn(observations: readonly Observation[], movedAt: number): string | undefined {
    const { hasFault, lastCheck } = historyOf(this.#state);
    if (monotonicMs() - movedAt <= this.#patienceMs) return undefined;
    if (this.#state.isBusy || hasFault || lastCheck?.outcome === 'failure') return undefined;
    return observations.flatMap(({ deployed, snapshot: { queues, sources } }) =>
      queues
        .filter(({ state }) => state === 'held' && deployed.capabilities.hasClock)
        .map(({ connectionId }) => destinationOf(deployed, connectionId))
        .filter((id) => !sources.some(({ componentId }) => componentId === id))
        .map((id) => deployed.index.label(id)),
    )[0];
  }

  get isOverdue(): boolean {
    return monotonicMs() - this.#startedAt > LONGEST_MS;
  }

  async #hold({ deployed, snapshot }: Observation): Promise<void> {
    const ids = snapshot.sources
      .filter((status) => status.runs > 0 && generates(deployed, status))
      .map(({ componentId }) => componentId);
    const { engine, capabilities, isTimed } = deployed;
    const { nowMs } = this.#state.time;
    if (!capabilities.hasClock) {
      for (const id of ids) if (!this.#held.has(keyOf(deployed, id))) await engine.stopSource!(id);
    } else if (ids.length > 0) {
      // The run that is under way may set its own next time, so a generator is put off in every round.
      const postponed = ids.map((componentId) => ({ componentId, atMs: nowMs + HELD_MS }));
      await engine.jump!({ toMs: isTimed ? nowMs - 1 : 0, postponed });
    }
    for (const id of ids) this.#held.add(keyOf(deployed, id));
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
    return laps.includes(true) || observations.some((each) => this.#keepsRollingBack(each));
  }

  /** A rollback leaves no count at any outlet, only an error of its group. */
  #keepsRollingBack({ deployed, snapshot: { errors = [] } }: Observation): boolean {
    const stateless = statelessGroupsOf(deployed.index.graph);
    const count = errors.reduce((sum, each) => sum + (stateless.has(each.componentId ?? '') ? each.count : 0), 0);
    const key = keyOf(deployed, 'rollbacks');
    if (!this.#firstCounts.has(key)) this.#firstCounts.set(key, count);
    return count - this.#firstCounts.get(key)! >= MAX_ROLLBACKS * this.#mostQueued;
  }
}

/** A GetFile that keeps its files reads them again in every run. */
function generates({ index }: DeployedFlow, { componentId }: SourceStatus): boolean {
  const node = index.components.get(componentId) as ProcessorNode;
  const rereads = fileProcessorOf(node)?.role === 'takes' && keepsFiles(node, index.graph);
  return rereads || (!takesNewInput(node) && !isListener(node));
}
