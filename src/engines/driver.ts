import type { Duplex } from 'node:stream';
import type { ContainerFile, ContainerPlan, ExecResult } from '../docker/types';
import type { TlsIdentity } from '../flow/runtime';
import type { ClockSetting } from '../flow/time';
import type { Engine, EngineSpec } from './engine';

/** What differs between engines that run in a container. Drivers run in the keeper, and outlive a test. */
export interface EngineDriver {
  /** Resident memory to allow for, until an engine of this kind has been measured. */
  readonly memoryMb: number;
  readonly primer?: Primer;
  /** Lines that only the driver needs, which are left out of the last lines that an error shows. */
  readonly isChatter?: (line: string) => boolean;
  /** `hostname` is unique to the container and resolves on its network. The plan's image must be on the daemon. */
  plan(spec: EngineSpec, hostname: string, images: ImageSource): Promise<ContainerPlan>;
  /** Resolves once the engine can take a flow. The caller owns the deadline and watches for the container's exit. */
  attach(container: EngineContainer, spec: EngineSpec): Promise<ContainerEngine>;
  /** After a boot that failed: a slower way to boot the same engine, if one could help. */
  fallback?(spec: EngineSpec, error: unknown): EngineSpec | undefined;
}

/** Turns an engine's image into one that boots faster. */
export interface Primer {
  /** Whether a primed image behaves as the plain one would, for this spec. */
  suits(spec: EngineSpec): boolean;
  /** The same plan always gives the same image. */
  plan(image: string): ContainerPlan;
  /** Resolves when the container's files are those of the new image. */
  run(container: EngineContainer): Promise<void>;
}

export interface ContainerEngine extends Engine {
  /** Its counts, FlowFiles, failures and errors from before a restart are all there after it. */
  readonly keepsEvidence?: boolean;
  /**
   * Takes up the loaded flow again, after its container was stopped or killed and has started anew.
   * Its logs start anew, and so do its counts unless it is durable.
   */
  resume(container: EngineContainer, clock?: ClockSetting): Promise<void>;
  /** Resolves once all that `resume` needs is on the container's disk. */
  persist?(): Promise<void>;
  /** The sockets from `EngineContainer.connect` were closed, and the engine runs on: opens again any that it holds. */
  redial?(): Promise<void>;
  /** Gives a secured engine with no flow another identity. Without it, a secured engine serves one test. */
  rekey?(tls: TlsIdentity): Promise<void>;
}

/** Where the runtime image has our programs. */
export const RUNTIME_FOLDER = '/opt/nifi-testkit';

export interface ImageSource {
  has(image: string): Promise<boolean>;
  /** Pulls the image unless the daemon has it. Rejects with `NO_IMAGE`. */
  ensure(image: string): Promise<void>;
  /** The name of the image that has Node and our helper and embedded engine; built on first use. */
  runtime(): Promise<string>;
}

/** A running container, as a driver sees it. Its /tmp is the volume that the whole cluster shares. */
export interface EngineContainer {
  readonly hostname: string;
  /** A socket to one of the container's ports, opened from inside the cluster's network. */
  connect(port: number): Promise<Duplex>;
  /** Hears each line of standard output and error, starting with those already printed. Returns how to stop. */
  onLine(listener: (line: string) => void): () => void;
  /** These two go through the daemon, at about 50 ms each. */
  exec(command: readonly string[]): Promise<ExecResult>;
  putFiles(files: readonly ContainerFile[]): Promise<void>;
  /** The shared volume, through the helper, at under a millisecond each. Paths are absolute, under /tmp. */
  readonly shared: {
    write(path: string, content: Uint8Array): Promise<void>;
    read(path: string): Promise<Uint8Array>;
    /** Paths of the files at any depth, relative to the folder; none if it does not exist. */
    names(folder: string): Promise<string[]>;
    remove(path: string): Promise<void>;
  };
}
