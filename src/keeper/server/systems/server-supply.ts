import type { Duplex } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import { withDeadline } from '../../../common/deadline';
import { messageOf } from '../../../common/errors';
import { poll } from '../../../common/poll';
import { timed } from '../../../common/trace';
import { fromSocketHandle } from '../../../rpc/sockets';
import type { ServerSpec } from '../../../sandbox/servers';
import type { DockerSandbox } from '../docker-sandbox';
import type { RunningContainer } from '../running-container';
import type { Tenant } from '../tenant';
import { checkLibraries, type ServerControl } from './driver';
import { SERVER_DRIVERS } from './drivers';

const READY_TIMEOUT_MS = 120_000;
const RESET_TIMEOUT_MS = 20_000;
const MAX_IDLE_SERVERS = 6;

export interface WarmServer {
  readonly spec: ServerSpec;
  readonly running: RunningContainer;
  readonly control: ServerControl;
  /** How `reset` described it before its first test. */
  readonly whenNew: string;
}

/** A server that is being emptied, or has been. `fault` gives the reason why it can serve no other test. */
interface IdleServer {
  readonly warm: WarmServer;
  readonly fault: Promise<string | undefined>;
}

const idleServers = new WeakMap<DockerSandbox, IdleServer[]>();

/** Gets a lease its ready-made servers, and takes them back: from the sandbox's idle ones if it can, and else by a boot. */
export class ServerSupply {
  readonly #sandbox: DockerSandbox;
  readonly #tenant: Tenant;
  /** The longest unused first. */
  readonly #idle: IdleServer[];

  constructor(sandbox: DockerSandbox, tenant: Tenant) {
    this.#sandbox = sandbox;
    this.#tenant = tenant;
    this.#idle = idleServers.get(sandbox) ?? [];
    idleServers.set(sandbox, this.#idle);
  }

  async take(name: string, spec: ServerSpec, fresh: boolean): Promise<WarmServer> {
    const index = fresh ? -1 : this.#idle.findLastIndex(({ warm }) => isDeepStrictEqual(warm.spec, spec));
    if (index >= 0) {
      const { warm, fault } = this.#idle.splice(index, 1)[0]!;
      const reason = (await fault) ?? (warm.running.endReason && `it ${warm.running.endReason}`);
      if (reason === undefined) {
        this.#tenant.trace('reuse', `"${name}" reuses the server ${warm.running.hostname}`);
        warm.running.forgetLines();
        return warm;
      }
      await this.giveBack(warm, reason);
    }
    return timed(this.#boot(spec), (outcome) => this.#tenant.trace('boot', `"${name}": booting a server ${outcome}`));
  }

  /** Begins to empty a server for the next test, unless there is a `reason` to retire it. No flow may still be using it. */
  async giveBack(warm: WarmServer, reason: string | undefined): Promise<void> {
    if (reason !== undefined) {
      this.#tenant.trace('reuse', `the server ${warm.running.hostname} is retired: ${reason}`);
      return this.#sandbox.remove(warm.running);
    }
    const fault = withDeadline(warm.control.reset(), RESET_TIMEOUT_MS, 'it did not answer').then(
      (left) => (left === warm.whenNew ? undefined : 'a test changed it in a way that emptying does not undo'),
      (error: unknown) => `it could not be emptied (${messageOf(error).split('\n')[0]})`,
    );
    if (this.#idle.push({ warm, fault }) > MAX_IDLE_SERVERS)
      await this.giveBack(this.#idle.shift()!.warm, `over ${MAX_IDLE_SERVERS} servers were idle`);
  }

  async #boot(spec: ServerSpec): Promise<WarmServer> {
    const driver = SERVER_DRIVERS[spec.kind];
    checkLibraries(spec.kind, driver.libraries);
    const standIn = `nifi-testkit/${spec.kind}:latest`;
    const image = spec.image ?? ((await this.#sandbox.hasImage(standIn)) ? standIn : driver.image);
    const running = await this.#sandbox.startService([], { ...driver.plan(spec), image }, this.#tenant.progress);
    const sockets = new Set<Duplex>();
    running.onEnd(() => sockets.forEach((socket) => socket.destroy()));
    const connect = async (port: number): Promise<Duplex> => {
      const socket = fromSocketHandle(await this.#sandbox.helper.connect(running.container.address, port));
      sockets.add(socket.on('error', () => {}).once('close', () => sockets.delete(socket)));
      return socket;
    };
    try {
      const control = await driver.attach({ hostname: running.hostname, connect }, spec);
      const ready = untilAnswering({ running, control }).then(() => control.reset());
      return {
        spec,
        running,
        control,
        whenNew: await running.untilReady(`The system "${spec.kind}" (${image})`, ready),
      };
    } catch (error) {
      await this.#sandbox.remove(running).catch(() => {});
      throw error;
    }
  }
}

/** Gives up silently if the container ends, which `untilReady` reports. */
export async function untilAnswering({ running, control }: Pick<WarmServer, 'running' | 'control'>): Promise<void> {
  let reason = '';
  const answers = (): Promise<boolean> =>
    control.ping().then(
      () => true,
      (error: unknown) => {
        reason = messageOf(error);
        return running.hasEnded;
      },
    );
  await poll(answers, READY_TIMEOUT_MS, () =>
    [`The server did not answer in ${READY_TIMEOUT_MS} ms (${reason}).`, ...running.lastLines(20)].join('\n  '),
  );
}
