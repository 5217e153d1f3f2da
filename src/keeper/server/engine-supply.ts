import { isDeepStrictEqual } from 'node:util';
import { withDeadline } from '../../common/deadline';
import { messageOf } from '../../common/errors';
import { timed } from '../../common/trace';
import type { EngineSpec } from '../../engines/engine';
import type { EngineOptions } from '../../sandbox/sandbox';
import type { DockerSandbox, StockedEngine, WarmEngine } from './docker-sandbox';
import { differences } from './losses';
import type { Pool } from './pool';
import type { Tenant } from './tenant';

/** For an engine that has stopped answering. One that answers finds out sooner, by itself, that its flow hangs. */
const UNLOAD_TIMEOUT_MS = 25_000;
export const FRESH = "isolation is 'fresh'";

/** Gets a lease its engines, and takes them back: from the sandbox's stock if it can, and else by a boot. */
export class EngineSupply {
  readonly #pool: Pool;
  readonly #sandbox: DockerSandbox;
  readonly #tenant: Tenant;
  /** The engines that took the place of a lost one. */
  readonly #replacements = new WeakSet<WarmEngine>();

  constructor(pool: Pool, sandbox: DockerSandbox, tenant: Tenant) {
    this.#pool = pool;
    this.#sandbox = sandbox;
    this.#tenant = tenant;
  }

  async take(name: string, spec: EngineSpec, { fresh, placement = [] }: EngineOptions): Promise<WarmEngine> {
    const used = fresh ? undefined : this.#pick(spec, placement, false);
    const reused = used && (await this.#revive(used, spec));
    if (reused) {
      this.#tenant.trace('reuse', `"${name}" reuses the engine ${reused.running.hostname}`);
      return reused;
    }

    const spare = this.#pick(spec, placement, true);
    const loss = this.#pool.losses.take(spec);
    const cause = loss ?? this.#misfit(spec, fresh);
    this.#tenant.trace('reuse', `no idle engine fits "${name}": ${cause ?? 'none has booted yet, or all are in use'}`);
    const booting = spare
      ? this.#revive(spare, spec).then((warm) => warm ?? this.#boot(spec, placement))
      : this.#boot(spec, placement);
    // Where one test after another loses its engine, the next test's boots beside this one's.
    if (loss !== undefined && spare?.followsTwoLosses && this.#pool.hasFreeCpu) this.bootAhead(spec, true);
    const subject = `"${name}": ${spare ? 'the rest of a boot that began ahead' : `booting "${spec.engine}"`}`;
    const report = (outcome: string): void => this.#tenant.trace('boot', `${subject} ${outcome}`);
    const warm = await timed(this.#tenant.tally.count(booting, cause), report);
    if (loss !== undefined) this.#replacements.add(warm);
    return warm;
  }

  /** Empties an engine for the next test, or retires it. `known` is a reason to retire it without asking it. */
  async giveBack(name: string, warm: WarmEngine, known: string | undefined): Promise<void> {
    const { spec, placement, running, engine, size } = warm;
    const reasons = known === undefined ? await unload(engine) : [known];
    if (reasons.length === 0) {
      this.#tenant.trace('reuse', `the engine ${running.hostname} of "${name}" is kept for the next test`);
      this.#sandbox.stock.push({ spec, placement, ready: Promise.resolve(warm), size, isNew: false });
      return;
    }
    const reason = await this.#tenant.mask(reasons.join(', and '));
    this.#tenant.trace('reuse', `the engine ${running.hostname} of "${name}" is retired: ${reason}`);
    this.#pool.losses.add(spec, reason);
    const removal = this.#sandbox.remove(running);
    // Settings of its own usually belong to one test, unless a second has just asked for them.
    const isReplacement = this.#replacements.has(warm);
    if (isReplacement || !(spec.env ?? spec.properties ?? spec.durable)) this.bootAhead(spec, isReplacement);
    await removal;
  }

  /** Begins a boot for a later test, if memory allows and the sandbox has no such engine to give. */
  bootAhead(spec: EngineSpec, followsTwoLosses = false): void {
    const sandbox = this.#sandbox;
    // A container would keep the user from removing a volume, and a certificate belongs to one cluster.
    if (spec.volumes || spec.tls || sandbox.isSwarm) return;
    if (sandbox.stock.some((each) => each.isNew && differences(each.spec, spec).length === 0)) return;
    const mb = this.#pool.sizeOf(spec.engine);
    if (!this.#pool.hasRoomFor(mb)) return;
    this.#tenant.trace('boot', `booting "${spec.engine}" ahead, for a later test`);
    const spare = sandbox.bootEngine(spec, [], mb, this.#tenant.progress);
    // The test that wants this engine then boots another, and so hears of the error.
    spare.ready.catch(() => {});
    sandbox.stock.push({ ...spare, followsTwoLosses });
  }

  /** Takes the engine out of the stock. Of those that are new, the oldest is the nearest to ready. */
  #pick(spec: EngineSpec, placement: readonly string[], isNew: boolean): StockedEngine | undefined {
    const { stock } = this.#sandbox;
    const fits = (each: StockedEngine): boolean =>
      each.isNew === isNew && differences(each.spec, spec).length === 0 && isDeepStrictEqual(each.placement, placement);
    const index = isNew ? stock.findIndex(fits) : stock.findLastIndex(fits);
    return index < 0 ? undefined : stock.splice(index, 1)[0];
  }

  #boot(spec: EngineSpec, placement: readonly string[]): Promise<WarmEngine> {
    const mb = this.#pool.sizeOf(spec.engine);
    this.#pool.makeRoom(mb);
    return this.#sandbox.bootEngine(spec, placement, mb, this.#tenant.progress).ready;
  }

  /** Gives nothing if the engine is of no use. The caller then boots one, which is slower but just as right. */
  async #revive({ ready }: StockedEngine, spec: EngineSpec): Promise<WarmEngine | undefined> {
    const warm = await ready.catch(() => undefined);
    if (!warm) return undefined;
    const rekey = async (): Promise<undefined> => {
      if (spec.tls) await warm.engine.rekey!(spec.tls);
    };
    const fault = warm.running.endReason ?? (await rekey().catch(() => 'did not take a new certificate'));
    if (fault === undefined) return warm;
    this.#pool.losses.add(spec, `the idle engine ${fault}`);
    await this.#sandbox.remove(warm.running);
    return undefined;
  }

  #misfit(spec: EngineSpec, fresh: boolean): string | undefined {
    const others = this.#sandbox.stock.filter((each) => !each.isNew && each.spec.engine === spec.engine);
    if (others.length === 0) return undefined;
    if (fresh) return FRESH;
    const [fewest] = others.map((each) => differences(each.spec, spec)).sort((a, b) => a.length - b.length);
    return `the idle engine differs in ${fewest!.join(' and ') || 'placement'}`;
  }
}

function unload(engine: WarmEngine['engine']): Promise<string[]> {
  const silent = `It did not answer for ${UNLOAD_TIMEOUT_MS / 1000} s.`;
  return withDeadline(engine.unload(), UNLOAD_TIMEOUT_MS, silent).catch((error: unknown) => [
    `its flow could not be removed (${messageOf(error).split('\n')[0]})`,
  ]);
}
