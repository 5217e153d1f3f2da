import { withDeadline } from '../../common/deadline';
import { BRIEF_REST_MS, type Agenda, type Due, type Jump } from '../../flow/time';
import type { ClusterState } from '../state/cluster-state';
import type { DeployedFlow } from '../state/deployed-flow';
import { keyOf, type FileWait } from '../state/polled-files';
import { isDelivering, mayDeliver } from './deliveries';

const ANSWER_MS = 30_000;
/** A step for a wait of unknown length is this share of the wait so far, so it ends at most that much too late. */
const UNKNOWN_STEP_SHARE = 0.1;

/** A moment at which the clock must stop. */
export interface Stop extends Due {
  readonly deployed: DeployedFlow;
}

/** Finds the moments at which something is due in a cluster, for one check or one `advance`. */
export class Stops {
  readonly #state: ClusterState;
  /** The next poll of each file source, and its folder, as they were at the last look. */
  readonly #comingPolls = new Map<string, { readonly atMs: number; readonly wait: FileWait }>();
  #progress = '';
  #stillSinceMs = 0;

  constructor(state: ClusterState) {
    this.#state = state;
  }

  /** Earliest first. Nothing if an engine is at work, data is on its way, or the test or a stub is busy. */
  async find(limitMs: number, files: () => Promise<readonly FileWait[]>): Promise<Stop[] | undefined> {
    const state = this.#state;
    const flows = state.deployments.filter(({ isRunning, capabilities }) => isRunning && capabilities.hasClock);
    const { inputVersion } = state;
    const look = async (): Promise<Agenda[] | undefined> => {
      const asking = Promise.all(flows.map(({ engine }) => engine.settle!(limitMs)));
      const agendas = await withDeadline(state.untilEnded(asking), limitMs + ANSWER_MS, 'an engine did not answer');
      return agendas.every(Boolean) ? (agendas as Agenda[]) : undefined;
    };
    const progressOf = (agendas: readonly Agenda[] = []): string => String(agendas.map(({ progress }) => progress));

    const agendas = await look();
    if (!agendas) return undefined;
    if (mayDeliver(state) && (await state.untilEnded(isDelivering(state, flows, agendas)))) return undefined;
    // A receiver may have been seen just before a FlowFile or a message came, and its sender just after.
    const progress = progressOf(agendas);
    if ((flows.length > 1 || mayDeliver(state)) && progressOf(await look()) !== progress) return undefined;
    const waits = await files();
    if (state.inputVersion !== inputVersion || state.isBusy) return undefined;

    const { nowMs } = state.time;
    if (progress !== this.#progress || this.#stillSinceMs === 0) this.#stillSinceMs = nowMs;
    this.#progress = progress;
    const guessMs = nowMs + Math.ceil(Math.max(BRIEF_REST_MS, (nowMs - this.#stillSinceMs) * UNKNOWN_STEP_SHARE));
    const stops = flows.flatMap((deployed, index) =>
      agendas[index]!.due.map((due): Stop => {
        return { ...due, deployed, atMs: due.reason === 'unknown' ? Math.max(due.atMs, guessMs) : due.atMs };
      }),
    );
    for (const wait of waits) this.#notePastPoll(wait, stops);
    for (const { deployed, node, ripeAtMs } of waits) {
      if (ripeAtMs !== undefined) stops.push({ deployed, componentId: node.id, atMs: ripeAtMs, reason: 'file age' });
    }
    return stops.sort((first, second) => first.atMs - second.atMs);
  }

  /** The clock runs on between jumps, so a poll that was just ahead may have come with no jump to it. */
  #notePastPoll(wait: FileWait, stops: readonly Stop[]): void {
    const { deployed, node } = wait;
    const next = stops.find(
      (stop) => stop.deployed === deployed && stop.componentId === node.id && /^(schedule|yield)$/.test(stop.reason),
    );
    if (!next) return;
    const before = this.#comingPolls.get(keyOf(deployed, node.id));
    if (before && next.atMs > before.atMs + BRIEF_REST_MS / 2) before.wait.notePoll();
    this.#comingPolls.set(keyOf(deployed, node.id), { atMs: next.atMs, wait });
  }
}

/** Moves the cluster's clock and every engine's, and gives the length of the jump. */
export async function jump(state: ClusterState, moment: number, postponed: readonly Stop[] = []): Promise<number> {
  const toMs = Math.ceil(moment);
  // First, so that a stub never reads an earlier time than the flow that calls it.
  const byMs = state.time.jumpTo(toMs);
  const jumpOf = (flow: DeployedFlow): Jump => ({
    toMs,
    postponed: postponed
      .filter(({ deployed }) => deployed === flow)
      .map(({ componentId, atMs }) => ({ componentId, atMs })),
  });
  const jumps = state.deployments.filter(({ isTimed }) => isTimed).map((flow) => flow.engine.jump!(jumpOf(flow)));
  await withDeadline(state.untilEnded(Promise.all(jumps)), ANSWER_MS, 'an engine did not answer');
  return byMs;
}
