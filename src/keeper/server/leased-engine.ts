import { groupBy } from '../../common/collections';
import { withDeadline } from '../../common/deadline';
import { TestkitError } from '../../common/errors';
import { monotonicMs } from '../../common/real-time';
import type { Engine, LoadedFlow, LoadRequest } from '../../engines/engine';
import {
  outletKey,
  type FlowFileData,
  type LogLine,
  type Outlet,
  type ProvenanceEvent,
  type Snapshot,
} from '../../flow/runtime';
import type { Agenda, ClockSetting, Jump } from '../../flow/time';
import { byReference } from '../../rpc/peer';

/** An engine that has hung must not hold up the fault that is meant to end it. */
const LAST_READ_MS = 10_000;
const NOTHING: Snapshot = { queues: [], outlets: [], sources: [], expired: [] };

/** An engine's counts and logs at one moment. */
interface EngineState {
  readonly snapshot: Snapshot;
  readonly logs: readonly LogLine[];
}

/**
 * An engine as one test sees it. While the engine cannot answer, its last state stands in for it, and what it counted
 * before a restart is added to what it counts after, so that no fault can erase a loss.
 */
export class LeasedEngine implements Engine {
  readonly #name: string;
  readonly #engine: Engine;
  readonly #onLoad: (flow: LoadedFlow) => Promise<void>;
  #beforeRestarts: EngineState = { snapshot: NOTHING, logs: [] };
  #latest = NOTHING;
  /** The cluster's clock, as it stood at `at` on the monotonic one. */
  #clock: (ClockSetting & { readonly at: number }) | undefined;
  #hasMissedJump = false;
  #catchingUp: Promise<unknown> = Promise.resolve();
  #frozen: { readonly state: string; readonly lastState: Promise<EngineState> } | undefined;

  constructor(name: string, engine: Engine, onLoad: (flow: LoadedFlow) => Promise<void>) {
    this.#name = name;
    this.#engine = engine;
    this.#onLoad = onLoad;
    byReference(this);
  }

  /** Stops asking the engine, which is about to be `state`. Gives the number of FlowFiles in its queues. */
  async freeze(state: string, { dropsQueues = false } = {}): Promise<number> {
    const seen = this.#frozen?.lastState ?? this.#readState();
    const lastState = seen.then(({ snapshot, logs }) => ({
      logs,
      snapshot: { ...snapshot, sources: [], queues: dropsQueues ? [] : snapshot.queues },
    }));
    this.#frozen = { state, lastState };
    return (await seen).snapshot.queues.reduce((sum, { count }) => sum + count, 0);
  }

  /** For an engine that starts anew. */
  get clock(): ClockSetting | undefined {
    const clock = this.#clock;
    return clock && { timeZone: clock.timeZone, nowMs: Math.floor(clock.nowMs + monotonicMs() - clock.at) };
  }

  thaw(): void {
    this.#frozen = undefined;
    if (!this.#hasMissedJump) return;
    this.#hasMissedJump = false;
    const jump = this.#engine.jump!({ toMs: this.clock!.nowMs, postponed: [] });
    // An engine that cannot jump cannot answer the next call either.
    this.#catchingUp = jump.catch(() => {});
  }

  async thawAfterRestart({ keptCounts, keptAll }: { keptCounts: boolean; keptAll?: boolean }): Promise<void> {
    const { snapshot, logs } = await this.#frozen!.lastState;
    const earlier = this.#beforeRestarts.snapshot;
    this.#beforeRestarts = {
      snapshot: keptAll ? earlier : withCountsOf(earlier, keptCounts ? { ...snapshot, outlets: [] } : snapshot),
      logs: [...this.#beforeRestarts.logs, ...logs],
    };
    this.#latest = keptAll ? snapshot : keptCounts ? { ...snapshot, expired: [] } : NOTHING;
    this.thaw();
  }

  async load(request: LoadRequest): Promise<LoadedFlow> {
    this.#clock = request.clock && { ...request.clock, at: monotonicMs() };
    const flow = await this.#engine.load(request);
    await this.#onLoad(flow);
    return flow;
  }

  async start(targetIds: Readonly<Record<string, string>>): Promise<void> {
    return this.#running('start its flow').start(targetIds);
  }

  async snapshot(): Promise<Snapshot> {
    const current = this.#frozen
      ? (await this.#frozen.lastState).snapshot
      : (this.#latest = await this.#engine.snapshot());
    const earlier = this.#beforeRestarts.snapshot;
    return earlier === NOTHING ? current : withCountsOf(earlier, current);
  }

  async send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    await this.#catchingUp;
    return this.#running('take FlowFiles').send(componentId, flowFiles);
  }

  async stopSource(componentId: string): Promise<void> {
    return this.#running('stop a source').stopSource!(componentId);
  }

  /** FlowFiles that reached the outlet before a restart are gone, and are left out. */
  async flowFiles(outlet: Outlet, offset: number): Promise<FlowFileData[]> {
    const gone =
      this.#beforeRestarts.snapshot.outlets.find((each) => outletKey(each) === outletKey(outlet))?.count ?? 0;
    return this.#frozen ? [] : this.#engine.flowFiles(outlet, Math.max(0, offset - gone));
  }

  async logs(): Promise<LogLine[]> {
    return [
      ...this.#beforeRestarts.logs,
      ...(this.#frozen ? (await this.#frozen.lastState).logs : await this.#engine.logs()),
    ];
  }

  async provenance(): Promise<ProvenanceEvent[]> {
    return this.#running('give its provenance').provenance();
  }

  async config(): Promise<string> {
    return this.#running('give its configuration').config();
  }

  async settle(limitMs: number): Promise<Agenda | undefined> {
    await this.#catchingUp;
    return this.#frozen ? { progress: '', due: [] } : this.#engine.settle!(limitMs);
  }

  async jump(jump: Jump): Promise<void> {
    const { clock } = this;
    this.#clock = clock && { ...clock, nowMs: Math.max(clock.nowMs, jump.toMs), at: monotonicMs() };
    if (this.#frozen) this.#hasMissedJump = clock !== undefined;
    else await this.#engine.jump!(jump);
  }

  async queued(componentId: string): Promise<FlowFileData[]> {
    return this.#running('list a queue').queued!(componentId);
  }

  async runOnce(componentId: string): Promise<void> {
    return this.#running('run a source').runOnce!(componentId);
  }

  unload(): Promise<string[]> {
    return this.#engine.unload();
  }

  async #readState(): Promise<EngineState> {
    const ask = <T>(answer: Promise<T>, fallback: T): Promise<T> =>
      withDeadline(answer, LAST_READ_MS, '').catch(() => fallback);
    const [snapshot, logs] = await Promise.all([
      ask(this.#engine.snapshot(), this.#latest),
      ask(this.#engine.logs(), []),
    ]);
    return { snapshot, logs };
  }

  #running(action: string): Engine {
    if (!this.#frozen) return this.#engine;
    throw new TestkitError('BAD_ARGUMENT', `"${this.#name}" cannot ${action} while it is ${this.#frozen.state}.`);
  }
}

function withCountsOf(earlier: Snapshot, current: Snapshot): Snapshot {
  const sum = <T extends { readonly count: number }>(items: readonly T[], key: (item: T) => string): T[] =>
    [...groupBy(items, key).values()].map((same) => ({
      ...same[0]!,
      count: same.reduce((total, { count }) => total + count, 0),
    }));
  const countAt = (outlet: Outlet): number =>
    earlier.outlets.find((each) => outletKey(each) === outletKey(outlet))?.count ?? 0;
  const failures = current.failures?.map((failure) => ({
    ...failure,
    trail: failure.trail.map((step) => ({ ...step, position: countAt(step) + step.position })),
  }));
  return {
    ...current,
    failures: failures && [...(earlier.failures ?? []), ...failures],
    errors: current.errors && [...(earlier.errors ?? []), ...current.errors],
    outlets: sum([...earlier.outlets, ...current.outlets], outletKey),
    expired: sum([...earlier.expired, ...current.expired], ({ connectionId }) => connectionId),
  };
}
