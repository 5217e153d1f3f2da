import { advice } from '../../common/advice';
import { withDeadline } from '../../common/deadline';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import { checkKinds } from '../../common/options';
import { monotonicMs } from '../../common/real-time';
import { listed } from '../../common/text';
import { SELECTORS, type Selector } from '../../flow/edit/find';
import { BRIEF_REST_MS } from '../../flow/time';
import type { SandboxFiles } from '../../sandbox/files';
import type { Mismatch } from '../../validators/validator';
import { pullUnderWay } from '../links/pulls';
import { awaitedBy } from '../links/site-to-site';
import type { ClusterState } from '../state/cluster-state';
import type { Observation } from '../state/observation';
import { systemsOf } from '../state/systems';
import { durationMs } from '../../flow/moments';
import { milliseconds, type CheckLimits } from '../state/options';
import { Skipper } from '../time/skipper';
import { Waiting } from '../time/waiting';
import { MAX_LAPS, type Closing } from './closing';
import { DamageWatch } from './damage';
import { doubtAboutAbsence, doubtAboutBackPressure, doubtAboutInput } from './doubts';
import type { StrayError } from './errors';
import { staysAsItIs } from './finality';
import type { Goal, Judgement } from './goal';
import { Pacer } from './pacer';
import { QuietProof } from './quiet';
import { describeUnfinished } from './unfinished';
import { unreadFiles, type UnreadFile } from './unread';
import { verdictOf, type Findings } from './verdict';
import { historyOf } from '../state/history';

export const DEFAULT_TIMEOUT_MS = 5000;
const DEFAULT_MAX_SKIP = '1 hour';
/** Skipping takes real time too, so each skip moves the deadline by this share of its length. */
const DEADLINE_SHARE_OF_SKIP = 1 / 200;
/** An at-least check leaves a penalty to disposal if the flows are too busy for this long to let it be skipped. */
const PENALTY_PATIENCE_MS = 1000;
const CHEAP_JUDGEMENT_MS = 10;
const RESTS_PER_JUDGEMENT = 10;
/** An engine has this long past the deadline to answer the last round. */
export const ANSWER_GRACE_MS = 10_000;

/** Why a check failed, and how things stood. */
export interface Shortfall {
  /** Absent where the mismatch says it all. */
  readonly cause?: string;
  readonly mismatch?: Mismatch;
  readonly observations: readonly Observation[];
  readonly timeoutMs: number;
  readonly errors?: readonly StrayError[];
  /** The check ended before its time-out, because nothing more could come. */
  readonly isFinal?: boolean;
  /** The unread input that the check failed on. */
  readonly unread?: readonly UnreadFile[];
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
  readonly #damage: DamageWatch;
  /** The test gave input since its last check, so it did not begin this one in order to give input meanwhile. */
  readonly #followsInput: boolean;
  #deadline: number;
  /** Undefined until the folders have been looked at during the present proof of quiet. */
  #unread: readonly UnreadFile[] | undefined;
  /** In how many rounds in a row a quiet cluster was seen to stay as it is. */
  #finalRounds = 0;
  #skips = 0;
  #skippedAt = -Infinity;
  #observations: readonly Observation[] = [];
  #judged: Judgement | undefined;
  #nextJudgementAt = 0;
  #metAt: number | undefined;

  /** The time-out starts when the flows are running. */
  static async run(state: ClusterState, files: SandboxFiles, goal: Goal, options: CheckLimits): Promise<Outcome> {
    const history = historyOf(state);
    const followsInput = state.inputVersion > (history.lastCheck?.inputVersion ?? 0);
    history.checks++;
    try {
      while (state.deploying.size > 0) await Promise.allSettled(state.deploying);
      const check = new Check(state, files, goal, options, followsInput);
      const outcome = await check.#untilVerdict().catch(async (error: unknown) => {
        if (await state.mayHaveDied(error)) return check.#fail(state.damage);
        if (codeOf(error) === 'TIMEOUT' && !(goal.closing && history.hasFault)) return check.#fail(messageOf(error));
        throw error;
      });
      check.#remember(outcome, options.waiting ?? []);
      return outcome;
    } finally {
      history.checks--;
    }
  }

  private constructor(
    state: ClusterState,
    files: SandboxFiles,
    goal: Goal,
    options: CheckLimits,
    followsInput: boolean,
  ) {
    checkKinds('A check', options, { waiting: SELECTORS });
    const { timeoutMs = DEFAULT_TIMEOUT_MS, waiting = [], maxSkip = DEFAULT_MAX_SKIP } = options;
    this.#state = state;
    this.#files = files;
    this.#goal = goal;
    this.#followsInput = followsInput;
    this.#damage = new DamageWatch(state, goal);
    this.#timeoutMs = milliseconds(timeoutMs, 'timeoutMs');
    this.#deadline = goal.closing ? Infinity : monotonicMs() + timeoutMs;
    this.#waiting = new Waiting(
      waiting,
      state.deployments,
      systemsOf(state).running.map(({ names }) => names[0]!),
    );
    this.#skipper = new Skipper(state, files, this.#waiting, durationMs(maxSkip, 'maxSkip'));
    this.#proof = new QuietProof(timeoutMs, (deployed, node) => this.#skipper.answersFor(deployed, node));
  }

  async #untilVerdict(): Promise<Outcome> {
    const pacer = new Pacer(this.#files, this.#state.ended);
    for (let lastReason = ''; ;) {
      if (this.#state.isDisposed) throw new TestkitError('DISCONNECTED', 'The cluster was disposed during a check.');
      const startedAt = monotonicMs();
      const findings = await this.#round();
      const roundMs = monotonicMs() - startedAt;
      const verdict = verdictOf(findings);
      if (verdict.kind === 'pass') return { pass: true };
      if (verdict.kind === 'fail') return this.#fail(verdict.cause);
      const closed = this.#goal.closing && this.#close(this.#goal.closing, findings);
      if (closed) return closed;
      if (verdict.reason !== lastReason) this.#state.trace('check', `waiting: ${(lastReason = verdict.reason)}`);
      // No time is skipped for an at-least goal that may be met already.
      const skip =
        findings.notReady !== undefined || (findings.atLeast && !this.#judged)
          ? undefined
          : await this.#skipper.next({
              observations: this.#observations,
              isSatisfied: findings.atLeast && findings.isMet && !findings.hasPenalty,
              lacksInput: findings.unrest === undefined && !findings.isMet,
              leftMs: this.#leftMs,
            });
      if (skip?.kind === 'too far') {
        if (this.#goal.closing) return this.#stop(findings);
        if (!findings.atLeast || !findings.isMet) return this.#fail(findings.openError ?? skip.cause);
        this.#skips = Infinity;
      } else if (skip) {
        this.#skips++;
        // A component that only yields, again and again, is making no progress.
        if (skip.byMs > BRIEF_REST_MS || !this.#goal.closing) this.#skippedAt = monotonicMs();
        this.#deadline += skip.byMs * DEADLINE_SHARE_OF_SKIP;
        continue;
      }
      await pacer.rest({
        stillSince: this.#proof.movedAt,
        isBusy: this.#observations.some(({ snapshot }) => snapshot.queues.length > 0),
        deadline: this.#deadline,
        roundMs,
      });
    }
  }

  get #leftMs(): number {
    return this.#goal.closing ? this.#timeoutMs : this.#deadline - monotonicMs();
  }

  /** Asks only what can still matter: a damaged or busy cluster's output is not read for an exact goal. */
  async #round(): Promise<Findings> {
    const state = this.#state;
    const { atLeast, closing } = this.#goal;
    const overdueMs = monotonicMs() - this.#deadline;
    const unmet = { atLeast, isMet: false, overdueMs };
    const inputs = state.inputs(this.#files);
    this.#judged = undefined;
    // The folders are looked at during a proof, so that its last snapshots show what became of a file that has gone.
    const wasRead = this.#unread?.length === 0;
    const mayLook = !atLeast && !closing && this.#proof.isStill && !wasRead;
    if (!state.death) {
      [this.#observations, this.#unread] = await Promise.all([
        observe(state, Math.max(0, this.#leftMs) + ANSWER_GRACE_MS),
        mayLook ? this.#findUnread() : this.#unread,
      ]);
    }
    const observations = this.#observations;

    const damage = this.#damage.find(observations);
    const notReady = closing ? undefined : whyNotReady(state, this.#goal);
    if (damage !== undefined || notReady !== undefined) return { ...unmet, damage, notReady };
    // A death that the test has been shown leaves nothing to look at.
    if (state.death) return { ...unmet, isMet: true };

    const moving = this.#waiting.leaveOut((await closing?.holdGenerators(observations)) ?? observations);
    const unrest =
      (await this.#proof.findUnrest(moving, inputs)) ??
      pullUnderWay(observations) ??
      (await this.#skipper.findUnrest(observations)) ??
      (mayLook && this.#unread?.length === 0 ? 'the last input has just been read' : undefined);
    if (!this.#proof.isUnbroken) this.#unread = undefined;
    const isQuiet = unrest === undefined;
    const motion = { unrest, isSettling: !isQuiet && this.#proof.isStill };
    const isDue = isQuiet || (atLeast && (overdueMs >= 0 || monotonicMs() >= this.#nextJudgementAt));
    const judged = (this.#judged = isDue ? await this.#judge(isQuiet) : undefined);
    const isMet = judged !== undefined && judged.mismatch === undefined;
    const errors = await this.#damage.findErrors(observations, isQuiet || isMet || overdueMs >= 0);
    if (!judged) return { ...unmet, ...motion, ...errors };

    // An absence proves nothing while input is unread, even to an at-least check.
    if (atLeast && isMet && judged.isEmpty && isQuiet) this.#unread = await this.#findUnread();
    const unread = this.#unread?.length
      ? `no flow read ${listed(this.#unread.map(({ path }) => path))}`
      : closing
        ? undefined
        : describeUnfinished(state, observations, this.#waiting);
    const doubt = isMet && !closing ? await this.#doubt(judged, unrest, unread) : undefined;
    // Flows that only wait for a later time can lose nothing now, so there is nothing to watch for.
    const watchedMs = (since: number): number =>
      this.#skipper.isAtRest(observations) ? Infinity : monotonicMs() - Math.max(since, this.#skippedAt);
    const metForMs = this.#metAt === undefined ? undefined : watchedMs(this.#metAt);
    if (isMet && doubt === undefined) this.#metAt ??= monotonicMs();
    const isFinal = await this.#isFinal(!atLeast && isQuiet && (!isMet || (doubt ?? unread) !== undefined));
    const hasPenalty = atLeast && isMet && this.#hasPenalty(moving);
    const found = { ...unmet, ...motion, ...errors, isMet, doubt, unread, metForMs, isFinal, hasPenalty };
    // A container may have died while the goal was judged.
    return { ...found, damage: this.#damage.find(observations) ?? errors.damage };
  }

  /** Judging reads all the output so far. Kept to a share of the wait, its total cost grows only as the flow's does. */
  async #judge(isQuiet: boolean): Promise<Judgement> {
    const startedAt = monotonicMs();
    const judged = await this.#goal.judge({ isQuiet });
    const tookMs = monotonicMs() - startedAt;
    const isCostly = judged.mismatch !== undefined && tookMs > CHEAP_JUDGEMENT_MS;
    this.#nextJudgementAt = isCostly ? monotonicMs() + tookMs * RESTS_PER_JUDGEMENT : 0;
    return judged;
  }

  async #doubt(
    { isEmpty }: Judgement,
    unrest: string | undefined,
    unread: string | undefined,
  ): Promise<string | undefined> {
    const observations = this.#observations;
    const doubt = doubtAboutBackPressure(observations);
    if (doubt !== undefined || !isEmpty) return doubt;
    return unrest ?? doubtAboutAbsence(observations, unread) ?? doubtAboutInput(this.#state, observations);
  }

  #findUnread(): Promise<UnreadFile[]> {
    return unreadFiles(this.#state, this.#observations, this.#files, this.#waiting);
  }

  /** It takes two rounds, since the skipper gets its turn to let a source poll between them. */
  async #isFinal(isStuck: boolean): Promise<boolean> {
    const mayBeFinal = isStuck && this.#followsInput && !this.#unread?.some(({ isSelected }) => isSelected);
    const stays = mayBeFinal && (await staysAsItIs(this.#state, this.#observations, this.#leftMs));
    this.#finalRounds = stays ? this.#finalRounds + 1 : 0;
    return this.#finalRounds > 1;
  }

  /** During an outage a penalty waits for the test to end it, so skipping would only use up the flow's retries. */
  #hasPenalty(observations: readonly Observation[]): boolean {
    const idleMs = monotonicMs() - Math.max(this.#metAt ?? Infinity, this.#skippedAt);
    if (historyOf(this.#state).hasFault || this.#skips >= MAX_LAPS || idleMs > PENALTY_PATIENCE_MS) return false;
    return observations.some(
      ({ deployed, snapshot }) => deployed.isTimed && snapshot.queues.some(({ state }) => state === 'penalized'),
    );
  }

  /** Gives the last look's outcome, unless it must go on. */
  #close(closing: Closing, findings: Findings): Promise<Outcome> | undefined {
    const observations = this.#observations;
    const movedAt = Math.max(this.#proof.movedAt, this.#skippedAt);
    if (!closing.isEndless(observations, movedAt)) return undefined;
    const slow = closing.slowProcessorIn(this.#waiting.leaveOut(observations), movedAt);
    if (slow === undefined || this.#skipper.isAtRest(observations)) return this.#stop(findings);
    if (!closing.isOverdue) return undefined;
    return this.#fail(`${slow} was still at work, and may yet lose data. If it never ends, ${advice('letWait', slow)}`);
  }

  /** Ends the last look at flows that will not come to rest. What stays in a queue is not lost. */
  async #stop({ openError }: Findings): Promise<Outcome> {
    const cause = (await this.#damage.findErrors(this.#observations, true)).damage ?? openError;
    return cause === undefined ? { pass: true } : this.#fail(cause);
  }

  async #fail(cause: string | undefined): Promise<Outcome> {
    const { mismatch } = this.#judged ?? (await this.#goal.judge({ isQuiet: false }).catch((): Judgement => ({})));
    const shortfall = { cause, mismatch, observations: this.#observations, timeoutMs: this.#timeoutMs };
    const unread = this.#judged && !mismatch && this.#unread?.length ? this.#unread : undefined;
    return {
      pass: false,
      shortfall: { ...shortfall, errors: this.#damage.errors, isFinal: this.#finalRounds > 1, unread },
    };
  }

  /** Notes what the test now knows, for its next check and for the last look. */
  #remember({ pass }: Outcome, waiting: readonly Selector[]): void {
    const { inputVersion } = this.#state;
    const history = historyOf(this.#state);
    const { atLeast } = this.#goal;
    history.lastCheck = {
      outcome: !pass ? 'failure' : atLeast ? 'at-least pass' : 'exact pass',
      waiting,
      inputVersion,
    };
    history.isAsChecked = history.calls <= 1;
    this.#damage.noteShown(this.#observations, !pass);
  }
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
