import type { Duplex } from 'node:stream';

/** What to run, as plain data. */
export interface ContainerPlan {
  /** The image to run. It is pulled unless the daemon has it. */
  readonly image: string;
  /** The program to run in place of the image's entry point, as for `docker run`. */
  readonly entrypoint?: readonly string[];
  /** The arguments to give in place of the image's command, as for `docker run`. */
  readonly command?: readonly string[];
  /** Its environment variables. */
  readonly env?: Readonly<Record<string, string>>;
  /** The user to run as, as for `docker run`. */
  readonly user?: string;
  /** Written before the container starts. */
  readonly files?: readonly ContainerFile[];
  /** Volume names by the path at which they are mounted. */
  readonly volumes?: Readonly<Record<string, string>>;
}

/** A file to write into a container. */
export interface ContainerFile {
  /** Its absolute path. */
  readonly path: string;
  /** Text, which is written as UTF-8, or bytes. */
  readonly content: string | Uint8Array;
  /** Its permissions. Default 0o644. */
  readonly mode?: number;
  /** The id of its owner, and of its group. Default 0. */
  readonly uid?: number;
}

/** What a command in a container did. */
export interface ExecResult {
  /** Its exit code, which is 0 for success. */
  readonly exitCode: number;
  /** What it wrote to standard output. */
  readonly stdout: string;
  /** What it wrote to standard error. */
  readonly stderr: string;
}

export interface ContainerExit {
  readonly exitCode: number;
  readonly outOfMemory: boolean;
}

/** One run of a container, from its start to its exit. */
export interface ContainerRun {
  readonly address: string;
  /** Writes to standard input and reads standard output. Standard input closes when this process dies. */
  readonly stdio: Duplex;
  readonly stderr: NodeJS.ReadableStream;
  /** Rejects with `NO_DAEMON` if the daemon goes away. */
  readonly exit: Promise<ContainerExit>;
}

export type Progress = (line: string) => void;

/** How to reach a daemon. It survives `JSON.stringify`, and may hold a private key: never print it whole. */
export interface DaemonAddress {
  /** As in `DOCKER_HOST`. Safe to print. */
  readonly url: string;
  /** Where the address came from, for messages. */
  readonly source: string;
  /** Options of dockerode's constructor. */
  readonly options: Readonly<Record<string, unknown>>;
  /** A program whose standard input and output lead to the daemon. */
  readonly tunnel?: readonly [string, ...string[]];
}

/** What makes a container, service, network or volume recognisable as one run's. */
export interface Mark {
  readonly name: string;
  readonly labels: Record<string, string>;
}

export interface Volume {
  readonly name: string;
  /** Where the volume's files are on the daemon's host. */
  path(): Promise<string>;
  remove(): Promise<void>;
}

export interface Network {
  readonly id: string;
  /** An address that no other container of this network holds. */
  reserveAddress(): string;
  releaseAddress(address: string): void;
  remove(): Promise<void>;
}

export interface ContainerOptions {
  readonly network: Network;
  readonly hostname: string;
  /** The address of the name server that gets every query. It must know the host names too. */
  readonly dns?: string;
  /** A file on the daemon's host to mount at /etc/resolv.conf, which takes the daemon's resolver out of the way. */
  readonly resolvConf?: string;
  /** A running container, made with `init`, whose exit also ends this container. */
  readonly dieWith?: Container;
  /** Runs the command under an init, which reaps the orphans of the containers that die with this one. */
  readonly init?: boolean;
}

export interface Container {
  readonly id: string;
  /** The same for the container's whole life. */
  readonly address: string;
  /** Misses no output, and the daemon records none. Can be called again after an exit. */
  start(): Promise<ContainerRun>;
  putFiles(files: readonly ContainerFile[]): Promise<void>;
  exec(command: readonly string[], options?: { readonly user?: string }): Promise<ExecResult>;
  /** The TCP ports that its image declares, ascending. */
  exposedPorts(): Promise<number[]>;
  /** Sends SIGTERM, and SIGKILL once the grace (default 30 s) is over. Resolves when it has exited. */
  stop(options?: { readonly graceMs?: number }): Promise<void>;
  /** Resolves when it has exited. */
  kill(): Promise<void>;
  pause(): Promise<void>;
  unpause(): Promise<void>;
  /** Leaves the given network, or by default the container's own. */
  disconnect(network?: Network): Promise<void>;
  /** Joins the given network, or by default the container's own. Gives the container's address there. */
  connect(network?: Network): Promise<string>;
  /** Sends all later queries to this name server, also after a restart. The image needs `sh`. */
  useNameServer(address: string): Promise<void>;
  /** Also removes its anonymous volumes. Safe to repeat. */
  remove(): Promise<void>;
}
