import type { Docker } from '../docker/docker';
import type { Progress } from '../docker/types';
import type { EngineName } from '../engines/engine';
import { WarmSite } from './warm-site';

/** The share of the daemon's memory beyond which nothing is kept warm. */
const MEMORY_SHARE = 0.5;
/** Leaves most of a network's addresses to the test that leases it. */
const MAX_IDLE_ENGINES_PER_SITE = 6;
const MAX_IDLE_SITES = 16;

/** The sites of one run. A cluster gets one to itself, and its engines stay on it for the next. */
export class Pool {
  readonly #docker: Docker;
  readonly #isSwarm: boolean;
  readonly #all = new Set<WarmSite>();
  /** The longest unused first. */
  readonly #idle: WarmSite[] = [];

  constructor(docker: Docker, isSwarm: boolean) {
    this.#docker = docker;
    this.#isSwarm = isSwarm;
  }

  /** Prefers a site that has the engine which the cluster is likely to ask for. */
  async take(engine: EngineName, progress: Progress): Promise<WarmSite> {
    const site =
      this.#idle.findLast(({ idle }) => idle.some(({ spec }) => spec.engine === engine)) ?? this.#idle.at(-1);
    if (!site) {
      const created = await WarmSite.create(this.#docker, this.#isSwarm, progress);
      this.#all.add(created);
      return created;
    }
    this.#idle.splice(this.#idle.indexOf(site), 1);
    if (site.isIntact) return site;
    void this.discard(site);
    return this.take(engine, progress);
  }

  giveBack(site: WarmSite): void {
    this.#idle.push(site);
    this.trim(0);
  }

  /** What cannot be removed now is tried again when the keeper ends. */
  async discard(site: WarmSite): Promise<void> {
    this.#all.delete(site);
    await site.destroy().catch(() => {});
  }

  /** Removes what has been idle longest, until `neededMb` more would fit. */
  trim(neededMb: number): void {
    const isTight = (): boolean =>
      [...this.#all].reduce((sum, site) => sum + site.memoryMb, neededMb) > this.#docker.facts.memoryMb * MEMORY_SHARE;
    for (const site of new Set([...this.#idle, ...this.#all])) {
      while (site.idle.length > MAX_IDLE_ENGINES_PER_SITE || (site.idle.length > 0 && isTight())) {
        site.remove(site.idle.shift()!.running).catch(() => {});
      }
    }
    while (this.#idle.length > MAX_IDLE_SITES || (this.#idle.length > 0 && isTight()))
      void this.discard(this.#idle.shift()!);
  }
}
