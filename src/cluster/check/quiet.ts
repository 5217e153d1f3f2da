import { isListener } from '../../catalog/sources';
import { nextCronMs, restMsOf, takesNewInput } from '../../catalog/waiting';
import { keepsFiles, pickUpDelayMs, pollingMs, readsFiles, watchedFolder } from '../../catalog/file-processors';
import type { FlowGraph, ProcessorNode } from '../../flow/graph';
import type { SourceStatus } from '../../flow/runtime';
import { INPUT } from '../../common/shared-paths';
import { epochMs, monotonicMs } from '../../common/real-time';
import type { DeployedFlow } from '../state/deployed-flow';
import { describeEnd, endsOf, type Observation } from '../state/observation';
import type { Inputs } from '../state/cluster-state';

/** A snapshot is not atomic: one, or two in a row, can miss a FlowFile that is on the move. */
const STILL_ROUNDS = 3;
/** A source that runs this often is taken to run all the time. */
const ALWAYS_DUE_MS = 100;
/** A source that produces this often would make a count depend on the machine's speed, so it is never taken as done. */
const FREQUENT_MS = 5000;
/** A run on a cron schedule may begin this long after its time. */
const CRON_LAG_MS = 1000;

/** Where a source stood when the cluster last moved. */
interface Mark {
  readonly status: SourceStatus;
  /** The runs that it takes from here until one has surely begun, and ended, after the mark. */
  runsNeeded: number;
  wasIdle: boolean;
}

/**
 * The proof that nothing more will come. The cluster is quiet when, over several rounds, no queue holds anything and no
 * count moves, and each source that is due has had a whole run since then, with nothing to show for it.
 */
export class QuietProof {
  readonly #patienceMs: number;
  readonly #isLeftOut: (deployed: DeployedFlow, source: ProcessorNode) => boolean;
  readonly #startedAt = monotonicMs();
  readonly #marks = new Map<string, Mark>();
  /** Sources that were seen to have files. One that takes its file just after a snapshot must not seem to have none. */
  readonly #owed = new Set<string>();
  #counts = '';
  #stillRounds = 0;
  /** When anything last moved. */
  movedAt = monotonicMs();

  /**
   * A source on a schedule is waited for only if it has input to read, and runs again within `patienceMs`.
   * `isLeftOut` names the file sources whose unread input is not this proof's concern.
   */
  constructor(patienceMs: number, isLeftOut: (deployed: DeployedFlow, source: ProcessorNode) => boolean = () => false) {
    this.#isLeftOut = isLeftOut;
    this.#patienceMs = patienceMs;
  }

  /** Nothing was queued in the last round, so a proof is under way. */
  get isStill(): boolean {
    return this.#stillRounds > 0;
  }

  /** The last round went on with the proof of the round before it. */
  get isUnbroken(): boolean {
    return this.#stillRounds > 1;
  }

  /** Takes the next round of snapshots, and gives what keeps the cluster from being quiet. */
  async findUnrest(observations: readonly Observation[], inputs: Inputs): Promise<string | undefined> {
    const counts = JSON.stringify([
      inputs.version,
      observations.map(({ snapshot }) => [snapshot.outlets, snapshot.expired]),
    ]);
    const busy = observations.find(({ snapshot }) => snapshot.queues.length > 0);
    if (counts !== this.#counts) this.movedAt = monotonicMs();
    if (counts !== this.#counts || busy || inputs.isWriting) {
      this.#counts = counts;
      this.#stillRounds = 0;
      this.#marks.clear();
      this.#owed.clear();
    }
    if (busy) return describeEnd(endsOf(busy).at(-1)!);
    if (inputs.isWriting) return 'the test is still writing input';

    let unrest = ++this.#stillRounds < STILL_ROUNDS ? 'FlowFiles are still on the move' : undefined;
    for (const { deployed, snapshot } of observations) {
      for (const status of snapshot.sources) {
        const reason = await this.#unrestOf(deployed, status, inputs);
        if (this.#stillRounds >= STILL_ROUNDS) unrest ??= reason;
      }
    }
    return unrest;
  }

  async #unrestOf(deployed: DeployedFlow, status: SourceStatus, inputs: Inputs): Promise<string | undefined> {
    const node = deployed.index.components.get(status.componentId) as ProcessorNode;
    const name = deployed.index.label(node.id);
    const isCron = node.schedule?.strategy === 'cron';
    if (status.runs === 0 && !isCron) return `${name} has not finished its first run`;

    const { graph } = deployed.index;
    const intervalMs = intervalOf(node, graph);
    const delayMs = readsFiles(node) ? pickUpDelayMs(node, graph) : 0;
    const patienceMs = isCron ? this.#patienceMs - (monotonicMs() - this.#startedAt) : this.#patienceMs;
    const folder = readsFiles(node) ? watchedFolder(node, graph) : undefined;
    // A polling interval is often just NiFi's default, so it is no reason to pass over input, however long it is.
    const isPolling = folder?.startsWith('/tmp/') && !keepsFiles(node, graph) && pollingMs(node, graph) > 0;
    const mayWait =
      readsFiles(node) &&
      intervalMs + delayMs > 0 &&
      (isPolling || intervalMs + delayMs < patienceMs) &&
      !this.#isLeftOut(deployed, node);
    const key = `${deployed.name} ${node.id}`;
    if (mayWait && !this.#owed.has(key) && (!folder?.startsWith('/tmp/') || (await inputs.areLeft(folder))))
      this.#owed.add(key);
    const isWorthWaiting = mayWait && this.#owed.has(key);
    // Any other folder is filled by a flow.
    const filledAt = `${folder}/`.startsWith(`${INPUT}/`) ? inputs.lastAt : Math.max(inputs.lastAt, this.movedAt);
    if (isWorthWaiting && monotonicMs() < filledAt + delayMs) return `${name} has yet to look at the latest input`;

    const tasks = node.concurrentTasks ?? 1;
    const mark = this.#marks.get(key) ?? { status, runsNeeded: tasks + 1, wasIdle: false };
    // Idle twice with the same count: no run that began before the mark is still to be counted.
    if (this.#marks.has(key) && !mark.status.active && !status.active && status.runs === mark.status.runs)
      mark.runsNeeded = 1;
    mark.wasIdle ||= !status.active;
    this.#marks.set(key, mark);

    const isFrequent = !isCron && intervalMs < FREQUENT_MS && !takesNewInput(node) && !isListener(node);
    const mayHold = status.buffers && !this.#isLeftOut(deployed, node);
    const isDue = intervalMs === 0 || mayHold || isWorthWaiting || isFrequent;
    // Engines count runs over a window of minutes, so in a long test the count can also fall.
    const hasRun = Math.abs(status.runs - mark.status.runs) >= mark.runsNeeded;
    if (isDue && !hasRun) return status.active ? `${name} is still at work` : `${name} has yet to run again`;
    // A file that has gone from its folder may be in the hands of a run that has just begun.
    const isIdle = readsFiles(node) && !isDue ? !status.active : mark.wasIdle;
    return isIdle || (isDue && tasks === 1) ? undefined : `${name} is still at work`;
  }
}

/** The longest that an idle source rests until its next run. */
function intervalOf(node: ProcessorNode, graph: FlowGraph): number {
  const now = epochMs();
  const cronMs = nextCronMs(node, graph, now - CRON_LAG_MS);
  if (cronMs !== undefined) return Math.max(1, cronMs - now);
  const restMs = restMsOf(node, graph);
  return restMs <= ALWAYS_DUE_MS ? 0 : restMs;
}
