import { Api } from './api';
import { archive } from './archive';
import { ATTACHED, DockerContainer, UNLOGGED, createContainer, endpoint, mountsOf, removeContainer } from './container';
import { describeDaemon, type DaemonFacts } from './facts';
import { hasImage, imageId, localName, pullImage } from './images';
import { listLeftovers, listResources, removeResources, removeVolume, type Removal, type Resource } from './leftovers';
import { Memo } from './memo';
import { createNetwork } from './network';
import { nodeImage, shortHash } from './node-image';
import { Owner } from './owner';
import { Swarm } from './swarm/swarm';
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

const COMMIT_TIMEOUT_MS = 600_000;

/** One run's use of a daemon. All that it creates is marked as the owner's. Call `removeAll` to let the process end. */
export class Docker {
  /** The Swarm's methods reject with `NO_DAEMON` unless the daemon is a manager. */
  readonly swarm: Swarm<Docker>;
  private readonly owner: Owner;
  private readonly images = new Memo<string>();
  private readonly localNames = new Map<string, string>();

  private constructor(
    private readonly api: Api,
    readonly facts: DaemonFacts,
    ownerId: string,
  ) {
    this.owner = new Owner(api, ownerId, () => this.nodeImage(() => {}));
    this.swarm = new Swarm(
      this,
      api,
      this.owner,
      async (node) => new Docker(node, await describeDaemon(node), ownerId),
    );
  }

  /** The owner's id is unique to the run, and made of letters, digits and hyphens. */
  static async connect(address: DaemonAddress, owner: { readonly id: string }): Promise<Docker> {
    const api = new Api(address);
    return new Docker(api, await describeDaemon(api), owner.id);
  }

  get address(): DaemonAddress {
    return this.api.address;
  }

  /** Resolves when the beacon ends, as after a restart of the daemon. Other runs may then sweep this one: connect anew. */
  get lost(): Promise<void> {
    return this.owner.lost;
  }

  async hasImage(image: string): Promise<boolean> {
    return (await localName(this.api, image)) !== undefined;
  }

  async ensureImage(image: string, progress: Progress): Promise<void> {
    await this.images.get(image, async () => {
      const name = (await localName(this.api, image)) ?? (await pullImage(this.api, image, progress));
      this.localNames.set(image, name);
      return name;
    });
  }

  /** The daemon's name for an image that was ensured, which differs from the given one if it came from a mirror. */
  nameOf(image: string): string {
    return this.localNames.get(image) ?? image;
  }

  /** An image with `node` and `sh` on its path, and a user 1000. */
  nodeImage(progress: Progress): Promise<string> {
    return this.images.get('', () => nodeImage(this.api, this.facts.arch, progress));
  }

  /** The Node image with these files. Its tag is a hash of what it holds. */
  async runtimeImage(files: readonly ContainerFile[], progress: Progress): Promise<string> {
    const [base, layer] = await Promise.all([this.nodeImage(progress), archive(files)]);
    const image = `nifi-testkit/runtime:${shortHash((await imageId(this.api, base)) ?? base, layer)}`;
    return this.images.get(image, async () => {
      if (await hasImage(this.api, image)) return image;
      const what = `build ${image}`;
      const container = await this.owner.make('build', (mark) =>
        createContainer(this.api, mark, { Image: base, Cmd: ['node'] }),
      );
      try {
        await this.api.call(what, container.putArchive(layer, { path: '/' }));
        await this.commit(container, image);
      } finally {
        await removeContainer(this.api, container.id);
      }
      return image;
    });
  }

  /** The image that `make` commits, named for the content of `base` and the recipe; or `base`, if `make` declines. */
  async derivedImage(base: string, recipe: string, make: (image: string) => Promise<boolean>): Promise<string> {
    const image = `nifi-testkit/primed:${shortHash((await imageId(this.api, this.nameOf(base))) ?? base, recipe)}`;
    return this.images.get(image, async () =>
      (await hasImage(this.api, image)) || (await make(image)) ? image : base,
    );
  }

  async commit({ id }: Pick<Container, 'id'>, image: string): Promise<void> {
    const [repo, tag] = image.split(':');
    // Another run may have built it meanwhile, and a second commit would leave the first without a name.
    if (await hasImage(this.api, image)) return;
    await this.api.call(`build ${image}`, this.api.client.getContainer(id).commit({ repo, tag }), COMMIT_TIMEOUT_MS);
  }

  /** The network is closed to everything outside it, the host included, and has room for 29 containers. */
  createNetwork(): Promise<Network> {
    return this.owner.make('network', (mark) => createNetwork(this.api, mark, this.facts.podman ? 'podman' : 'bridge'));
  }

  createVolume(): Promise<Volume> {
    return this.owner.make('volume', async ({ name, labels }) => {
      await this.api.call('create a volume', this.api.client.createVolume({ Name: name, Labels: labels }));
      const path = async (): Promise<string> =>
        (await this.api.call('inspect a volume', this.api.client.getVolume(name).inspect())).Mountpoint;
      return { name, path, remove: () => removeVolume(this.api, name) };
    });
  }

  createContainer(plan: ContainerPlan, options: ContainerOptions): Promise<Container> {
    const { network, hostname, dns, dieWith, init } = options;
    return this.owner.make(hostname, async (mark) => {
      const address = network.reserveAddress();
      const creating = createContainer(this.api, mark, {
        Image: this.nameOf(plan.image),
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
          Mounts: mountsOf(plan, options),
        },
        NetworkingConfig: { EndpointsConfig: { [network.id]: endpoint(address) } },
      });
      const { id } = await creating.catch((error: unknown) => {
        network.releaseAddress(address);
        throw error;
      });
      const container = new DockerContainer(this.api, id, address, { ...options, facts: this.facts });
      await container.putFiles(plan.files ?? []).catch(async (error: unknown) => {
        await container.remove().catch(() => {});
        throw error;
      });
      return container;
    });
  }

  /** Removes all that this owner made or is making, and refuses to make more. Never throws. */
  async removeAll(): Promise<Removal> {
    const elsewhere = await this.swarm.removeAll();
    await this.owner.release();
    const here = await removeResources(this.api, listResources(this.api, this.facts.managerId, this.owner.id));
    const all = [here, ...elsewhere];
    return { removed: all.flatMap(({ removed }) => removed), problems: all.flatMap(({ problems }) => problems) };
  }

  /** What dead runs left, from whichever machine. */
  leftovers(): Promise<Resource[]> {
    return listLeftovers(this.api, this.facts.managerId);
  }

  /** Removes the leftovers. Never throws. */
  sweep(): Promise<Removal> {
    return removeResources(this.api, this.leftovers());
  }
}
