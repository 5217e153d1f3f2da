import type { Duplex } from 'node:stream';

/** What to run, as plain data. */
export interface ContainerPlan {
  readonly image: string;
  readonly entrypoint?: readonly string[];
  readonly command?: readonly string[];
  readonly env?: Readonly<Record<string, string>>;
  readonly user?: string;
  /** Written before the container starts. */
  readonly files?: readonly ContainerFile[];
  /** Volume names by the path at which they are mounted. */
  readonly volumes?: Readonly<Record<string, string>>;
}

export interface ContainerFile {
  /** Absolute. */
  readonly path: string;
  readonly content: string | Uint8Array;
  /** Default 0o644. */
  readonly mode?: number;
  /** Also the gid. Default 0. */
  readonly uid?: number;
}

export interface ExecResult {
  readonly exitCode: number;
  readonly stdout: string;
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
