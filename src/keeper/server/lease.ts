import type { Listener } from '../../common/socket-like';
import { messageOf, TestkitError } from '../../common/errors';
import type { ContainerPlan } from '../../docker/types';
import type { EngineSpec } from '../../engines/engine';
import type { SandboxFiles } from '../../sandbox/files';
import type { Acceptor } from '../../sandbox/helper/helper';
import { byReference } from '../../rpc/peer';
import type { SocketHandle } from '../../rpc/sockets';
import type {
  ContainerHandle,
  EngineOptions,
  EngineParts,
  Sandbox,
  SandboxEvents,
  ServerParts,
  ServiceParts,
} from '../../sandbox/sandbox';
import type { ServerSpec } from '../../sandbox/servers';
import { EngineSupply, FRESH } from './engine-supply';
import { engineFaultHooks } from './engine-faults';
import { ContainerFaults } from './faults';
import { linkIn } from './links';
import type { Pool } from './pool';
import type { RunningContainer } from './running-container';
import { LeasedEngine } from './leased-engine';
import { SpreadFiles } from './swarm/spread-files';
import type { WarmEngine, DockerSandbox } from './docker-sandbox';
import { SERVER_DRIVERS } from './systems/drivers';
import { ServerSupply, untilAnswering, type WarmServer } from './systems/server-supply';
import type { Tenant } from './tenant';

/** Docker's own default. */
const SERVICE_GRACE_MS = 10_000;

/** A container that a lease holds. `warm` is set if it is an engine's, and `server` if it is a ready-made server's. */
interface LeasedContainer {
  readonly names: readonly string[];
  readonly running: RunningContainer;
  readonly faults: ContainerFaults;
  readonly warm?: WarmEngine;
  readonly server?: WarmServer;
  /** The ports of a service that is stopped. */
  closedPorts?: readonly number[];
  reasonToRetire?: string;
}

/** One cluster's use of a sandbox. Unless the cluster releases it in good order, the sandbox is destroyed. */
export class Lease implements Sandbox {
  readonly #pool: Pool;
  readonly #sandbox: DockerSandbox;
  readonly #spread: SpreadFiles | undefined;
  readonly #tenant: Tenant;
  readonly #supply: EngineSupply;
  readonly #servers: ServerSupply;
  readonly #events: SandboxEvents;
  readonly #containers = new Set<LeasedContainer>();
  readonly #stubs = new Map<number, { readonly names: Set<string>; readonly listener: Promise<Listener> }>();
  /** They resolve even while nothing listens. */
  readonly #stubNames = new Set<string>();
  readonly #unwatch = new Map<RunningContainer, () => void>();
  #isOver = false;

  constructor(pool: Pool, sandbox: DockerSandbox, tenant: Tenant, events: SandboxEvents) {
    this.#pool = pool;
    this.#sandbox = sandbox;
    this.#spread = sandbox.isSwarm ? new SpreadFiles(sandbox.files) : undefined;
    this.#tenant = tenant;
    this.#supply = new EngineSupply(pool, sandbox, tenant);
    this.#servers = new ServerSupply(sandbox, tenant);
    this.#events = events;
    this.#watch(sandbox.helperContainer.hostname, sandbox.helperContainer);
    byReference(this);
  }

  async files(): Promise<SandboxFiles> {
    return this.#spread ?? this.#sandbox.files;
  }

  async startEngine(name: string, spec: EngineSpec, options: EngineOptions): Promise<EngineParts> {
    const warm = await this.#supply.take(name, spec, options);
    const { running, host } = warm;
    running.forgetLines();
    const engine = new LeasedEngine(name, warm.engine, async ({ graph }) =>
      this.#spread?.addFlow(running, host.files, graph),
    );
    const hooks = engineFaultHooks(name, this.#sandbox, warm, engine);
    const faults = new ContainerFaults(name, running, this.#sandbox.isSwarm, hooks);
    const isKeyed = spec.tls && warm.engine.rekey === undefined;
    const reasonToRetire = options.fresh ? FRESH : isKeyed ? 'it cannot take another certificate' : undefined;
    const container = await this.#addContainer({ names: [name], running, faults, warm, reasonToRetire });
    this.#watch(host.helperContainer.hostname, host.helperContainer);
    await this.#spread?.addNode(host.files);
    return { engine, container, faults };
  }

  async startService(names: readonly string[], plan: ContainerPlan): Promise<ServiceParts> {
    const running = await this.#sandbox.startService(names, plan, this.#tenant.progress);
    return this.#addService({ names, running }, () => running.container.exposedPorts());
  }

  async startServer<Client>(names: readonly string[], spec: ServerSpec, fresh: boolean): Promise<ServerParts<Client>> {
    const server = await this.#servers.take(names[0]!, spec, fresh);
    const { running, control } = server;
    const parts = await this.#addService(
      { names, running, server, reasonToRetire: fresh ? FRESH : undefined },
      async () => SERVER_DRIVERS[spec.kind].ports(spec),
      () => running.untilReady(`"${names[0]}"`, untilAnswering(server)),
    );
    return { ...parts, client: byReference(control.client) as Client, hostname: running.hostname };
  }

  async #addService(
    given: Omit<LeasedContainer, 'faults'>,
    portsOf: () => Promise<readonly number[]>,
    afterStart?: () => Promise<void>,
  ): Promise<ServiceParts> {
    const { names, running } = given;
    const publish = (closedPorts: readonly number[] | undefined): Promise<void> => {
      leased.closedPorts = closedPorts;
      return this.#sandbox.publishNames(this.#names());
    };
    const faults = new ContainerFaults(names[0]!, running, this.#sandbox.isSwarm, {
      graceMs: SERVICE_GRACE_MS,
      afterEnd: async () => publish(await portsOf()),
      afterStart,
      beforeStart: () => publish(undefined),
    });
    const leased: LeasedContainer = { ...given, faults };
    return { container: await this.#addContainer(leased), faults };
  }

  async connect(name: string, port: number): Promise<SocketHandle> {
    const address = this.#names().find(([each]) => each.toLowerCase() === name.toLowerCase())?.[1];
    if (address === undefined) throw new TestkitError('BAD_ARGUMENT', `Nothing in this cluster is named "${name}".`);
    return this.#sandbox.helper.connect(address, port);
  }

  async sendUdp(name: string, port: number, datagrams: readonly Uint8Array[]): Promise<void> {
    if (this.#sandbox.isSwarm)
      throw new TestkitError('UNSUPPORTED', 'A test cannot send UDP on a Swarm. Run this test on one host.');
    const isNamed = ({ names }: LeasedContainer): boolean =>
      names.some((each) => each.toLowerCase() === name.toLowerCase());
    const container = [...this.#containers].find(isNamed)?.running.container;
    if (!container) throw new TestkitError('BAD_ARGUMENT', `"${name}" is neither a deployment nor a service.`);
    return this.#sandbox.helper.sendUdp({ containerId: container.id, address: container.address, port }, datagrams);
  }

  async listen(name: string, port: number, acceptor: Acceptor): Promise<Listener> {
    const stub = this.#stubs.get(port) ?? { names: new Set(), listener: this.#sandbox.helper.listen(port, acceptor) };
    this.#stubs.set(port, stub);
    stub.names.add(name);
    const listener = await stub.listener;
    this.#stubNames.add(name);
    await this.#sandbox.publishNames(this.#names());
    return byReference({
      close: async () => {
        if (!stub.names.delete(name) || stub.names.size > 0) return;
        this.#stubs.delete(port);
        await listener.close();
      },
    });
  }

  unknownNames(): Promise<string[]> {
    return this.#sandbox.helper.unknownNames();
  }

  async release(): Promise<void> {
    try {
      // A server is emptied only once no flow can write to it.
      const others = [...this.#containers].filter(({ server }) => !server);
      await Promise.all(others.map((leased) => this.#releaseContainer(leased)));
      await Promise.all([...this.#containers].map((leased) => this.#releaseContainer(leased)));
      await Promise.all([...this.#stubs.values()].map(async ({ listener }) => (await listener).close()));
      await Promise.all([
        this.#sandbox.publishNames([]),
        ...[this.#sandbox, ...this.#sandbox.remotes].map(({ helper }) => helper.reset()),
      ]);
    } catch (error) {
      this.#tenant.trace('lease', `the sandbox is destroyed, as it could not be emptied: ${messageOf(error)}`);
      return this.abandon();
    }
    if (!this.#end()) return;
    this.#tenant.trace('lease', `gave the sandbox back; its containers hold ${Math.round(this.#sandbox.memory.mb)} MB`);
    this.#pool.giveBack(this.#sandbox);
    this.#sandbox.memory.measureSoon();
  }

  async abandon(): Promise<void> {
    if (!this.#end()) return;
    for (const { warm } of this.#containers)
      if (warm)
        this.#pool.losses.add(warm.spec, 'its cluster was not disposed, or was disposed in the middle of a call');
    await this.#pool.discard(this.#sandbox);
  }

  #end(): boolean {
    const wasOver = this.#isOver;
    this.#isOver = true;
    for (const unwatch of this.#unwatch.values()) unwatch();
    return !wasOver;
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
      untilPrinted: (wanted, times) => leased.running.untilPrinted(wanted, times),
      exec: (command) => {
        leased.reasonToRetire ??= 'the test ran a command in it';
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
    const { names, running, warm, server, faults } = leased;
    this.#unwatch.get(running)!();
    this.#spread?.removeFlow(running);
    if (!warm && !server) return this.#sandbox.remove(running);
    const fault = faults.wasUsed ? 'the test gave it a fault' : undefined;
    const death = running.endReason && `it ${running.endReason}`;
    const reason = leased.reasonToRetire ?? fault ?? death;
    await (warm ? this.#supply.giveBack(names[0]!, warm, reason) : this.#servers.giveBack(server!, reason));
  }

  #watch(name: string, running: RunningContainer, faults?: ContainerFaults): void {
    const tell = (reason: string): void => {
      if (!faults?.isStopped) this.#events.died({ name, reason, lastLines: running.lastLines(20) }).catch(() => {});
    };
    this.#unwatch.get(running)?.();
    this.#unwatch.set(running, running.onEnd(tell));
  }

  #names(): [name: string, address: string][] {
    const helper = this.#sandbox.helperContainer.container.address;
    // A connection to a stopped container hangs until it times out. The helper refuses one at once, as a server's host does,
    // unless a stub would take it.
    const isRefused = ({ closedPorts }: LeasedContainer): boolean =>
      closedPorts !== undefined && ![...this.#stubs.keys()].some((port) => mayHavePort(closedPorts, port));
    return [
      ...[...this.#containers].flatMap((leased) =>
        leased.names.map((name): [string, string] => [
          name,
          isRefused(leased) ? helper : leased.running.container.address,
        ]),
      ),
      ...[...this.#stubNames].map((name): [string, string] => [name, helper]),
    ];
  }
}

/** An image that exposes no port may listen on any. */
function mayHavePort(exposed: readonly number[], port: number): boolean {
  return exposed.length === 0 || exposed.includes(port);
}
