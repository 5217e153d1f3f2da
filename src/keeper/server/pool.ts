import type { Docker } from '../../docker/docker';
import type { Progress } from '../../docker/types';
import type { EngineName } from '../../engines/engine';
import { DockerSandbox } from './docker-sandbox';

/** The share of the daemon's memory beyond which nothing is kept warm. */
const MEMORY_SHARE = 0.5;
/** Leaves most of a network's addresses to the test that leases it. */
const MAX_IDLE_ENGINES_PER_SANDBOX = 6;
const MAX_IDLE_SANDBOXES = 16;

/** The sandboxs of one run. A cluster gets one to itself, and its engines stay for the next cluster. */
export class Pool {
  readonly #docker: Docker;
  readonly #isSwarm: boolean;
  readonly #all = new Set<DockerSandbox>();
  /** Idle sandboxes, the longest unused first. */
  readonly #idle: DockerSandbox[] = [];

  constructor(docker: Docker, isSwarm: boolean) {
    this.#docker = docker;
    this.#isSwarm = isSwarm;
  }

  /** Prefers a sandbox that has the engine which the cluster is likely to ask for. */
  async take(engine: EngineName, progress: Progress): Promise<DockerSandbox> {
    const sandbox =
      this.#idle.findLast(({ idle }) => idle.some(({ spec }) => spec.engine === engine)) ?? this.#idle.at(-1);
    if (!sandbox) {
      const created = await DockerSandbox.create(this.#docker, this.#isSwarm, progress);
      this.#all.add(created);
      return created;
    }
    this.#idle.splice(this.#idle.indexOf(sandbox), 1);
    if (sandbox.isIntact) return sandbox;
    void this.discard(sandbox);
    return this.take(engine, progress);
  }

  giveBack(sandbox: DockerSandbox): void {
    this.#idle.push(sandbox);
    this.trim(0);
  }

  /** What cannot be removed now is tried again when the keeper ends. */
  async discard(sandbox: DockerSandbox): Promise<void> {
    this.#all.delete(sandbox);
    await sandbox.destroy().catch(() => {});
  }

  /** Removes what has been idle longest, until `neededMb` more would fit. */
  trim(neededMb: number): void {
    const isTight = (): boolean =>
      [...this.#all].reduce((sum, sandbox) => sum + sandbox.memoryMb, neededMb) >
      this.#docker.facts.memoryMb * MEMORY_SHARE;
    for (const sandbox of new Set([...this.#idle, ...this.#all])) {
      while (sandbox.idle.length > MAX_IDLE_ENGINES_PER_SANDBOX || (sandbox.idle.length > 0 && isTight())) {
        sandbox.remove(sandbox.idle.shift()!.running).catch(() => {});
      }
    }
    while (this.#idle.length > MAX_IDLE_SANDBOXES || (this.#idle.length > 0 && isTight()))
      void this.discard(this.#idle.shift()!);
  }
}
