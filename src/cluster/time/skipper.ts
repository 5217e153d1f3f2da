import { takesNewInput } from '../../catalog/waiting';
import { monotonicMs } from '../../common/real-time';
import type { ProcessorNode } from '../../flow/graph';
import { BRIEF_REST_MS } from '../../flow/time';
import type { SandboxFiles } from '../../sandbox/files';
import type { ClusterState } from '../state/cluster-state';
import type { DeployedFlow } from '../state/deployed-flow';
import type { Observation } from '../state/observation';
import { unreadInSystems, type UnreadInput } from '../state/systems';
import { describeDuration, describeStop } from './describe';
import { fileWaits, keyOf, slowFileSources, type FileWait } from '../state/polled-files';
import { isGenerator, postponedRun } from './generators';
import { nextMoment } from './idle-polls';
import { jump, Stops, type Stop } from './stops';
import { destinationOf, withoutCircling, type Waiting } from './waiting';
import { advice, adviceFirst } from '../../common/advice';

/** An engine that is slow to settle is asked for ever longer, so that the check still looks at its goal in between. */
const SHORTEST_SETTLE_MS = 20;

/** What a round of a check found, as far as skipping goes. */
export interface Round {
  readonly observations: readonly Observation[];
  /** An at-least check has what it wants, so no data needs serving. */
  readonly isSatisfied: boolean;
  /** All is quiet, and the goal is not met. */
  readonly lacksInput: boolean;
  /** The real time that the check has left. */
  readonly leftMs: number;
}

type Reader = Pick<Stop, 'deployed' | 'componentId'> & Pick<UnreadInput, 'isOnItsWay'>;

export type Skip =
  | { readonly kind: 'skipped'; readonly byMs: number }
  /** What the data waits for lies beyond both the time that may be skipped and the time-out. */
  | { readonly kind: 'too far'; readonly cause: string };

/** Skips time for one check, when all that is left is data that waits for a moment to come. */
export class Skipper {
  readonly #state: ClusterState;
  readonly #files: SandboxFiles;
  readonly #waiting: Waiting;
  readonly #maxSkipMs: number;
  readonly #finder: Stops;
  /** The sources that this check has let poll for input that it cannot see, such as rows in a table. */
  readonly #polled = new Set<string>();
  #skippedMs = 0;
  #isSettled = true;
  /** The queues of the last round, since when they have been so, and all counts when the flows last had nothing to do. */
  #queues = '';
  #queuesSince = 0;
  #countsAtRest: string | undefined;

  constructor(state: ClusterState, files: SandboxFiles, waiting: Waiting, maxSkipMs: number) {
    this.#state = state;
    this.#files = files;
    this.#waiting = waiting;
    const isRealTime = state.deployments.some(({ isTimed, capabilities }) => capabilities.hasClock && !isTimed);
    this.#maxSkipMs = isRealTime ? 0 : maxSkipMs;
    this.#finder = new Stops(state);
  }

  /** Whether the proof of quiet can leave a file source's unread input to this skipper, or to the test. */
  answersFor(deployed: DeployedFlow, node: ProcessorNode): boolean {
    if (this.#waiting.has(deployed, node.id)) return true;
    return this.#maxSkipMs > 0 && slowFileSources(deployed, this.#state.time).has(node);
  }

  /** Why a cluster whose snapshots look quiet is not. */
  async findUnrest(observations: readonly Observation[]): Promise<string | undefined> {
    if (!this.#isSettled) return 'the flows have yet to do what was due when time was skipped';
    // FlowFiles that a processor is working on look the same in a snapshot as those that wait.
    const holds = observations.some(
      ({ deployed, snapshot }) => deployed.capabilities.hasClock && snapshot.queues.length > 0,
    );
    if (holds && !this.isAtRest(observations)) return 'FlowFiles that may stay are still being worked on';
    const unread = (await this.#fileWaits()).find((wait) => this.#isServed(wait) && (wait.isOwed || wait.ripeAtMs));
    const [reader] = unread
      ? [{ deployed: unread.deployed, componentId: unread.node.id }]
      : await this.#owingReaders(observations);
    return reader && `${reader.deployed.index.label(reader.componentId)} has yet to read its input`;
  }

  /** Whether the flows have been seen with nothing to do, and are as they were then. */
  isAtRest(observations: readonly Observation[]): boolean {
    return this.#countsAtRest === this.#countsOf(observations);
  }

  async next(round: Round): Promise<Skip | undefined> {
    const { observations, lacksInput } = round;
    const queues = JSON.stringify(
      observations.map(({ snapshot }) => snapshot.queues.map((each) => [each.connectionId, each.count])),
    );
    const isStill = queues === this.#queues;
    if (!isStill) [this.#queues, this.#queuesSince] = [queues, monotonicMs()];
    if (!isStill || observations.some(isBusyInRealTime)) return undefined;

    const timed = observations.filter(({ deployed }) => deployed.capabilities.hasClock);
    const pollers = lacksInput && this.#maxSkipMs > 0 ? timed.flatMap((each) => this.#unpolledIn(each)) : [];
    const readers = this.#maxSkipMs > 0 ? await this.#owingReaders(timed) : [];
    const mayHelp =
      readers.length > 0 ||
      !this.#isSettled ||
      pollers.length > 0 ||
      timed.some(({ snapshot }) => snapshot.queues.length > 0) ||
      (await this.#fileWaits()).some((wait) => wait.isOwed || wait.ripeAtMs);
    return mayHelp ? this.#state.time.turns.take(() => this.#skip(round, new Set(pollers), readers)) : undefined;
  }

  async #skip(
    { observations, isSatisfied, leftMs }: Round,
    pollers: ReadonlySet<string>,
    readers: readonly Reader[],
  ): Promise<Skip | undefined> {
    const { time } = this.#state;
    const counts = this.#countsOf(observations);
    let waits: readonly FileWait[] = [];
    const limitMs = Math.max(SHORTEST_SETTLE_MS, Math.min(leftMs, monotonicMs() - this.#queuesSince));
    const found = await this.#finder.find(limitMs, async () => (waits = await this.#fileWaits()));
    if (!found) return undefined;
    this.#isSettled = true;

    const owedWaits = waits.filter((wait) => wait.isOwed && this.#isServed(wait));
    const owed = new Map(owedWaits.map((wait) => [keyOf(wait.deployed, wait.node.id), wait]));
    const owing: Reader[] = [
      ...owedWaits.map(({ deployed, node }) => ({ deployed, componentId: node.id })),
      ...readers,
    ];
    const stops = withBriefPolls(
      found,
      owing.filter(({ isOnItsWay }) => !isOnItsWay),
      time.nowMs,
    );
    const wanted = new Set([...owing.map(keyOfStop), ...pollers]);
    const goal = isSatisfied ? undefined : this.#firstThatServes(stops, observations, wanted);
    this.#countsAtRest = goal ? undefined : counts;
    if (!goal) for (const key of pollers) this.#polled.add(key);
    if (!goal || this.#maxSkipMs === 0) return undefined;

    // The round's snapshots are older than the agenda. The data may have gone since, or have met the goal.
    const fresh = observations.map(async ({ deployed }) => ({ deployed, snapshot: await deployed.engine.snapshot() }));
    if (this.#countsOf(await this.#state.untilEnded(Promise.all(fresh))) !== counts) return undefined;
    if (goal.atMs - time.nowMs > this.#maxSkipMs - this.#skippedMs) return this.#tooFar(goal, pollers, leftMs);

    const generating = stops.filter((stop) => isGenerator(stop, observations));
    const others = stops.filter((stop) => !generating.includes(stop));
    const toMs = await nextMoment(others, goal.atMs, this.#files);
    for (const key of stops.filter(({ atMs, reason }) => atMs <= toMs && reason !== 'file age').map(keyOfStop)) {
      this.#polled.add(key);
      owed.get(key)?.notePoll();
    }
    const postponed = generating.filter((stop) => stop.reason !== 'unknown' && stop !== goal);
    this.#isSettled = false;
    const byMs = await jump(
      this.#state,
      toMs,
      postponed.map((stop) => postponedRun(stop, toMs, time)),
    );
    const subject = describeStop(goal);
    this.#state.trace('check', `skipped ${describeDuration(byMs)} for ${subject}`);
    this.#skippedMs += byMs;
    if (byMs > 0) time.skipped.set(subject, (time.skipped.get(subject) ?? 0) + byMs);
    return { kind: 'skipped', byMs };
  }

  /** `polls` are the sources whose next run is wanted. */
  #firstThatServes(
    stops: readonly Stop[],
    observations: readonly Observation[],
    polls: ReadonlySet<string>,
  ): Stop | undefined {
    const fed = new Set(
      observations.flatMap(({ deployed, snapshot }) =>
        snapshot.queues.map(({ connectionId }) => keyOf(deployed, destinationOf(deployed, connectionId))),
      ),
    );
    return stops.find((stop) => {
      const key = keyOfStop(stop);
      if (!this.#waiting.has(stop.deployed, stop.componentId))
        return stop.reason === 'file age' || fed.has(key) || polls.has(key);
      // Where data may stay, its processor still gets one look at it. Engines round a moment up.
      return fed.has(key) && stop.reason === 'yield' && stop.atMs <= this.#state.time.nowMs + BRIEF_REST_MS * 1.1;
    });
  }

  /** An unknown wait may be for something real, and a poll is only a hope, so neither ends the check. */
  #tooFar(goal: Stop, pollers: ReadonlySet<string>, leftMs: number): Skip | undefined {
    const inMs = goal.atMs - this.#state.time.nowMs;
    for (const key of pollers) this.#polled.add(key);
    const isHope = pollers.has(keyOf(goal.deployed, goal.componentId));
    if (goal.reason === 'unknown' || isHope || (inMs < leftMs && this.#skippedMs < this.#maxSkipMs / 2))
      return undefined;
    const name = goal.deployed.index.label(goal.componentId);
    const cause =
      `data still waits for ${describeStop(goal)}, which is ${describeDuration(inMs)} away, and a check skips ` +
      `${describeDuration(this.#maxSkipMs)} at most. ${adviceFirst('skipMore')}, or, if the data may stay, ${advice('letWait', name)}`;
    return { kind: 'too far', cause };
  }

  #unpolledIn({ deployed, snapshot }: Observation): string[] {
    const slow = slowFileSources(deployed, this.#state.time);
    return snapshot.sources
      .map(({ componentId }) => deployed.index.components.get(componentId) as ProcessorNode)
      .filter((node) => takesNewInput(node) && !slow.has(node))
      .map(({ id }) => keyOf(deployed, id))
      .filter((key) => !this.#polled.has(key));
  }

  /** The sources that have input to fetch from a system. */
  async #owingReaders(observations: readonly Observation[]): Promise<Reader[]> {
    const unread = await unreadInSystems(this.#state, observations, this.#waiting);
    const readers = unread.flatMap(({ reader, mayYetBeRead, isOnItsWay }) =>
      mayYetBeRead && reader ? { ...reader, isOnItsWay } : [],
    );
    return [...new Map(readers.map((reader) => [keyOfStop(reader), reader])).values()];
  }

  #isServed({ deployed, node }: FileWait): boolean {
    return !this.#waiting.has(deployed, node.id);
  }

  async #fileWaits(): Promise<FileWait[]> {
    const { deployments, time } = this.#state;
    return this.#maxSkipMs === 0
      ? []
      : fileWaits(
          deployments.filter(({ isRunning }) => isRunning),
          this.#files,
          time,
        );
  }

  #countsOf(observations: readonly Observation[]): string {
    const outlets = observations.map((each) => withoutCircling(each));
    const queued = observations.map(({ snapshot }) => snapshot.queues.reduce((sum, { count }) => sum + count, 0));
    return JSON.stringify([this.#state.inputVersion, outlets, queued]);
  }
}

/** An engine with no clock cannot say whether it is at work, so anything that it holds counts. */
function isBusyInRealTime({ deployed, snapshot }: Observation): boolean {
  return !deployed.capabilities.hasClock && snapshot.queues.some(({ state }) => state !== 'penalized');
}

function keyOfStop({ deployed, componentId }: Reader): string {
  return keyOf(deployed, componentId);
}

/** A source that polls with a brief rest is on no agenda, so one that has files to read gets a stop here. */
function withBriefPolls(stops: readonly Stop[], owed: readonly Reader[], nowMs: number): Stop[] {
  const listed = new Set(stops.filter(({ reason }) => reason !== 'file age').map(keyOfStop));
  const polls = owed
    .map((reader): Stop => ({
      ...reader,
      atMs: nowMs + BRIEF_REST_MS,
      reason: 'schedule',
    }))
    .filter((stop) => !listed.has(keyOfStop(stop)));
  return [...stops, ...polls].sort((first, second) => first.atMs - second.atMs);
}
