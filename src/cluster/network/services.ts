import type { Duplex } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { withDeadline } from '../../common/deadline';
import { codeOf, TestkitError } from '../../common/errors';
import { checkOptions, defined } from '../../common/options';
import { poll } from '../../common/poll';
import { monotonicMs } from '../../common/real-time';
import type { ContainerFile, ContainerPlan, ExecResult } from '../../docker/types';
import type { ParameterValue } from '../../flow/parts';
import type { ContainerHandle, Sandbox } from '../../sandbox/sandbox';
import { bytesOf } from '../state/cluster-files';
import { claimName } from '../state/names';
import { milliseconds, portNumber } from '../state/options';
import type { LocalAddress } from './relays';
import type { ClusterState } from '../state/cluster-state';

export interface ServiceOptions extends Omit<ContainerPlan, 'files' | 'env'> {
  readonly env?: Readonly<Record<string, ParameterValue>>;
  /** Its host name on the cluster's network. */
  readonly name: string;
  /** Further host names, such as the one that a production flow uses. */
  readonly aliases?: readonly string[];
  /** Contents by absolute path, written before it starts. */
  readonly files?: Readonly<Record<string, ContainerFile['content'] | Omit<ContainerFile, 'path'>>>;
  /** All that is given must hold. By default, it is ready once a port that its image exposes accepts a connection. */
  readonly ready?: {
    readonly port?: number;
    /** In a line that it prints. */
    readonly log?: string | RegExp;
    /** Exits with 0. */
    readonly command?: readonly string[];
  };
  /** How long it may take to get ready. Default 60,000. */
  readonly timeoutMs?: number;
}

/** A container that is not an engine. No later test gets it. */
export interface Service {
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
): Promise<ContainerHandle> {
  checkOptions('addService', options, OPTIONS);
  const { name, aliases = [], files = {}, ready = {}, timeoutMs = DEFAULT_TIMEOUT_MS, ...rest } = options;
  checkOptions('The option "ready"', ready, ['port', 'log', 'command']);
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
    container = await sandbox.startService(names, plan);
    await untilReady(state, sandbox, container, { name, ready, timeoutMs: limitMs });
    return container;
  } catch (error) {
    if (!(await state.mayHaveDied(error))) await container?.release();
    for (const free of claims) free();
    throw error;
  }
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
  const { port, log, command } = ready;
  const ports =
    port !== undefined ? [portNumber(port)] : (log ?? command) === undefined ? await container.exposedPorts() : [];
  const isOpen = (each: number): Promise<boolean> =>
    sandbox.connect(name, each).then(
      (socket) => socket.destroy().then(() => true),
      () => false,
    );
  const isWanted = (line: string): boolean => (typeof log === 'string' ? line.includes(log) : line.search(log!) >= 0);
  const conditions: (false | [string, () => Promise<boolean>])[] = [
    log !== undefined && [
      `it has not printed ${String(log)}`,
      async () => (await container.output()).map(stripVTControlCharacters).some(isWanted),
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
