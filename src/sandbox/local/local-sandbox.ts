import { rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Duplex } from 'node:stream';
import type { Listener } from '../../common/socket-like';
import type { EngineHost } from '../../embedded/host';
import { TestkitError } from '../../common/errors';
import { sharedPathOf, WORKING_DIRECTORY } from '../../common/shared-paths';
import { CAPABILITIES } from '../../engines/capabilities';
import { EmbeddedEngine } from '../../engines/embedded/engine';
import type { Engine, EngineSpec } from '../../engines/engine';
import { SharedFiles, type SandboxFiles } from '../files';
import type { Acceptor } from '../helper/helper';
import { toSocketHandle, type SocketHandle } from '../../rpc/sockets';
import { localFolder } from './local-folder';
import { LocalNetwork } from './local-network';
import type { ContainerHandle, Sandbox, SandboxEvents, ServiceParts } from '../sandbox';
import type { ServerSpec } from '../servers';
import { adviceFirst } from '../../common/advice';

/** What Docker reports for a killed container. */
const KILLED = 137;

/** A sandbox in this process. Every path of its flows lies in one folder. */
export class LocalSandbox implements Sandbox {
  readonly #folder = localFolder();
  readonly #files = new SharedFiles(this.#folder);
  readonly #network = new LocalNetwork();
  readonly #events: SandboxEvents;
  readonly #containers = new Set<ContainerHandle>();
  readonly #stubs: Listener[] = [];
  #count = 0;

  constructor(events: SandboxEvents) {
    this.#events = events;
  }

  async files(): Promise<SandboxFiles> {
    return this.#files;
  }

  async startEngine(name: string, spec: EngineSpec): Promise<{ engine: Engine; container: ContainerHandle }> {
    const needsDocker = (['image', 'volumes'] as const).find((option) => spec[option] !== undefined);
    if (!CAPABILITIES[spec.engine].runsInProcess) throw onlyInDocker(`The engine "${spec.engine}"`);
    if (needsDocker) throw onlyInDocker(`The option "${needsDocker}"`);
    const engine = new EmbeddedEngine(this.#host(name, spec), spec);
    const output = async (): Promise<string[]> =>
      (await engine.logs()).map(({ level, message }) => `${level.toUpperCase()} ${message}`);
    const container: ContainerHandle = {
      containerId: async () => undefined,
      exposedPorts: async () => [],
      link: () => Promise.reject(onlyInDocker('A link')),
      exec: () => Promise.reject(onlyInDocker('Running a command')),
      output,
      untilPrinted: () => Promise.reject(onlyInDocker('Waiting for a line')),
      kill: async () => {
        const lastLines = (await output()).slice(-20);
        await this.#events.died({ name, reason: `exited with code ${KILLED}`, lastLines });
        await container.release();
      },
      release: async () => {
        if (!this.#containers.delete(container)) return;
        await engine.unload();
        this.#network.removeHost(name);
      },
    };
    this.#network.addHost(name);
    this.#containers.add(container);
    return { engine, container };
  }

  startService(): Promise<ServiceParts> {
    return Promise.reject(onlyInDocker('A service'));
  }

  startServer(_names: readonly string[], { kind }: ServerSpec): Promise<never> {
    return Promise.reject(onlyInDocker(`The system "${kind}"`));
  }

  async connect(name: string, port: number): Promise<SocketHandle> {
    return toSocketHandle(await this.#network.connect('test', name, port));
  }

  sendUdp(): Promise<void> {
    return Promise.reject(onlyInDocker('Sending UDP'));
  }

  async listen(name: string, port: number, acceptor: Acceptor): Promise<Listener> {
    this.#network.addHost(name);
    const accept = (socket: Duplex): void => void acceptor.accept(toSocketHandle(socket)).catch(() => socket.destroy());
    const listener = await this.#network.listen(name, port, accept);
    this.#stubs.push(listener);
    return listener;
  }

  async unknownNames(): Promise<string[]> {
    return [...this.#network.unknownNames];
  }

  async release(): Promise<void> {
    const releases = [...this.#containers].map((container) => container.release());
    await Promise.allSettled([...releases, ...this.#stubs.splice(0).map((stub) => stub.close()), this.#files.close()]);
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #host(name: string, { env = {} }: EngineSpec): EngineHost {
    return {
      hostname: name,
      env,
      workFolder: join(this.#folder, `work-${++this.#count}`),
      realPath: (path) => {
        // Resolving the path against `/` first keeps `..` from leaving the folder.
        const absolute = posix.resolve(
          WORKING_DIRECTORY,
          process.platform === 'win32' ? path.replaceAll('\\', '/') : path,
        );
        return join(this.#folder, sharedPathOf(absolute));
      },
      connect: (host, port) => this.#network.connect(name, host, port),
      listen: (port, accept) => this.#network.listen(name, port, accept),
    };
  }
}

function onlyInDocker(what: string): TestkitError {
  return new TestkitError('UNSUPPORTED', `${what} needs a container. ${adviceFirst('useContainer')}.`);
}
