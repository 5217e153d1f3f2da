import type { DaemonAddress } from '../docker/types';
import type { EngineName, EngineSpec } from '../engines/engine';
import type { Sandbox, SandboxEvents } from '../sandbox/sandbox';

/** The keeper reads this as JSON on its standard input, since a daemon's address may hold a key. */
export interface KeeperConfig {
  /** The folder with the keeper's socket. */
  readonly folder: string;
  readonly daemon: DaemonAddress;
  readonly isSwarm: boolean;
  /** The process whose end is the end of the run. Absent where engines stay warm between runs. */
  readonly runPid?: number;
  /** How long the keeper lives on with no cluster. */
  readonly idleMs: number;
}

/** Who asks for a sandbox, and for what. */
export interface LeaseTerms {
  readonly likelyEngine: EngineName;
  /** The process that leads the run. A keeper that stays warm serves many. */
  readonly runPid: number;
  /** The process or thread that runs the test. */
  readonly worker: string;
  readonly isTraced: boolean;
}

/** The boots that the tests of one run waited for. */
export interface BootReport {
  readonly boots: number;
  readonly waitedMs: number;
  /** Why no engine was reused, and how often. */
  readonly causes: readonly (readonly [cause: string, count: number])[];
}

/** What the keeper offers on each connection. The connection is the lease: when it closes, the lease ends. */
export interface KeeperApi {
  lease(terms: LeaseTerms, events: SandboxEvents): Promise<Sandbox>;
  /** Makes the keeper's first sandbox before any cluster asks, and begins a boot in it if the image needs no pull. */
  prepare(terms: LeaseTerms, events: SandboxEvents, spec: EngineSpec | undefined): Promise<void>;
  /** Gives a run's boots since the last such call. */
  takeBootReport(runPid: number): Promise<BootReport>;
  /** Cleans up and exits without an answer. With `ifIdle`, a keeper that has a cluster answers and goes on. */
  end(options: { readonly ifIdle: boolean }): Promise<void>;
}
