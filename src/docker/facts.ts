import { TestkitError, codeOf, messageOf } from '../common/errors';
import type { Api } from './api';

/** What a daemon says of itself. */
export interface DaemonFacts {
  readonly version: string;
  readonly podman: boolean;
  /** In Go's words: "amd64", "arm64". */
  readonly arch: string;
  readonly memoryMb: number;
  readonly cpus: number;
  /** Its id as a node, if it manages a Swarm. */
  readonly managerId: string | undefined;
}

interface Info {
  readonly MemTotal: number;
  readonly NCPU: number;
  readonly Swarm?: { readonly NodeID: string; readonly ControlAvailable: boolean };
}

const CONNECT_TIMEOUT_MS = 30_000;
const OLDEST_API_MINOR = 41;

export async function describeDaemon(api: Api): Promise<DaemonFacts> {
  const { url } = api.address;
  const questions = Promise.all([api.client.version(), api.client.info() as Promise<Info>]);
  const [version, info] = await api.call('connect to Docker', questions, CONNECT_TIMEOUT_MS).catch((cause: unknown) => {
    if (codeOf(cause) === 'NO_DAEMON') throw cause;
    throw new TestkitError('NO_DAEMON', `${messageOf(cause)}\nCheck that \`docker info\` works on ${url}.`, { cause });
  });
  if (version.Version === undefined) {
    throw new TestkitError('NO_DAEMON', `The server at ${url} does not answer as a Docker daemon. Check DOCKER_HOST.`);
  }
  if (version.Os !== 'linux' || !(Number(version.ApiVersion?.split('.')[1]) >= OLDEST_API_MINOR)) {
    throw new TestkitError(
      'NO_DAEMON',
      `The daemon at ${url} is version ${version.Version}, for ${version.Os} containers. ` +
        'Use Docker 20.10 or later, or Podman 4 or later, with Linux containers.',
    );
  }
  const podman = version.Components?.some(({ Name }) => Name.includes('Podman')) ?? false;
  return {
    version: version.Version,
    podman,
    arch: version.Arch,
    memoryMb: Math.floor(info.MemTotal / 2 ** 20),
    cpus: info.NCPU,
    managerId: info.Swarm?.ControlAvailable ? info.Swarm.NodeID : undefined,
  };
}
