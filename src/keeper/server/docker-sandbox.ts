import { randomBytes } from 'node:crypto';
import { messageOf } from '../../common/errors';
import type { Docker } from '../../docker/docker';
import { Memo } from '../../docker/memo';
import type { SwarmNode } from '../../docker/swarm/swarm';
import type { Container, ContainerPlan, Network, Progress, Volume } from '../../docker/types';
import { RUNTIME_FOLDER, type ContainerEngine, type EngineDriver } from '../../engines/driver';
import { DRIVERS } from '../../engines/drivers';
import type { EngineSpec } from '../../engines/engine';
import type { SandboxFiles } from '../../sandbox/files';
import type { Helper } from '../../sandbox/helper/helper';
import { Peer } from '../../rpc/peer';
import { imagesFor } from '../images';
import { SandboxContainer } from './engine-container';
import { primed, type WithContainer } from './priming';
import { RunningContainer } from './running-container';
import { SandboxMemory, type Size } from './sandbox-memory';

export const HELPER_MEMORY_MB = 50;
const HELPER_HOSTNAME = 'nifi-testkit-helper';
const RESOLVERS_FOLDER = '/resolvers';

export interface WarmEngine {
  readonly spec: EngineSpec;
  readonly placement: readonly string[];
  readonly engine: ContainerEngine;
  readonly running: RunningContainer;
  readonly container: SandboxContainer;
  /** The sandbox whose volume the engine has at /tmp. On another Swarm node, that is one of the `remotes`. */
  readonly host: DockerSandbox;
  readonly size: Size;
}

/** An engine with no flow and no name. It may still be booting. */
export interface StockedEngine extends Pick<WarmEngine, 'spec' | 'placement' | 'size'> {
  readonly ready: Promise<WarmEngine>;
  /** No test has had it. */
  readonly isNew: boolean;
  /** The two engines before it were both retired. */
  readonly followsTwoLosses?: boolean;
}

interface StartOptions {
  readonly aliases?: readonly string[];
  readonly driver?: EngineDriver;
  /** Makes the container a Swarm service on this node. */
  readonly node?: SwarmNode<Docker>;
  /** The sandbox on that node. */
  readonly host?: DockerSandbox;
}

interface Parts {
  readonly docker: Docker;
  readonly isSwarm: boolean;
  readonly network: Network;
  readonly volume: Volume;
  /** Holds a resolv.conf for each container, where the daemon forwards no queries to the helper. */
  readonly resolvers: Volume;
  readonly forwardsDns: boolean;
  readonly running: RunningContainer;
  readonly helper: Helper;
  readonly files: SandboxFiles;
}

/** A network, the volume at /tmp, the helper and the containers started on them. A sandbox outlives its leases. */
export class DockerSandbox {
  readonly helper: Helper;
  readonly helperContainer: RunningContainer;
  readonly files: SandboxFiles;
  readonly isSwarm: boolean;
  readonly memory: SandboxMemory;
  /** The longest unused first. */
  readonly stock: StockedEngine[] = [];
  /** A sandbox on each other Swarm node that has run one of the engines. Only its volumes and helper are used. */
  readonly remotes: DockerSandbox[] = [];
  readonly #remoteByNode = new Memo<DockerSandbox>();
  readonly #parts: Parts;
  readonly #containers = new Set<RunningContainer>();
  #isDestroyed = false;
  readonly #controlNetworks = new Map<RunningContainer, Network>();
  /** Published before a container starts, as a server such as Kafka looks up its own name at once. */
  readonly #ownNames = new Map<Container, readonly string[]>();
  #names: readonly (readonly [string, string])[] = [];

  private constructor(parts: Parts) {
    this.#parts = parts;
    this.helperContainer = parts.running;
    this.helper = parts.helper;
    this.files = parts.files;
    this.isSwarm = parts.isSwarm;
    this.#containers.add(parts.running);
    this.memory = new SandboxMemory(parts.helper);
    this.memory.add({ mb: HELPER_MEMORY_MB });
    this.#ownNames.set(parts.running.container, [HELPER_HOSTNAME]);
  }

  static async create(docker: Docker, isSwarm: boolean, progress: Progress): Promise<DockerSandbox> {
    // Everything else waits for this pull, so it starts here, where the test sees its progress.
    await docker.nodeImage(progress);
    const making = [
      (isSwarm ? docker.swarm : docker).createNetwork(),
      docker.createVolume(),
      docker.createVolume(),
    ] as const;
    let container: Container | undefined;
    try {
      const [image, network, volume, resolvers] = await Promise.all([imagesFor(docker, progress).runtime(), ...making]);
      const entrypoint = ['node', `${RUNTIME_FOLDER}/helper.js`];
      const volumes = { '/tmp': volume.name, [RESOLVERS_FOLDER]: resolvers.name };
      const plan = { image, entrypoint, command: [], user: '0', volumes };
      container = await docker.createContainer(plan, { network, hostname: HELPER_HOSTNAME, init: true });
      const run = await container.start();
      const running = new RunningContainer(container, HELPER_HOSTNAME, run, [run.stderr]);
      const helper = new Peer(run.stdio, "the cluster's helper container").root<Helper>();
      const ready = Promise.all([helper.files(), helper.getsForwardedQueries()]);
      const [files, forwardsDns] = await running.untilReady('The helper container', ready);
      return new DockerSandbox({ docker, isSwarm, network, volume, resolvers, forwardsDns, running, helper, files });
    } catch (error) {
      await container?.remove().catch(() => {});
      await Promise.allSettled(making.map(async (made) => (await made).remove()));
      throw error;
    }
  }

  get isIntact(): boolean {
    return [this, ...this.remotes].every(({ helperContainer }) => !helperContainer.hasEnded);
  }

  /** The engine counts for `estimatedMb` from now until it has booted, and is measured then. */
  bootEngine(spec: EngineSpec, placement: readonly string[], estimatedMb: number, progress: Progress): StockedEngine {
    const size = this.memory.add({ mb: estimatedMb, engine: spec.engine });
    const ready = this.#boot(spec, placement, progress)
      .then((warm) => {
        size.containerId = warm.running.container.id;
        return { ...warm, size };
      })
      .finally(() => {
        if (size.containerId === undefined) this.memory.drop(size);
        // The sandbox could not be removed while this container was being created in it.
        void (this.#isDestroyed ? this.destroy().catch(() => {}) : this.memory.measure());
      });
    return { spec, placement, ready, size, isNew: true };
  }

  async #boot(spec: EngineSpec, placement: readonly string[], progress: Progress): Promise<Omit<WarmEngine, 'size'>> {
    const driver = DRIVERS[spec.engine]();
    const hostname = uniqueHostname(spec.engine);
    const node = this.isSwarm ? await this.#parts.docker.swarm.place(placement, progress) : undefined;
    const host = node ? await this.#hostOn(node, progress) : this;
    const given = await driver.plan(spec, hostname, imagesFor(host.#parts.docker, progress));
    // A primed image exists on one daemon alone.
    const primer = !node && driver.primer?.suits(spec) ? driver.primer : undefined;
    const plan = primer ? await primed(given, primer, this.#parts.docker, this.#withContainer, progress) : given;
    const running = await this.#start(host.#withTmp(plan), hostname, { driver, node, host });
    try {
      const container = new SandboxContainer(running, this.helper, host.files);
      const engine = await running.untilReady(
        `The engine "${spec.engine}" (${given.image})`,
        driver.attach(container, spec),
      );
      return { spec, placement, engine, running, container, host };
    } catch (error) {
      await this.remove(running).catch(() => {});
      const slower = this.#isDestroyed ? undefined : driver.fallback?.(spec, error);
      if (!slower) throw error;
      progress(`${given.image} did not boot with shortcuts, so it boots without: ${messageOf(error).split('\n')[0]}`);
      return { ...(await this.#boot(slower, placement, progress)), spec };
    }
  }

  hasImage(image: string): Promise<boolean> {
    return this.#parts.docker.hasImage(image);
  }

  async startService(names: readonly string[], plan: ContainerPlan, progress: Progress): Promise<RunningContainer> {
    await this.#parts.docker.ensureImage(plan.image, progress);
    const running = await this.#start(plan, uniqueHostname('service'), { aliases: names });
    this.memory.add({ mb: 0, containerId: running.container.id });
    this.memory.measureSoon();
    return running;
  }

  /** Joins a container and the helper by a network of their own. Gives the container's address on it. */
  async openControlNetwork(running: RunningContainer): Promise<string> {
    const network = await this.#parts.docker.createNetwork();
    this.#controlNetworks.set(running, network);
    const nameServer = await this.helperContainer.container.connect(network);
    const address = await running.container.connect(network);
    // Once the cluster's network is cut, each look-up through it would take ten seconds to fail.
    await running.container.useNameServer(nameServer);
    return address;
  }

  /** Publishes a lease's names, and with them each container's own, which site-to-site advertises. */
  publishNames(names: readonly (readonly [name: string, address: string])[]): Promise<void> {
    this.#names = names;
    const own = [...this.#ownNames].flatMap(([{ address }, each]) => each.map((name) => [name, address] as const));
    return this.helper.setNames([...names, ...own]);
  }

  async remove(running: RunningContainer): Promise<void> {
    const controlNetwork = this.#controlNetworks.get(running);
    this.#containers.delete(running);
    this.memory.dropContainer(running.container.id);
    this.#ownNames.delete(running.container);
    this.#controlNetworks.delete(running);
    await running.container.remove();
    if (!controlNetwork) return;
    await this.helperContainer.container.disconnect(controlNetwork);
    await controlNetwork.remove();
  }

  async destroy(): Promise<void> {
    this.#isDestroyed = true;
    // The other containers share the helper's process namespace, so the helper is removed last.
    const others = [...this.#containers].filter((running) => running !== this.helperContainer);
    await Promise.allSettled(others.map((running) => this.remove(running)));
    await Promise.all([this.remove(this.helperContainer), ...this.remotes.map((remote) => remote.destroy())]);
    const { network, volume, resolvers } = this.#parts;
    await Promise.all([network, volume, resolvers].map((each) => each.remove()));
  }

  readonly #withContainer: WithContainer = async (plan, work) => {
    const running = await this.#start(this.#withTmp(plan), uniqueHostname('priming'));
    await work(running, new SandboxContainer(running, this.helper, this.files)).finally(() => this.remove(running));
  };

  #withTmp(plan: ContainerPlan): ContainerPlan {
    return { ...plan, volumes: { ...plan.volumes, '/tmp': this.#parts.volume.name } };
  }

  async #start(
    plan: ContainerPlan,
    hostname: string,
    { aliases = [], driver, node, host = this }: StartOptions = {},
  ): Promise<RunningContainer> {
    const { container: helper } = this.helperContainer;
    const resolvConf = await host.#resolvConf(hostname, helper.address);
    const options = { network: this.#parts.network, hostname, dns: helper.address, resolvConf };
    const container = await (node?.createService(plan, options) ??
      this.#parts.docker.createContainer(plan, { ...options, dieWith: helper }));
    this.#ownNames.set(container, [...aliases, hostname]);
    const running = await this.publishNames(this.#names)
      .then(() => RunningContainer.start(container, hostname, driver?.isChatter))
      .catch(async (error: unknown) => {
        this.#ownNames.delete(container);
        await container.remove().catch(() => {});
        throw error;
      });
    this.#containers.add(running);
    return running;
  }

  /** A mounted file is right before the container's first instruction, outlasts a restart, and needs no shell. */
  async #resolvConf(hostname: string, nameServer: string): Promise<string | undefined> {
    if (this.#parts.forwardsDns) return undefined;
    await this.helper.writeResolvConf(`${RESOLVERS_FOLDER}/${hostname}`, nameServer);
    return `${await this.#parts.resolvers.path()}/${hostname}`;
  }

  async #hostOn({ id, docker }: SwarmNode<Docker>, progress: Progress): Promise<DockerSandbox> {
    if (docker === this.#parts.docker) return this;
    return this.#remoteByNode.get(id, async () => {
      const remote = await DockerSandbox.create(docker, false, progress);
      this.remotes.push(remote);
      return remote;
    });
  }
}

function uniqueHostname(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}
