import { randomBytes } from 'node:crypto';
import { withDeadline } from '../common/deadline';
import { TestkitError } from '../common/errors';
import type { Docker } from '../docker/docker';
import type { ContainerPlan, Network, Volume } from '../docker/types';
import type { ContainerEngine, ImageSource, Machine } from '../engines/driver';
import { DRIVERS } from '../engines/drivers';
import type { EngineSpec } from '../engines/engine';
import type { SiteFiles } from '../helper/files';
import type { Helper } from '../helper/helper';
import { Peer } from '../rpc/peer';
import { fromSocketHandle } from '../rpc/sockets';
import { RUNTIME_FOLDER } from './images';
import { RunningContainer } from './running-container';

const BOOT_TIMEOUT_MS = 300_000;
const HELPER_MEMORY_MB = 50;
const HELPER_HOSTNAME = 'nifi-testkit-helper';

export interface WarmEngine {
  readonly spec: EngineSpec;
  readonly engine: ContainerEngine;
  readonly running: RunningContainer;
}

/** A network, the volume at /tmp and the helper, with the containers that have been started on them. It outlives leases. */
export class WarmSite {
  readonly helper: Helper;
  readonly helperContainer: RunningContainer;
  readonly files: SiteFiles;
  /** With no flow and no name, the longest unused first. */
  readonly idle: WarmEngine[] = [];
  readonly #docker: Docker;
  readonly #network: Network;
  readonly #volume: Volume;
  /** Each container with the memory that it may take. */
  readonly #containers = new Map<RunningContainer, number>();
  #names: readonly (readonly [string, string])[] = [];

  private constructor(
    docker: Docker,
    network: Network,
    volume: Volume,
    running: RunningContainer,
    helper: Helper,
    files: SiteFiles,
  ) {
    this.#docker = docker;
    this.#network = network;
    this.#volume = volume;
    this.helperContainer = running;
    this.helper = helper;
    this.files = files;
    this.#containers.set(running, HELPER_MEMORY_MB);
  }

  /** On failure, what was made goes with the rest when the keeper ends. */
  static async create(docker: Docker, images: ImageSource): Promise<WarmSite> {
    const [image, network, volume] = await Promise.all([
      images.runtime(),
      docker.createNetwork(),
      docker.createVolume(),
    ]);
    const plan = {
      image,
      entrypoint: ['node', `${RUNTIME_FOLDER}/helper.js`],
      command: [],
      user: '0',
      volumes: { '/tmp': volume.name },
    };
    const container = await docker.createContainer(plan, { network, hostname: HELPER_HOSTNAME, init: true });
    const run = await container.start();
    const running = new RunningContainer(container, HELPER_HOSTNAME, run, [run.stderr]);
    const helper = new Peer(run.stdio, "the cluster's helper container").root<Helper>();
    return new WarmSite(
      docker,
      network,
      volume,
      running,
      helper,
      await untilReady(running, 'The helper container', helper.files()),
    );
  }

  get memoryMb(): number {
    return [...this.#containers.values()].reduce((sum, each) => sum + each, 0);
  }

  async bootEngine(spec: EngineSpec, images: ImageSource): Promise<WarmEngine> {
    const driver = DRIVERS[spec.engine]();
    const hostname = uniqueHostname(spec.engine);
    const plan = await driver.plan(spec, hostname, images);
    const running = await this.start(
      { ...plan, volumes: { ...plan.volumes, '/tmp': this.#volume.name } },
      hostname,
      driver.memoryMb,
    );
    try {
      return {
        spec,
        running,
        engine: await untilReady(
          running,
          `The engine "${spec.engine}" (${plan.image})`,
          driver.attach(this.machine(running), spec),
        ),
      };
    } catch (error) {
      await this.remove(running).catch(() => {});
      throw error;
    }
  }

  async start(plan: ContainerPlan, hostname: string, memoryMb = 0): Promise<RunningContainer> {
    const { container: helper } = this.helperContainer;
    const container = await this.#docker.createContainer(plan, {
      network: this.#network,
      hostname,
      dns: helper.address,
      dieWith: helper,
    });
    const running = await RunningContainer.start(container, hostname).catch(async (error: unknown) => {
      await container.remove().catch(() => {});
      throw error;
    });
    this.#containers.set(running, memoryMb);
    await this.publishNames(this.#names);
    return running;
  }

  machine(running: RunningContainer): Machine {
    const { container, hostname } = running;
    return {
      hostname,
      connect: async (port) => fromSocketHandle(await this.helper.connect(container.address, port)),
      onLine: (listener) => running.onLine(listener),
      exec: (command, options) => container.exec(command, options),
      putFiles: (files) => container.putFiles(files),
      shared: this.files,
    };
  }

  /** A lease's names, and every container's own, which site-to-site advertises. */
  publishNames(names: readonly (readonly [name: string, address: string])[]): Promise<void> {
    this.#names = names;
    const own = [...this.#containers.keys()].map(({ hostname, container }) => [hostname, container.address] as const);
    return this.helper.setNames([...names, ...own]);
  }

  async remove(running: RunningContainer): Promise<void> {
    this.#containers.delete(running);
    await running.container.remove();
  }

  async destroy(): Promise<void> {
    // The others share the helper's process namespace, so it goes last.
    const others = [...this.#containers.keys()].filter((running) => running !== this.helperContainer);
    await Promise.allSettled(others.map((running) => this.remove(running)));
    await this.remove(this.helperContainer);
    await Promise.all([this.#network.remove(), this.#volume.remove()]);
  }
}

export function uniqueHostname(prefix: string): string {
  return `${prefix}-${randomBytes(4).toString('hex')}`;
}

async function untilReady<T>(running: RunningContainer, label: string, ready: Promise<T>): Promise<T> {
  const said = (): string => ['. Its last lines:', ...running.lastLines(20)].join('\n  ');
  const ended = new Promise<string>((resolve) => running.onEnd(resolve)).then((reason) => {
    throw new TestkitError('ENGINE_FAILED', `${label} ${reason} before it was ready${said()}`);
  });
  return withDeadline(
    Promise.race([ready, ended]),
    BOOT_TIMEOUT_MS,
    () => `${label} was not ready in ${BOOT_TIMEOUT_MS} ms${said()}`,
  );
}
