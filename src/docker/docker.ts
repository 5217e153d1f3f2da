import { TestkitError } from '../common/errors';
import { Api } from './api';
import { archive } from './archive';
import { ATTACHED, DockerContainer, UNLOGGED, endpoint, removeContainer } from './container';
import { hasImage, pullImage } from './images';
import { listLeftovers, listResources, removeResources, removeVolume, type Removal } from './leftovers';
import { createNetwork, type NetworkOptions } from './network';
import { nodeImage, shortHash } from './node-image';
import { Owner } from './owner';
import { describeDaemon, type DaemonFacts } from './facts';
import type {
  Container,
  ContainerFile,
  ContainerOptions,
  ContainerPlan,
  DaemonAddress,
  Network,
  Progress,
  Volume,
} from './types';

/** One run's use of a daemon. All that it creates is marked as the owner's. Call `removeAll` to let the process end. */
export class Docker {
  private readonly owner: Owner;
  private readonly images = new Map<string, Promise<string>>();
  private readonly creating = new Set<Promise<unknown>>();
  private closed = false;

  private constructor(
    private readonly api: Api,
    readonly facts: DaemonFacts,
    ownerId: string,
  ) {
    this.owner = new Owner(api, ownerId, () => this.nodeImage(() => {}));
  }

  /** The owner's id is unique to the run, and made of letters, digits and hyphens. */
  static async connect(address: DaemonAddress, owner: { readonly id: string }): Promise<Docker> {
    const api = new Api(address);
    return new Docker(api, await describeDaemon(api), owner.id);
  }

  /** Of the daemon's machine. */
  get memoryMb(): number {
    return this.facts.memoryMb;
  }

  hasImage(image: string): Promise<boolean> {
    return hasImage(this.api, image);
  }

  async ensureImage(image: string, progress: Progress): Promise<void> {
    await this.once(image, async () => {
      if (!(await this.hasImage(image))) await pullImage(this.api, image, progress);
      return image;
    });
  }

  /** An image with `node` and `sh` on its path, a user 1000, and these files. Its tag is a hash of what it holds. */
  async runtimeImage(files: readonly ContainerFile[], progress: Progress): Promise<string> {
    const [base, layer] = await Promise.all([this.nodeImage(progress), archive(files)]);
    const [repo, tag] = ['nifi-testkit/runtime', shortHash(base, layer)];
    const image = `${repo}:${tag}`;
    return this.once(image, async () => {
      if (await this.hasImage(image)) return image;
      const what = `build ${image}`;
      const container = await this.make('build', ({ name, labels }) =>
        this.api.call(what, this.api.client.createContainer({ name, Labels: labels, Image: base, Cmd: ['node'] })),
      );
      try {
        await this.api.call(what, container.putArchive(layer, { path: '/' }));
        // Another run may have built it meanwhile, and a second commit would leave the first without a name.
        if (!(await this.hasImage(image))) await this.api.call(what, container.commit({ repo, tag }));
      } finally {
        await removeContainer(this.api, container.id);
      }
      return image;
    });
  }

  /** Closed to everything outside it, the host included, unless it is `open`. It has room for 29 containers. */
  createNetwork(options: NetworkOptions = {}): Promise<Network> {
    return this.make('network', (mark) => createNetwork(this.api, mark, { ...options, podman: this.facts.podman }));
  }

  createVolume(): Promise<Volume> {
    return this.make('volume', async ({ name, labels }) => {
      await this.api.call('create a volume', this.api.client.createVolume({ Name: name, Labels: labels }));
      return { name, remove: () => removeVolume(this.api, name) };
    });
  }

  createContainer(plan: ContainerPlan, options: ContainerOptions): Promise<Container> {
    const { network, hostname, dns, dieWith, init } = options;
    return this.make(hostname, async ({ name, labels }) => {
      const address = network.reserveAddress();
      const creating = this.api.client.createContainer({
        name,
        Labels: labels,
        Image: plan.image,
        Hostname: hostname,
        Entrypoint: plan.entrypoint && [...plan.entrypoint],
        Cmd: plan.command && [...plan.command],
        Env: Object.entries(plan.env ?? {}).map(([key, value]) => `${key}=${value}`),
        User: plan.user,
        ...ATTACHED,
        HostConfig: {
          ...UNLOGGED,
          NetworkMode: network.id,
          // Without a server of our own, older daemons pass unknown names to the host's.
          Dns: [dns ?? address],
          DnsSearch: ['.'],
          Init: init,
          PidMode: dieWith && `container:${dieWith.id}`,
          Mounts: Object.entries(plan.volumes ?? {}).map(([Target, Source]) => ({ Type: 'volume', Source, Target })),
        },
        NetworkingConfig: { EndpointsConfig: { [network.id]: endpoint(address) } },
      });
      const { id } = await this.api
        .call(`create a container from "${plan.image}"`, creating)
        .catch((error: unknown) => {
          network.releaseAddress(address);
          throw error;
        });
      const writesResolver = !this.facts.forwardsDns;
      const container = new DockerContainer(this.api, id, address, { ...options, writesResolver });
      await container.putFiles(plan.files ?? []).catch(async (error: unknown) => {
        await container.remove().catch(() => {});
        throw error;
      });
      return container;
    });
  }

  /** Removes all that this owner made or is making, and refuses to make more. Never throws. */
  async removeAll(): Promise<Removal> {
    this.closed = true;
    await Promise.allSettled(this.creating);
    await this.owner.release();
    return removeResources(this.api, listResources(this.api, this.owner.id));
  }

  /** Removes what dead runs left, from whichever machine. Never throws. */
  sweep(): Promise<Removal> {
    return removeResources(this.api, listLeftovers(this.api));
  }

  private async make<T>(...args: Parameters<typeof this.owner.make<T>>): Promise<T> {
    if (this.closed) throw new TestkitError('DISPOSED', 'The test run is over, so nothing more can be created.');
    const work = this.owner.make(...args);
    this.creating.add(work);
    return work.finally(() => this.creating.delete(work));
  }

  private nodeImage(progress: Progress): Promise<string> {
    return this.once('', () => nodeImage(this.api, this.facts.arch, progress));
  }

  /** Shares one attempt between callers. After a failure the next caller tries again. */
  private once(key: string, obtain: () => Promise<string>): Promise<string> {
    const known = this.images.get(key);
    if (known) return known;
    const attempt = obtain();
    this.images.set(key, attempt);
    attempt.catch(() => this.images.delete(key));
    return attempt;
  }
}
