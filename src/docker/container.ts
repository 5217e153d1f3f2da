import { json, text } from 'node:stream/consumers';
import type Dockerode from 'dockerode';
import { messageOf, TestkitError } from '../common/errors';
import { allow, LIBPOD, statusOf, type Api } from './api';
import { archive } from './archive';
import { Attachment } from './attachment';
import type { DaemonFacts } from './facts';
import type {
  Container,
  ContainerExit,
  ContainerFile,
  ContainerOptions,
  ContainerPlan,
  ContainerRun,
  ExecResult,
  Mark,
  Network,
} from './types';

/** Makes standard input close when the attached process dies. */
export const ATTACHED = { OpenStdin: true, StdinOnce: true, AttachStdin: true, AttachStdout: true, AttachStderr: true };

/** Any other driver would record everything that a helper relays. */
export const UNLOGGED = { LogConfig: { Type: 'none', Config: {} } };

/** The MAC address is fixed, since other containers would keep an old one in their ARP caches for a minute. */
export function endpoint(address: string): Dockerode.EndpointSettings {
  const bytes = address.split('.').map((part) => Number(part).toString(16).padStart(2, '0'));
  return { IPAMConfig: { IPv4Address: address }, MacAddress: ['02', '42', ...bytes].join(':') };
}

export function mountsOf({ volumes = {} }: ContainerPlan, { resolvConf }: ContainerOptions): Dockerode.MountSettings[] {
  return [
    ...Object.entries(volumes).map(([Target, Source]) => ({ Type: 'volume' as const, Source, Target })),
    ...(resolvConf ? [{ Type: 'bind' as const, Source: resolvConf, Target: '/etc/resolv.conf' }] : []),
  ];
}

export function createContainer(
  api: Api,
  { name, labels }: Mark,
  settings: Dockerode.ContainerCreateOptions,
): Promise<Dockerode.Container> {
  // Left to itself, dockerode repeats all the settings in the URL, the environment's secrets included.
  const request = { _query: { name }, _body: { ...settings, Labels: labels } } as Dockerode.ContainerCreateOptions;
  return api.call(`create a container from "${settings.Image}"`, api.client.createContainer(request));
}

export async function attach(api: Api, id: string, name: string): Promise<Attachment> {
  const path = `/containers/${id}/attach?stream=1&stdin=1&stdout=1&stderr=1`;
  return new Attachment(api, await api.call(`attach to ${name}`, api.upgrade(path)));
}

export async function startAttached(api: Api, id: string, name: string): Promise<Attachment> {
  const attachment = await attach(api, id, name);
  try {
    await api.call(`start ${name}`, api.client.getContainer(id).start());
  } catch (error) {
    attachment.close();
    throw error;
  }
  return attachment;
}

export async function removeContainer(api: Api, id: string): Promise<void> {
  const container = api.client.getContainer(id);
  await api
    .call('remove a container', container.remove({ force: true, v: true }))
    .catch(async (error: unknown) => {
      // 409 means that someone else is removing it.
      if (statusOf(error) !== 409) throw error;
      await api.call('remove a container', api.post(`/containers/${id}/wait?condition=removed`).then(text));
    })
    .catch(allow(404));
}

export class DockerContainer implements Container {
  private readonly handle: Dockerode.Container;
  protected readonly name: string;
  private exit: Promise<unknown> = Promise.resolve();
  /** Set by `useNameServer`. The daemon may rewrite /etc/resolv.conf at each start and each connect. */
  private nameServer: string | undefined;
  private removal: Promise<void> | undefined;

  constructor(
    protected readonly api: Api,
    readonly id: string,
    readonly address: string,
    private readonly options: ContainerOptions & { readonly facts: DaemonFacts },
  ) {
    this.handle = api.client.getContainer(id);
    this.name = `the container "${options.hostname}"`;
  }

  async start(): Promise<ContainerRun> {
    const attachment = await this.launch();
    const exit = this.awaitExit(attachment);
    this.exit = exit.catch(() => {});
    await this.pointResolver();
    return { address: this.address, stdio: attachment.stdio, stderr: attachment.stderr, exit };
  }

  async putFiles(files: readonly ContainerFile[]): Promise<void> {
    if (files.length === 0) return;
    await this.api.call(`copy files into ${this.name}`, this.handle.putArchive(await archive(files), { path: '/' }));
  }

  async exec(command: readonly string[], options: { readonly user?: string } = {}): Promise<ExecResult> {
    const what = `run ${command[0]} in ${this.name}`;
    const settings = { Cmd: [...command], User: options.user, AttachStdout: true, AttachStderr: true };
    const exec = await this.api.call(what, this.handle.exec(settings));
    const socket = await this.api.call(what, this.api.upgrade(`/exec/${exec.id}/start`, { Detach: false, Tty: false }));
    const attachment = new Attachment(this.api, socket);
    const [stdout, stderr] = await this.api
      .call(what, Promise.all([text(attachment.stdio), text(attachment.stderr)]))
      .finally(() => attachment.close());
    const { ExitCode } = await this.api.call(what, exec.inspect());
    if (ExitCode === null) throw new TestkitError('ENGINE_FAILED', `Could not ${what}: its output was cut short.`);
    return { exitCode: ExitCode, stdout, stderr };
  }

  async exposedPorts(): Promise<number[]> {
    const { Config } = await this.api.call(`inspect ${this.name}`, this.handle.inspect());
    const ports = Object.keys(Config.ExposedPorts ?? {}).filter((port) => port.endsWith('/tcp'));
    return ports.map((port) => parseInt(port)).sort((a, b) => a - b);
  }

  async stop({ graceMs = 30_000 }: { readonly graceMs?: number } = {}): Promise<void> {
    const stopping = this.handle.stop({ t: Math.ceil(graceMs / 1000) }).catch(allow(304));
    await this.api.call(`stop ${this.name}`, Promise.all([stopping, this.exit]), graceMs + 60_000);
  }

  async kill(): Promise<void> {
    await this.api.call(`kill ${this.name}`, Promise.all([this.handle.kill().catch(allow(409)), this.exit]));
  }

  async pause(): Promise<void> {
    await this.api.call(`pause ${this.name}`, this.handle.pause());
  }

  async unpause(): Promise<void> {
    await this.api.call(`unpause ${this.name}`, this.handle.unpause());
  }

  async disconnect({ id }: Network = this.options.network): Promise<void> {
    await this.api.call(`disconnect ${this.name}`, this.api.client.getNetwork(id).disconnect({ Container: this.id }));
  }

  async connect(network: Network = this.options.network): Promise<string> {
    const address = network === this.options.network ? this.address : network.reserveAddress();
    const settings = { Container: this.id, EndpointConfig: endpoint(address) };
    await this.api.call(`connect ${this.name}`, this.api.client.getNetwork(network.id).connect(settings));
    await this.pointResolver();
    return address;
  }

  useNameServer(address: string): Promise<void> {
    this.nameServer = address;
    return this.pointResolver();
  }

  remove(): Promise<void> {
    this.removal ??= removeContainer(this.api, this.id).then(() => this.options.network.releaseAddress(this.address));
    return this.removal;
  }

  protected launch(): Promise<Attachment> {
    return this.options.facts.podman ? this.launchOnPodman() : startAttached(this.api, this.id, this.name);
  }

  /**
   * Podman attaches to a container that has exited only after it is initialised again. Its clean-up after that exit
   * runs in the background and can undo this. The attach then fails, or a process starts that we are not attached to.
   */
  private async launchOnPodman(attemptsLeft = 5): Promise<Attachment> {
    const what = `prepare ${this.name}`;
    const pid = async (): Promise<number> => (await this.api.call(what, this.handle.inspect())).State.Pid;
    await this.api.call(what, this.api.post(`${LIBPOD}/containers/${this.id}/init`).then(text)).catch(allow(304));
    try {
      const prepared = await pid();
      const attachment = await startAttached(this.api, this.id, this.name);
      // A process that has exited already has the id 0.
      if ([prepared, 0].includes(await pid())) return attachment;
      attachment.close();
      await this.stop({ graceMs: 0 });
      throw new TestkitError('ENGINE_FAILED', `Could not ${what}: Podman reset it, and its state is improper.`);
    } catch (error) {
      if (attemptsLeft === 1 || !/state (is )?improper/.test(messageOf(error))) throw error;
      return this.launchOnPodman(attemptsLeft - 1);
    }
  }

  private async awaitExit(attachment: Attachment): Promise<ContainerExit> {
    const what = `watch ${this.name}`;
    try {
      const { StatusCode } = (await json(await this.api.post(`/containers/${this.id}/wait`))) as { StatusCode: number };
      // A daemon that shuts down stops its containers first, and that is the cause to report.
      await this.api.ping(what);
      const [details] = await this.api.call(
        what,
        Promise.all([this.handle.inspect().catch(allow(404)), attachment.drain()]),
      );
      return { exitCode: StatusCode, outOfMemory: details?.State.OOMKilled ?? false };
    } catch (error) {
      attachment.close();
      throw this.api.explain(what, error);
    }
  }

  private async pointResolver(): Promise<void> {
    if (this.nameServer === undefined) return;
    // A container that has exited refuses the command, and its exit is reported elsewhere.
    await this.exec(['sh', '-c', `echo nameserver ${this.nameServer} > /etc/resolv.conf`], { user: '0' }).catch(
      allow(409, 500),
    );
  }
}
