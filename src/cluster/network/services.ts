import type { Duplex } from 'node:stream';
import { withDeadline } from '../../common/deadline';
import { codeOf, TestkitError } from '../../common/errors';
import { checkOptions, defined } from '../../common/options';
import { poll } from '../../common/poll';
import { monotonicMs } from '../../common/real-time';
import type { ContainerFile, ContainerPlan, ExecResult } from '../../docker/types';
import type { ParameterValue } from '../../flow/parts';
import type { ContainerHandle, Faults, Sandbox } from '../../sandbox/sandbox';
import { bytesOf } from '../state/cluster-files';
import { claimName } from '../state/names';
import { milliseconds, portNumber } from '../state/options';
import { outagesOf, type Outages } from './outages';
import type { LocalAddress } from './relays';
import type { ClusterState } from '../state/cluster-state';

/** The container that `addService` starts. */
export interface ServiceOptions extends Omit<ContainerPlan, 'files' | 'env'> {
  /** Its environment variables. A value may be a `Secret`. */
  readonly env?: Readonly<Record<string, ParameterValue>>;
  /** Its host name on the cluster's network. */
  readonly name: string;
  /** Further host names, such as the one that a production flow uses. */
  readonly aliases?: readonly string[];
  /** Files by absolute path, written before it starts: text, bytes, or `{ content, mode, uid }`. */
  readonly files?: Readonly<Record<string, ContainerFile['content'] | Omit<ContainerFile, 'path'>>>;
  /**
   * When it counts as ready: a `port` accepts a connection, a line of its `log` matches, a `command` exits with 0. All
   * that is given must hold. By default, a port that its image exposes must accept a connection, and an image with none
   * is ready at once.
   */
  readonly ready?: {
    readonly port?: number;
    /** In a line that it prints. */
    readonly log?: string | RegExp;
    /** In how many lines `log` must be found at the first start, for a server that restarts as it sets itself up. Default 1. */
    readonly times?: number;
    /** Exits with 0. */
    readonly command?: readonly string[];
  };
  /** How long it may take to get ready. Default 60,000. */
  readonly timeoutMs?: number;
}

/** A container that is not an engine. No later test gets it. */
export interface Service extends Outages {
  /** Its host name on the cluster's network. */
  readonly name: string;
  /** A socket to one of its ports. */
  connect(port: number): Promise<Duplex>;
  /** A loopback address that leads to one of its ports. */
  forward(port: number): Promise<LocalAddress>;
  /** Runs a command in it, without a shell. A command that fails does not reject: see its `exitCode`. */
  exec(command: readonly string[]): Promise<ExecResult>;
  /** The last lines that it printed. */
  logs(): Promise<string[]>;
}

const OPTIONS = [
  'name',
  'image',
  'aliases',
  'env',
  'files',
  'entrypoint',
  'command',
  'user',
  'volumes',
  'ready',
  'timeoutMs',
];
const DEFAULT_TIMEOUT_MS = 60_000;
const SHOWN_LINES = 20;

/** Resolves once it is ready. On failure the container is gone and its names are free. */
export async function startService(
  state: ClusterState,
  sandbox: Sandbox,
  options: ServiceOptions,
): Promise<{ container: ContainerHandle; outages: Outages }> {
  checkOptions('addService', options, OPTIONS);
  const { name, aliases = [], files = {}, ready = {}, timeoutMs = DEFAULT_TIMEOUT_MS, ...rest } = options;
  checkOptions('The option "ready"', ready, ['port', 'log', 'times', 'command']);
  if (ready.times !== undefined && (ready.log === undefined || !Number.isInteger(ready.times) || ready.times < 1))
    throw new TestkitError('BAD_ARGUMENT', '"ready.times" must be a whole number from 1 up, and needs "ready.log".');
  if (typeof rest.image !== 'string' || rest.image === '')
    throw new TestkitError('BAD_ARGUMENT', 'addService needs an "image".');
  const plan = defined({
    ...rest,
    env: state.secrets.reveal(rest.env, 'env'),
    files: Object.entries(files).map(containerFile),
  });
  const limitMs = milliseconds(timeoutMs, 'timeoutMs');
  const names = [name, aliases].flat();
  const claims: (() => void)[] = [];
  let container: ContainerHandle | undefined;
  try {
    for (const each of names) claims.push(claimName(state, each));
    const parts = await sandbox.startService(names, plan);
    container = parts.container;
    const wait = (times = 1): Promise<void> =>
      untilReady(state, sandbox, parts.container, { name, ready: { ...ready, times }, timeoutMs: limitMs });
    await wait(ready.times);
    return { container, outages: containerOutages(state, parts.faults, wait) };
  } catch (error) {
    if (!(await state.mayHaveDied(error))) await container?.release();
    for (const free of claims) free();
    throw error;
  }
}

/** The outages of a server in a container. `untilReady` runs after each start. */
function containerOutages(state: ClusterState, faults: Faults, untilReady: () => Promise<void>): Outages {
  let isStopped = false;
  return outagesOf(state, {
    stop: () => faults.stop().then(() => (isStopped = true)),
    start: async () => {
      await faults.start();
      if (isStopped) await untilReady();
      isStopped = false;
    },
    pause: () => faults.pause(),
    unpause: () => faults.unpause(),
    disconnect: () => faults.disconnect(),
    reconnect: () => faults.reconnect(),
  });
}

function containerFile([path, file]: [string, NonNullable<ServiceOptions['files']>[string]]): ContainerFile {
  if (!path.startsWith('/'))
    throw new TestkitError('BAD_ARGUMENT', `"files" has contents by absolute path, and "${path}" is none.`);
  const { content, ...settings } = typeof file === 'object' && 'content' in file ? file : { content: file };
  return { ...settings, path, content: bytesOf(content) };
}

async function untilReady(
  state: ClusterState,
  sandbox: Sandbox,
  container: ContainerHandle,
  { name, ready, timeoutMs }: Required<Pick<ServiceOptions, 'name' | 'ready' | 'timeoutMs'>>,
): Promise<void> {
  const { port, log, times = 1, command } = ready;
  const ports =
    port !== undefined ? [portNumber(port)] : (log ?? command) === undefined ? await container.exposedPorts() : [];
  const isOpen = (each: number): Promise<boolean> =>
    sandbox.connect(name, each).then(
      (socket) => socket.destroy().then(() => true),
      () => false,
    );
  const conditions: (false | [string, () => Promise<boolean>])[] = [
    log !== undefined && [
      `it has not printed ${String(log)}${times > 1 ? ` ${times} times` : ''}`,
      () =>
        container
          .untilPrinted(typeof log === 'string' ? log : { source: log.source, flags: log.flags }, times)
          .then(() => true),
    ],
    ports.length > 0 && [
      `nothing listens on port ${ports.join(' or ')}`,
      async () => (await Promise.all(ports.map(isOpen))).includes(true),
    ],
    command !== undefined && [
      `"${command.join(' ')}" has not succeeded`,
      async () => (await container.exec(command)).exitCode === 0,
    ],
  ];
  const deadline = monotonicMs() + timeoutMs;
  for (const [lack, isMet] of conditions.filter((each) => each !== false)) {
    const leftMs = Math.max(0, deadline - monotonicMs());
    await withDeadline(
      poll(
        () => state.untilEnded(isMet()),
        leftMs,
        () => lack,
      ),
      leftMs,
      lack,
    ).catch(async (error: unknown) => {
      if (codeOf(error) !== 'TIMEOUT') throw error;
      const heading = `The service "${name}" was not ready in ${timeoutMs} ms: ${lack}. Set "ready" or "timeoutMs" to suit it. Its last lines:`;
      throw new TestkitError('TIMEOUT', [heading, ...(await container.output()).slice(-SHOWN_LINES)].join('\n  '));
    });
  }
}
