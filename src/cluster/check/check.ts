import { withDeadline } from '../../common/deadline';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import { checkKinds, TEXTS } from '../../common/options';
import { monotonicMs } from '../../common/real-time';
import { outletKey } from '../../flow/runtime';
import type { SandboxFiles } from '../../sandbox/files';
import type { Mismatch } from '../../validators/validator';
import { pullUnderWay } from '../links/pulls';
import { awaitedBy } from '../links/site-to-site';
import type { ClusterState } from '../state/cluster-state';
import { describeEnd, endsOf, isLoss, type FlowFileEnd, type Observation } from '../state/observation';
import { durationMs } from '../../flow/moments';
import { milliseconds, type CheckLimits } from '../state/options';
import { Skipper } from '../time/skipper';
import { Waiting } from '../time/waiting';
import { doubtAboutAbsence } from './absence';
import type { Goal, Judgement } from './goal';
import { Pacer } from './pacer';
import { QuietProof } from './quiet';
import { verdictOf, type Findings } from './verdict';

export const DEFAULT_TIMEOUT_MS = 5000;
const DEFAULT_MAX_SKIP = '1 hour';
/** Skipping takes real time too, so each skip moves the deadline by this share of its length. */
const DEADLINE_SHARE_OF_SKIP = 1 / 200;
/** An engine has this long past the deadline to answer the last round. */
export const ANSWER_GRACE_MS = 10_000;

/** Why a check failed, and how things stood. */
export interface Shortfall {
  /** Absent where the mismatch says it all. */
  readonly cause?: string;
  readonly mismatch?: Mismatch;
  readonly observations: readonly Observation[];
  readonly timeoutMs: number;
}

export type Outcome = { readonly pass: true } | { readonly pass: false; readonly shortfall: Shortfall };

/** One wait for a goal. It looks at the cluster round after round, until `verdictOf` says pass or fail. */
export class Check {
  readonly #state: ClusterState;
  readonly #files: SandboxFiles;
  readonly #goal: Goal;
  readonly #timeoutMs: number;
  readonly #waiting: Waiting;
  readonly #skipper: Skipper;
  readonly #proof: QuietProof;
  #deadline: number;
  #observations: readonly Observation[] = [];
  #judged: Judgement | undefined;
  #metAt: number | undefined;

  /** The time-out starts when the flows are running. */
  static async run(state: ClusterState, files: SandboxFiles, goal: Goal, options: CheckLimits): Promise<Outcome> {
    while (state.deploying.size > 0) await Promise.allSettled(state.deploying);
    const check = new Check(state, files, goal, options);
    try {
      return await check.#untilVerdict();
    } catch (error) {
      if (await state.mayHaveDied(error)) return check.#fail(state.damage);
      if (codeOf(error) === 'TIMEOUT') return check.#fail(messageOf(error));
      throw error;
    }
  }

  private constructor(state: ClusterState, files: SandboxFiles, goal: Goal, options: CheckLimits) {
    checkKinds('A check', options, { waiting: TEXTS });
    const { timeoutMs = DEFAULT_TIMEOUT_MS, waiting = [], maxSkip = DEFAULT_MAX_SKIP } = options;
    this.#state = state;
    this.#files = files;
    this.#goal = goal;
    this.#timeoutMs = milliseconds(timeoutMs, 'timeoutMs');
    this.#deadline = monotonicMs() + timeoutMs;
    this.#waiting = new Waiting(waiting, state.deployments);
    this.#skipper = new Skipper(state, files, this.#waiting, durationMs(maxSkip, 'maxSkip'));
    this.#proof = new QuietProof(timeoutMs, (deployed, node) => this.#skipper.answersFor(deployed, node));
  }

  async #untilVerdict(): Promise<Outcome> {
    const pacer = new Pacer(this.#files, this.#state.ended);
    for (let lastReason = ''; ;) {
      if (this.#state.isDisposed) throw new TestkitError('DISCONNECTED', 'The cluster was disposed during a check.');
      const findings = await this.#round();
      const verdict = verdictOf(findings);
      if (verdict.kind === 'pass') return { pass: true };
      if (verdict.kind === 'fail') return this.#fail(verdict.cause);
      if (verdict.reason !== lastReason) this.#state.trace('check', `waiting: ${(lastReason = verdict.reason)}`);
      const skip =
        findings.notReady !== undefined
          ? undefined
          : await this.#skipper.next({
              observations: this.#observations,
              isSatisfied: findings.atLeast && findings.isMet,
              lacksInput: findings.unrest === undefined && !findings.isMet,
              leftMs: this.#deadline - monotonicMs(),
            });
      if (skip?.kind === 'too far') return this.#fail(skip.cause);
      if (skip) {
        this.#deadline += skip.byMs * DEADLINE_SHARE_OF_SKIP;
        continue;
      }
      await pacer.rest({
        stillSince: this.#proof.movedAt,
        isBusy: this.#observations.some(({ snapshot }) => snapshot.queues.length > 0),
        deadline: this.#deadline,
      });
    }
  }

  /** Asks only what can still matter: a damaged or busy cluster's output is not read for an exact goal. */
  async #round(): Promise<Findings> {
    const state = this.#state;
    const { atLeast } = this.#goal;
    const overdueMs = monotonicMs() - this.#deadline;
    const unmet = { atLeast, isMet: false, overdueMs };
    const inputs = state.inputs(this.#files);
    this.#judged = undefined;
    if (!state.death) this.#observations = await observe(state, Math.max(0, -overdueMs) + ANSWER_GRACE_MS);
    const observations = this.#observations;

    const loss = observations.flatMap(endsOf).find((end) => isLoss(end) && !isReceivedBy(this.#goal, end));
    const damage = state.damage ?? (loss && describeEnd(loss));
    const notReady = whyNotReady(state, this.#goal);
    if (damage !== undefined || notReady !== undefined) return { ...unmet, damage, notReady };

    const unrest =
      (await this.#proof.findUnrest(this.#waiting.leaveOut(observations), inputs)) ??
      pullUnderWay(observations) ??
      (await this.#skipper.findUnrest(observations));
    const isQuiet = unrest === undefined;
    const motion = { unrest, isSettling: !isQuiet && this.#proof.isStill };
    if (!isQuiet && !atLeast) return { ...unmet, ...motion };

    const { mismatch, isEmpty } = (this.#judged = await this.#goal.judge({ isQuiet }));
    const isMet = mismatch === undefined;
    const doubt = isMet && isEmpty ? (unrest ?? (await doubtAboutAbsence(observations, this.#files))) : undefined;
    // Flows that only wait for a later time can lose nothing now, so there is nothing to watch for.
    const watchedMs = (since: number): number =>
      this.#skipper.isAtRest(observations) ? Infinity : monotonicMs() - since;
    const metForMs = this.#metAt === undefined ? undefined : watchedMs(this.#metAt);
    if (isMet && doubt === undefined) this.#metAt ??= monotonicMs();
    // A container may have died while the goal was judged.
    return { ...unmet, ...motion, isMet, doubt, metForMs, damage: state.damage };
  }

  async #fail(cause: string | undefined): Promise<Outcome> {
    const { mismatch } = this.#judged ?? (await this.#goal.judge({ isQuiet: false }).catch((): Judgement => ({})));
    return {
      pass: false,
      shortfall: { cause, mismatch, observations: this.#observations, timeoutMs: this.#timeoutMs },
    };
  }
}

function isReceivedBy(
  { receives }: Goal,
  { deployment, componentId, relationship = '', afterwards }: FlowFileEnd,
): boolean {
  const outlets = afterwards?.passed ?? [{ componentId, relationship }];
  return deployment === receives?.deployed.name && outlets.map(outletKey).includes(outletKey(receives.outlet));
}

function whyNotReady({ deployments, deploying }: ClusterState, { needsNoFlow }: Goal): string | undefined {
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
