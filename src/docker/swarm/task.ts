import type Dockerode from 'dockerode';
import { TestkitError } from '../../common/errors';
import type { Api } from '../api';
import { DockerContainer, attach, mountsOf, removeContainer } from '../container';
import type { Attachment } from '../attachment';
import type { ContainerOptions, ContainerPlan, ContainerRun } from '../types';
import type { Service } from './service';

/** Swarm starts a task as soon as it exists. This holds its command back until its files are there and we listen. */
const GATE = ['sh', '-c', 'read go && exec "$@"', 'sh'];

/** Swarm expands Go templates in these fields. */
function literal(text: string): string {
  return text.replaceAll('{{', '{{"{{"}}');
}

export async function taskSpec(
  node: Api,
  plan: ContainerPlan,
  options: ContainerOptions,
  labels: Record<string, string>,
): Promise<Dockerode.ContainerSpec> {
  const { hostname, dns } = options;
  const { Id, Config } = await node.call(`inspect "${plan.image}"`, node.client.getImage(plan.image).inspect());
  const entrypoint = plan.entrypoint ?? [Config.Entrypoint ?? []].flat();
  const command = plan.command ?? (plan.entrypoint ? [] : (Config.Cmd ?? []));
  return {
    // Given a name, the node would first try to pull it.
    Image: Id,
    Labels: labels,
    Command: [...GATE, ...entrypoint, ...command],
    Env: Object.entries(plan.env ?? {}).map(([key, value]) => literal(`${key}=${value}`)),
    User: plan.user,
    Hostname: hostname,
    OpenStdin: true,
    Init: true,
    HealthCheck: { Test: ['NONE'] },
    DNSConfig: dns === undefined ? undefined : { Nameservers: [dns], Search: ['.'] },
    Mounts: mountsOf(plan, options),
  };
}

/** The container of a service, reached through its node's API. It runs once. */
export class TaskContainer extends DockerContainer {
  private started = false;

  constructor(
    private readonly service: Service,
    ...container: ConstructorParameters<typeof DockerContainer>
  ) {
    super(...container);
  }

  override async start(): Promise<ContainerRun> {
    if (this.started) throw new TestkitError('UNSUPPORTED', `Swarm cannot start ${this.name} again.`);
    this.started = true;
    return super.start();
  }

  override async remove(): Promise<void> {
    await Promise.all([this.service.remove(), removeContainer(this.api, this.id)]);
  }

  protected override async launch(): Promise<Attachment> {
    const attachment = await attach(this.api, this.id, this.name);
    attachment.stdio.write('\n');
    return attachment;
  }
}
