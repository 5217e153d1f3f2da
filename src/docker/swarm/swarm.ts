import { TestkitError } from '../../common/errors';
import type { Api } from '../api';
import type { DaemonFacts } from '../facts';
import type { Removal } from '../leftovers';
import { createNetwork } from '../network';
import { credentialsFor } from '../credentials';
import { pullName } from '../mirror';
import { isFromHost } from '../node-image';
import { Memo } from '../memo';
import { MANAGER_LABEL, type Owner } from '../owner';
import type { Container, ContainerOptions, ContainerPlan, Mark, Network, Progress } from '../types';
import { Relay } from './relay';
import { Service, addressOf } from './service';
import { TaskContainer, taskSpec } from './task';

/** What a Swarm uses of the class `Docker`, which in turn has a Swarm. */
interface Daemon {
  readonly facts: DaemonFacts;
  nameOf(image: string): string;
  nodeImage(progress: Progress): Promise<string>;
  createContainer(plan: ContainerPlan, options: ContainerOptions): Promise<Container>;
  sweep(): Promise<Removal>;
  removeAll(): Promise<Removal>;
}

export interface SwarmNode<D> {
  readonly id: string;
  /** For the node's images, volumes and plain containers. On the manager, it is the run's own. */
  readonly docker: D;
  /** Runs the plan here as a service. Its image must be on the node, and have `sh`. It ends with the run. */
  createService(plan: ContainerPlan, options: ContainerOptions): Promise<Container>;
}

/** One run's use of a Swarm, through one of its managers. */
export class Swarm<D extends Daemon> {
  private readonly nodes = new Memo<SwarmNode<D>>();
  private readonly relayNetwork = new Memo<Network>();
  private readonly remotes: D[] = [];

  constructor(
    private readonly manager: D,
    private readonly api: Api,
    private readonly owner: Owner,
    private readonly connect: (api: Api) => Promise<D>,
  ) {}

  /** An overlay network, which the manager's plain containers can join too. */
  createNetwork(): Promise<Network> {
    return this.make('overlay', (mark) => createNetwork(this.api, mark, 'overlay'));
  }

  /** Lets Swarm choose a node that meets the constraints, by scheduling a relay. One relay is kept on each node. */
  async place(constraints: readonly string[], progress: Progress): Promise<SwarmNode<D>> {
    const [network, image] = await Promise.all([
      this.relayNetwork.get('', () => this.createNetwork()),
      this.manager.nodeImage(progress),
    ]);
    const relay = new Relay();
    // Given an image's name, a node first tries to pull it, and no registry has the image of the host's Node.
    const reference = isFromHost(image)
      ? (await this.api.call(`inspect "${image}"`, this.api.client.getImage(image).inspect())).Id
      : pullName(image);
    const login = isFromHost(image) ? undefined : await credentialsFor(reference, progress);
    const container = relay.spec(reference, this.owner.id);
    const service = await this.make('relay', (mark) =>
      Service.create(this.api, mark, { container, networkId: network.id, constraints, login }),
    );
    let kept = false;
    try {
      const nodeId = await service.assigned();
      return await this.nodes.get(nodeId, async () => {
        const command = relay.pipeCommand(addressOf(await service.running()));
        const pipe = await this.manager.createContainer({ image, entrypoint: command }, { network, hostname: 'pipe' });
        const node = await this.join(nodeId, relay, pipe);
        kept = true;
        return node;
      });
    } finally {
      if (!kept) await service.remove();
    }
  }

  /** Removes what the run has on the other nodes. The manager removes the services. */
  removeAll(): Promise<Removal[]> {
    return Promise.all(this.remotes.map((docker) => docker.removeAll()));
  }

  private async join(nodeId: string, relay: Relay, pipe: Container): Promise<SwarmNode<D>> {
    const inspecting = this.api.client.getNode(nodeId).inspect() as Promise<{ Description: { Hostname: string } }>;
    const [{ Description }, run] = await Promise.all([this.api.call('inspect a node', inspecting), pipe.start()]);
    const hostname = Description.Hostname;
    // The manager needs its relay too: it ends the services when the run dies.
    const relayed = await relay.connect(run.stdio, hostname);
    const isManager = nodeId === this.manager.facts.managerId;
    const [api, docker] = isManager ? [this.api, this.manager] : [relayed, await this.connect(relayed)];
    if (!isManager) {
      this.remotes.push(docker);
      await docker.sweep();
    }
    return {
      id: nodeId,
      docker,
      createService: (plan, options) => this.createService({ nodeId, api, docker }, plan, options),
    };
  }

  private async createService(
    node: { readonly nodeId: string; readonly api: Api; readonly docker: D },
    plan: ContainerPlan,
    options: ContainerOptions,
  ): Promise<Container> {
    const spec = await taskSpec(
      node.api,
      { ...plan, image: node.docker.nameOf(plan.image) },
      options,
      this.owner.labels,
    );
    const constraints = [`node.id==${node.nodeId}`];
    const service = await this.make(options.hostname, (mark) =>
      Service.create(this.api, mark, { container: spec, networkId: options.network.id, constraints }),
    );
    try {
      const task = await service.running();
      const id = task.Status.ContainerStatus?.ContainerID ?? '';
      const { facts } = node.docker;
      const container = new TaskContainer(service, node.api, id, addressOf(task), { ...options, facts });
      await container.putFiles(plan.files ?? []);
      return container;
    } catch (error) {
      await service.remove().catch(() => {});
      throw error;
    }
  }

  private make<T>(role: string, create: (mark: Mark) => Promise<T>): Promise<T> {
    const { managerId } = this.manager.facts;
    if (managerId === undefined) {
      throw new TestkitError(
        'NO_DAEMON',
        `The daemon at ${this.api.address.url} is not a Swarm manager. Run \`docker swarm init\`, or point ` +
          'DOCKER_HOST at a manager.',
      );
    }
    return this.owner.make(role, ({ name, labels }) =>
      create({ name, labels: { ...labels, [MANAGER_LABEL]: managerId } }),
    );
  }
}
