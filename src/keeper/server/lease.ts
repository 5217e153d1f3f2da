import { isDeepStrictEqual } from 'node:util';
import type { Listener } from '../../common/socket-like';
import { withDeadline } from '../../common/deadline';
import { TestkitError } from '../../common/errors';
import type { ContainerPlan, Progress } from '../../docker/types';
import { DRIVERS } from '../../engines/drivers';
import type { EngineSpec } from '../../engines/engine';
import type { SandboxFiles } from '../../sandbox/files';
import type { Acceptor } from '../../sandbox/helper/helper';
import { byReference } from '../../rpc/peer';
import type { SocketHandle } from '../../rpc/sockets';
import type { ContainerHandle, EngineOptions, EngineParts, Sandbox, SandboxEvents } from '../../sandbox/sandbox';
import { EngineFaults } from './faults';
import { linkIn } from './links';
import type { Pool } from './pool';
import type { RunningContainer } from './running-container';
import { LeasedEngine } from './leased-engine';
import { SpreadFiles } from './swarm/spread-files';
import type { WarmEngine, DockerSandbox } from './docker-sandbox';

const UNLOAD_TIMEOUT_MS = 5000;

/** A container that a lease holds. `warm` is set while the container may serve another test. */
interface LeasedContainer {
  readonly names: readonly string[];
  readonly running: RunningContainer;
  readonly faults?: EngineFaults;
  warm?: WarmEngine;
}

/** One cluster's use of a sandbox. Unless the cluster releases it in good order, the sandbox is destroyed. */
export class Lease implements Sandbox {
  readonly #pool: Pool;
  readonly #sandbox: DockerSandbox;
  readonly #spread: SpreadFiles | undefined;
  readonly #progress: Progress;
  readonly #events: SandboxEvents;
  readonly #containers = new Set<LeasedContainer>();
  readonly #stubs = new Map<number, { readonly names: Set<string>; readonly listener: Promise<Listener> }>();
  readonly #unwatch = new Map<RunningContainer, () => void>();
  #isOver = false;

  constructor(pool: Pool, sandbox: DockerSandbox, progress: Progress, events: SandboxEvents) {
    this.#pool = pool;
    this.#sandbox = sandbox;
    this.#spread = sandbox.isSwarm ? new SpreadFiles(sandbox.files) : undefined;
    this.#progress = progress;
    this.#events = events;
    this.#watch(sandbox.helperContainer.hostname, sandbox.helperContainer);
    byReference(this);
  }

  async files(): Promise<SandboxFiles> {
    return this.#spread ?? this.#sandbox.files;
  }

  async startEngine(name: string, spec: EngineSpec, { fresh, placement = [] }: EngineOptions): Promise<EngineParts> {
    const warm = (fresh ? undefined : await this.#takeIdle(spec, placement)) ?? (await this.#boot(spec, placement));
    const { running, host } = warm;
    running.forgetLines();
    const engine = new LeasedEngine(name, warm.engine, async ({ graph }) =>
      this.#spread?.addFlow(running, host.files, graph),
    );
    const faults = new EngineFaults(name, this.#sandbox, warm, engine);
    const isReusable = !fresh && (!spec.tls || warm.engine.rekey !== undefined);
    const container = await this.#addContainer({ names: [name], running, faults, warm: isReusable ? warm : undefined });
    this.#watch(host.helperContainer.hostname, host.helperContainer);
    await this.#spread?.addNode(host.files);
    return { engine, container, faults };
  }

  async startService(names: readonly string[], plan: ContainerPlan): Promise<ContainerHandle> {
    return this.#addContainer({ names, running: await this.#sandbox.startService(names, plan, this.#progress) });
  }

  async connect(name: string, port: number): Promise<SocketHandle> {
    const address = this.#names().find(([each]) => each.toLowerCase() === name.toLowerCase())?.[1];
    if (address === undefined) throw new TestkitError('BAD_ARGUMENT', `Nothing in this cluster is named "${name}".`);
    return this.#sandbox.helper.connect(address, port);
  }

  async listen(name: string, port: number, acceptor: Acceptor): Promise<void> {
    const stub = this.#stubs.get(port) ?? { names: new Set(), listener: this.#sandbox.helper.listen(port, acceptor) };
    this.#stubs.set(port, stub);
    await stub.listener;
    stub.names.add(name);
    await this.#sandbox.publishNames(this.#names());
  }

  unknownNames(): Promise<string[]> {
    return this.#sandbox.helper.unknownNames();
  }

  async release(): Promise<void> {
    try {
      await Promise.all([...this.#containers].map((leased) => this.#releaseContainer(leased)));
      await Promise.all([...this.#stubs.values()].map(async ({ listener }) => (await listener).close()));
      await Promise.all([
        this.#sandbox.publishNames([]),
        ...[this.#sandbox, ...this.#sandbox.remotes].map(({ helper }) => helper.reset()),
      ]);
    } catch {
      return this.abandon();
    }
    if (this.#end()) this.#pool.giveBack(this.#sandbox);
  }

  async abandon(): Promise<void> {
    if (this.#end()) await this.#pool.discard(this.#sandbox);
  }

  #end(): boolean {
    const wasOver = this.#isOver;
    this.#isOver = true;
    for (const unwatch of this.#unwatch.values()) unwatch();
    return !wasOver;
  }

  async #takeIdle(spec: EngineSpec, placement: readonly string[]): Promise<WarmEngine | undefined> {
    const { idle } = this.#sandbox;
    const index = idle.findLastIndex(
      (each) =>
        !each.running.hasEnded && isDeepStrictEqual([bootSpec(each.spec), each.placement], [bootSpec(spec), placement]),
    );
    const [warm] = index < 0 ? [] : idle.splice(index, 1);
    try {
      if (spec.tls) await warm?.engine.rekey!(spec.tls);
      return warm;
    } catch {
      // The caller boots a new engine, which is slower but just as right.
      await this.#sandbox.remove(warm!.running);
      return undefined;
    }
  }

  #boot(spec: EngineSpec, placement: readonly string[]): Promise<WarmEngine> {
    this.#pool.trim(DRIVERS[spec.engine]().memoryMb);
    return this.#sandbox.bootEngine(spec, placement, this.#progress);
  }

  async #addContainer(leased: LeasedContainer): Promise<ContainerHandle> {
    const { container } = leased.running;
    if (this.#isOver) {
      // The sandbox could not be removed while this container was being created in it.
      await this.#pool.discard(this.#sandbox);
      throw new TestkitError('DISPOSED', 'The cluster was disposed while a container was starting.');
    }
    this.#containers.add(leased);
    this.#watch(leased.names[0]!, leased.running, leased.faults);
    await this.#sandbox.publishNames(this.#names());
    return byReference<ContainerHandle>({
      containerId: async () => container.id,
      link: async (paths) => (this.#containers.has(leased) ? linkIn(container, paths) : {}),
      exposedPorts: () => container.exposedPorts(),
      output: async () => leased.running.lastLines(),
      exec: (command) => {
        leased.warm = undefined;
        return container.exec(command);
      },
      kill: () => container.kill(),
      release: async () => {
        await this.#releaseContainer(leased);
        await this.#sandbox.publishNames(this.#names());
      },
    });
  }

  async #releaseContainer(leased: LeasedContainer): Promise<void> {
    if (!this.#containers.delete(leased)) return;
    const { running, warm, faults } = leased;
    this.#unwatch.get(running)!();
    this.#spread?.removeFlow(running);
    const unloading = warm && !running.hasEnded && !faults?.wasUsed ? warm.engine.unload() : Promise.resolve(false);
    const isClean = await withDeadline(unloading, UNLOAD_TIMEOUT_MS, 'The engine did not unload its flow.').catch(
      () => false,
    );
    if (isClean) this.#sandbox.idle.push(warm!);
    else await this.#sandbox.remove(running);
  }

  #watch(name: string, running: RunningContainer, faults?: EngineFaults): void {
    const tell = (reason: string): void => {
      if (!faults?.isStopped) this.#events.died({ name, reason, lastLines: running.lastLines(20) }).catch(() => {});
    };
    this.#unwatch.get(running)?.();
    this.#unwatch.set(running, running.onEnd(tell));
  }

  #names(): [name: string, address: string][] {
    const stubNames = [...this.#stubs.values()].flatMap(({ names }) => [...names]);
    const holders = [...this.#containers, { names: stubNames, running: this.#sandbox.helperContainer }];
    return holders.flatMap(({ names, running }) =>
      names.map((name): [string, string] => [name, running.container.address]),
    );
  }
}

/** The part of a spec that is fixed at boot: whether the engine uses TLS, but not its certificate. */
function bootSpec(spec: EngineSpec): object {
  return { ...spec, tls: spec.tls !== undefined };
}
