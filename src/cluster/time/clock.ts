import { TestkitError } from '../../common/errors';
import { checkOptions } from '../../common/options';
import { monotonicMs, sleep } from '../../common/real-time';
import { BRIEF_REST_MS } from '../../flow/time';
import type { SandboxFiles } from '../../sandbox/files';
import type { ClusterState } from '../state/cluster-state';
import { durationMs, LAST_MOMENT_MS, type Duration } from '../../flow/moments';
import { milliseconds } from '../state/options';
import { describeDuration } from './describe';
import { fileWaits, type FileWait } from '../state/polled-files';
import { nextMoment } from './idle-polls';
import { jump, Stops, type Stop } from './stops';

const SETTLE_TIMEOUT_MS = 30_000;

/**
 * The time that a cluster's flows see. It runs at real speed, and can jump forward.
 *
 * @see node_modules/nifi-testkit/docs/time.md
 */
export class Clock {
  readonly #state: ClusterState;

  constructor(state: ClusterState) {
    this.#state = state;
  }

  /** The time that the flows see at this moment. */
  now(): Date {
    return new Date(this.#state.time.nowMs);
  }

  /**
   * Moves the clock on. It stops at each moment when something is due, until the flows have done it.
   *
   * @example
   * await cluster.clock.advance('5 min');
   */
  advance(
    duration: Duration,
    options: {
      /** How long the flows may take at one stop, in real time. Default 30,000. */
      readonly timeoutMs?: number;
    } = {},
  ): Promise<void> {
    const state = this.#state;
    return state.run('clock.advance', async ({ files }) => {
      checkOptions('clock.advance', options, ['timeoutMs']);
      const totalMs = durationMs(duration, 'The time to advance');
      const timeoutMs = milliseconds(options.timeoutMs ?? SETTLE_TIMEOUT_MS, 'timeoutMs');
      while (state.deploying.size > 0) await Promise.allSettled(state.deploying);
      refuseAdvance(state, totalMs);
      await state.time.turns.take(() => advance(state, files, totalMs, timeoutMs));
    });
  }
}

/** The jumps add up to `totalMs`. Real time comes on top, so a slow machine cannot lose a run that is due at the end. */
async function advance(state: ClusterState, files: SandboxFiles, totalMs: number, timeoutMs: number): Promise<void> {
  const finder = new Stops(state);
  let waits: readonly FileWait[] = [];
  const readFiles = async (): Promise<typeof waits> => (waits = await fileWaits(state.deployments, files, state.time));

  const settled = async (leftMs: number): Promise<Stop[]> => {
    for (const startedAt = monotonicMs(); monotonicMs() - startedAt <= timeoutMs; await sleep(1)) {
      const stops = await finder.find(timeoutMs, readFiles);
      if (stops) return stops;
    }
    throw new TestkitError(
      'TIMEOUT',
      `clock.advance stopped after ${describeDuration(totalMs - leftMs)} of ${describeDuration(totalMs)}: the flows were ` +
        `still at work after ${timeoutMs} ms. The clock moves only while they are idle, so a source that produces ` +
        'all the time needs a schedule. If they only need longer, give advance { timeoutMs }.',
    );
  };

  for (let leftMs = totalMs, stops = await settled(leftMs); leftMs > 0; stops = await settled(leftMs)) {
    const { nowMs } = state.time;
    // A source that polls with a brief rest is on no agenda, and may not have seen the test's latest input.
    const mayPoll = leftMs === totalMs;
    const toMs = await nextMoment(stops, nowMs + Math.min(leftMs, mayPoll ? BRIEF_REST_MS : Infinity), files);
    for (const wait of waits) if (isPolledBy(toMs, wait, stops)) wait.notePoll();
    leftMs -= Math.max(0, toMs - nowMs);
    await jump(state, toMs);
  }
}

function isPolledBy(toMs: number, { deployed, node }: FileWait, stops: readonly Stop[]): boolean {
  return stops.some(
    (stop) =>
      stop.deployed === deployed && stop.componentId === node.id && stop.reason !== 'file age' && stop.atMs <= toMs,
  );
}

function refuseAdvance({ deployments, time }: ClusterState, totalMs: number): void {
  if (time.nowMs + totalMs >= LAST_MOMENT_MS) throw new TestkitError('BAD_ARGUMENT', 'The clock cannot go past 2199.');
  const real = deployments.find(({ isTimed }) => !isTimed);
  if (!real) return;
  const reason = real.capabilities.hasClock
    ? "was deployed with timings: 'as-written', which means real time"
    : `runs on the engine "${real.engineName}", whose clock cannot be moved`;
  throw new TestkitError('UNSUPPORTED', `The clock cannot advance: "${real.name}" ${reason}.`);
}
