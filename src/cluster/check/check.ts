import { withDeadline } from '../../common/deadline';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import { monotonicMs } from '../../common/real-time';
import type { Mismatch } from '../../validators/validator';
import { doubtAboutAbsence } from './absence';
import { describeEnd, endsOf, isLoss, type FlowFileEnd, type Observation } from '../state/observation';
import { Pacer } from './pacer';
import { pullUnderWay } from '../links/pulls';
import { QuietProof } from './quiet';
import type { OpenSandbox, ClusterState } from '../state/cluster-state';
import { awaitedBy } from '../links/site-to-site';

export const DEFAULT_TIMEOUT_MS = 5000;
/** Once an at-least check has what it wants, it watches this long for a loss, unless the cluster goes quiet first. */
const LOSS_WATCH_MS = 500;
/** An engine that is slow to answer still gets its last word. */
export const ANSWER_GRACE_MS = 10_000;

/** What a check waits for. */
export interface Goal {
  readonly atLeast: boolean;
  /** It may be about a service alone. */
  readonly needsNoFlow?: boolean;
  judge(moment: { readonly isQuiet: boolean; readonly observations: readonly Observation[] }): Promise<Judgement>;
  /** A loss that the test is looking at, and so has seen. */
  excuses?(end: FlowFileEnd): boolean;
}

export interface Judgement {
  readonly mismatch?: Mismatch;
  /** The goal is met by there being nothing, which proves something only if the input was read. */
  readonly isEmpty?: boolean;
}

/** Why a check failed, and how things stood. */
export interface Shortfall {
  /** Absent where the mismatch says it all. */
  readonly cause?: string;
  readonly mismatch?: Mismatch;
  readonly observations: readonly Observation[];
  readonly timeoutMs: number;
}

/** Waits for a goal under the rules that make a pass a proof. Gives nothing on a pass. */
export async function check(
  state: ClusterState,
  { files }: OpenSandbox,
  goal: Goal,
  timeoutMs: number,
): Promise<Shortfall | undefined> {
  while (state.deploying.size > 0) await Promise.allSettled(state.deploying);
  const deadline = monotonicMs() + timeoutMs;
  const proof = new QuietProof(timeoutMs);
  const pacer = new Pacer(files, state.ended);
  let observations: readonly Observation[] = [];
  let metAt: number | undefined;

  const fail = async (cause: string | undefined, judged?: Judgement): Promise<Shortfall> => {
    const { mismatch } = judged ?? (await goal.judge({ isQuiet: false, observations }).catch((): Judgement => ({})));
    return { cause, mismatch, observations, timeoutMs };
  };

  try {
    for (;;) {
      if (state.isDisposed) throw new TestkitError('DISCONNECTED', 'The cluster was disposed during a check.');
      if (state.death) return await fail(`"${state.death.name}" ${state.death.reason}`);
      const isLate = monotonicMs() >= deadline;
      const inputs = state.inputs(files);
      observations = await observe(state, Math.max(0, deadline - monotonicMs()) + ANSWER_GRACE_MS);
      if (state.death) continue;
      if (state.fault !== undefined) return await fail(state.fault);
      const loss = observations.flatMap(endsOf).find((end) => isLoss(end) && !goal.excuses?.(end));
      if (loss) return await fail(describeEnd(loss));

      const obstacle = obstacleOf(state, goal);
      const unrest = obstacle ?? (await proof.update(observations, inputs)) ?? pullUnderWay(observations);
      const isQuiet = unrest === undefined;
      const isDue = isQuiet || (goal.atLeast && obstacle === undefined);
      const judged = isDue ? await goal.judge({ isQuiet, observations }) : undefined;
      const isMet = judged !== undefined && !judged.mismatch;
      const doubt = isMet && judged.isEmpty ? (unrest ?? (await doubtAboutAbsence(observations, files))) : undefined;
      if (isMet && doubt === undefined && !state.death) {
        // The round that passes an at-least check must have begun after the goal was met, or it could miss a loss.
        if (isQuiet || (metAt !== undefined && (isLate || monotonicMs() - metAt > LOSS_WATCH_MS))) return undefined;
        metAt ??= monotonicMs();
      } else if (
        isLate &&
        !(obstacle === undefined && !isQuiet && proof.isStill && monotonicMs() < deadline + LOSS_WATCH_MS)
      ) {
        const never = isQuiet || goal.atLeast ? undefined : `the cluster did not go quiet: ${unrest}`;
        return await fail(obstacle ?? doubt ?? never, judged);
      }
      await pacer.rest({
        stillSince: proof.movedAt,
        isBusy: observations.some(({ snapshot }) => snapshot.queues.length > 0),
        deadline,
      });
    }
  } catch (error) {
    if (await state.mayHaveDied(error)) return await fail(`"${state.death!.name}" ${state.death!.reason}`);
    if (codeOf(error) === 'TIMEOUT') return await fail(messageOf(error));
    throw error;
  }
}

function obstacleOf({ deployments, deploying }: ClusterState, { needsNoFlow }: Goal): string | undefined {
  if (deploying.size > 0) return 'a flow is still being deployed';
  if (deployments.length === 0 && !needsNoFlow) return 'no flow has been deployed';
  const waiting = deployments.find(({ starting }) => !starting);
  return waiting && awaitedBy(waiting, deployments);
}

export async function observe(state: ClusterState, timeoutMs: number): Promise<Observation[]> {
  const running = state.deployments.filter(({ isRunning }) => isRunning);
  const pending = new Set(running.map(({ name }) => `"${name}"`));
  const snapshots = running.map(async (deployed) => {
    const snapshot = (deployed.lastSnapshot = await deployed.engine.snapshot());
    pending.delete(`"${deployed.name}"`);
    return { deployed, snapshot };
  });
  const round = Promise.race([Promise.all(snapshots), state.ended.then(() => [])]);
  return withDeadline(round, timeoutMs, () => `${[...pending].join(' and ')} did not answer`);
}
