import type { DaemonAddress } from '../docker/types';
import type { EngineName } from '../engines/engine';
import type { Sandbox, SandboxEvents } from '../sandbox/sandbox';

/** The keeper reads this as JSON on its standard input, since a daemon's address may hold a key. */
export interface KeeperConfig {
  /** Has its socket. */
  readonly folder: string;
  readonly daemon: DaemonAddress;
  readonly isSwarm: boolean;
  /** The process whose end is the end of the run. Absent where engines stay warm between runs. */
  readonly runPid?: number;
  /** How long it lives on with no cluster. */
  readonly idleMs: number;
}

/** What the keeper offers on each connection. The connection is the lease: when it closes, the lease ends. */
export interface KeeperApi {
  lease(likelyEngine: EngineName, events: SandboxEvents): Promise<Sandbox>;
  /** Cleans up and exits, so it answers only if it was to end `ifIdle` and is not. */
  end(options: { readonly ifIdle: boolean }): Promise<void>;
}
