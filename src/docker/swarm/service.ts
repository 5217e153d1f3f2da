import { json } from 'node:stream/consumers';
import type Dockerode from 'dockerode';
import { TestkitError } from '../../common/errors';
import { poll } from '../../common/poll';
import { allow, type Api } from '../api';
import type { Credentials } from '../credentials';
import type { Mark } from '../types';

interface Task {
  readonly NodeID?: string;
  readonly Status: {
    readonly State: string;
    readonly Err?: string;
    readonly ContainerStatus?: { readonly ContainerID: string };
  };
  readonly NetworksAttachments?: readonly { readonly Addresses: readonly string[] }[];
}

interface ServicePlan {
  readonly container: Dockerode.ContainerSpec;
  readonly networkId: string;
  readonly constraints: readonly string[];
  /** For the node's pull of the image. */
  readonly login?: Credentials;
}

const START_TIMEOUT_MS = 300_000;
const ENDED = ['complete', 'failed', 'rejected', 'shutdown', 'orphaned'];

export function addressOf(task: Task): string {
  return task.NetworksAttachments?.[0]?.Addresses[0]?.split('/')[0] ?? '';
}

export async function removeService(api: Api, id: string): Promise<void> {
  await api.call('remove a service', api.client.getService(id).remove().catch(allow(404)));
}

/** A service with one task, which is never restarted. */
export class Service {
  private constructor(
    private readonly api: Api,
    private readonly name: string,
    private readonly plan: ServicePlan,
  ) {}

  static async create(api: Api, mark: Mark, plan: ServicePlan): Promise<Service> {
    const spec = {
      Name: mark.name,
      Labels: mark.labels,
      TaskTemplate: {
        ContainerSpec: plan.container,
        Networks: [{ Target: plan.networkId }],
        Placement: { Constraints: [...plan.constraints] },
        RestartPolicy: { Condition: 'none' },
        LogDriver: { Name: 'none' },
      },
      // A virtual address would need IPVS in every node's kernel.
      EndpointSpec: { Mode: 'dnsrr' },
    };
    const creating = api.post('/services/create', spec, plan.login);
    await api.call(`create a service${placed(plan)}`, creating.then(json));
    return new Service(api, mark.name, plan);
  }

  /** Resolves with the id of the node that Swarm chose. */
  async assigned(): Promise<string> {
    return (await this.until((task) => task.NodeID !== undefined)).NodeID ?? '';
  }

  running(): Promise<Task> {
    return this.until((task) => task.Status.State === 'running');
  }

  remove(): Promise<void> {
    return removeService(this.api, this.name);
  }

  /** Swarm sends no events for tasks. */
  private until(isReached: (task: Task) => boolean): Promise<Task> {
    let stall = '';
    const look = async (): Promise<Task | false> => {
      const listing = this.api.client.listTasks({ filters: { service: [this.name] } }) as Promise<Task[]>;
      const [task] = await this.api.call('list the tasks of a service', listing);
      if (task && isReached(task)) return task;
      const { State = 'new', Err = '' } = task?.Status ?? {};
      if (Err.startsWith('no suitable node')) {
        throw new TestkitError(
          'BAD_ARGUMENT',
          `Swarm cannot run a service${placed(this.plan)}: ${Err}. See \`docker node ls\` for the nodes.`,
        );
      }
      if (/no such image/i.test(Err)) {
        throw new TestkitError(
          'NO_IMAGE',
          `A Swarm node lacks the image with Node (${Err}). Give each node a registry, or copy the image to it with ` +
            '`docker save nifi-testkit/node` and `docker load`.',
        );
      }
      stall = `The service ${this.name} did not start: it is ${State}. ${Err}`;
      if (ENDED.includes(State)) throw new TestkitError('ENGINE_FAILED', stall);
      return false;
    };
    return poll(look, START_TIMEOUT_MS, () => stall);
  }
}

function placed({ constraints }: ServicePlan): string {
  return constraints.length > 0 ? ` with the placement ${JSON.stringify(constraints)}` : '';
}
