import { randomBytes } from 'node:crypto';
import { readFileSync, rmdirSync } from 'node:fs';
import type { Server, Socket } from 'node:net';
import { Docker } from '../../docker/docker';
import { Peer } from '../../rpc/peer';
import type { SandboxEvents } from '../../sandbox/sandbox';
import { sweepFolders } from '../folders';
import { BootTally } from './boot-tally';
import { Lease } from './lease';
import { Pool } from './pool';
import { prepareFirstSandbox } from './first-sandbox';
import { tenantOf } from './tenant';
import type { KeeperApi, KeeperConfig } from '../protocol';

/** The run's process is polled, since only a parent is told when a process ends. */
const RUN_CHECK_MS = 200;

/** Leases sandboxes to the clusters of one run, and cleans up when the run is over, however it ends. */
export class Keeper {
  readonly #config: KeeperConfig;
  readonly #server: Server;
  readonly #clusters = new Map<Peer, SandboxEvents>();
  readonly #tallies = new Map<number, BootTally>();
  /** A connection for each time that the daemon came up. */
  readonly #dockers: Docker[] = [];
  #sweeping: Promise<unknown> = sweepFolders();
  #pool: Promise<Pool> | undefined;
  #preparing: Promise<void> | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #ending: Promise<void> | undefined;

  constructor(config: KeeperConfig, server: Server) {
    this.#config = config;
    this.#server = server.on('connection', (socket) => this.#serve(socket));
    const { runPid } = config;
    if (runPid !== undefined) setInterval(() => isAlive(runPid) || void this.end(), RUN_CHECK_MS);
    this.#awaitIdleness();
  }

  end(reason = 'has ended with its run'): Promise<void> {
    return (this.#ending ??= this.#cleanUp(reason));
  }

  async #cleanUp(reason: string): Promise<void> {
    for (const events of this.#clusters.values())
      events.died({ name: 'keeper', reason, lastLines: [] }).catch(() => {});
    this.#server.close();
    try {
      rmdirSync(this.#config.folder);
    } catch {
      // A new keeper already listens in the folder.
    }
    await this.#pool?.catch(() => {});
    await Promise.all([this.#sweeping, ...this.#dockers.map((docker) => docker.removeAll())]);
    process.exit(0);
  }

  #serve(socket: Socket): void {
    const api: KeeperApi = {
      lease: async (terms, events) => {
        // The cluster will find the connection closed, and start another keeper.
        await this.#ending;
        this.#clusters.set(peer, events);
        clearTimeout(this.#idleTimer);
        const [pool] = await Promise.all([this.#openPool(), this.#preparing]);
        if (!this.#tallies.has(terms.runPid)) this.#tallies.set(terms.runPid, new BootTally());
        const tenant = tenantOf(terms, events, this.#tallies.get(terms.runPid)!);
        const lease = new Lease(pool, await pool.take(terms.likelyEngine, tenant), tenant, events);
        void peer.closed.then(() => lease.abandon());
        return lease;
      },
      prepare: async (terms, events, spec) => {
        if (this.#pool || this.#ending) return;
        const tenant = tenantOf(terms, events, new BootTally());
        this.#preparing = this.#openPool()
          .then((pool) => prepareFirstSandbox(pool, this.#dockers.at(-1)!, tenant, spec))
          .catch(() => {});
      },
      takeBootReport: async (runPid) => {
        const { report } = this.#tallies.get(runPid) ?? new BootTally();
        this.#tallies.delete(runPid);
        return report;
      },
      end: async ({ ifIdle }) => (ifIdle && this.#clusters.size > 0 ? undefined : this.end()),
    };
    const peer = new Peer(socket, 'the test', api);
    void peer.closed.then(() => this.#clusters.delete(peer) && this.#awaitIdleness());
  }

  /** A daemon that was down for one test may be up for the next. */
  #openPool(): Promise<Pool> {
    const { daemon, isSwarm } = this.#config;
    const forget = (): void => (this.#pool = undefined);
    this.#pool ??= Docker.connect(daemon, { id: randomBytes(8).toString('hex') }).then(
      (docker) => {
        this.#dockers.push(docker);
        this.#sweeping = Promise.all([this.#sweeping, docker.sweep()]);
        void docker.lost.then(forget);
        return new Pool(docker, isSwarm);
      },
      (error: unknown) => {
        forget();
        throw error;
      },
    );
    return this.#pool;
  }

  #awaitIdleness(): void {
    if (this.#clusters.size === 0) this.#idleTimer = setTimeout(() => void this.end(), this.#config.idleMs);
  }
}

function isAlive(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A zombie process still takes signals. In /proc, its state (Z) follows its name, which may hold anything.
    return process.platform !== 'linux' || !/\) Z [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'latin1'));
  } catch {
    return false;
  }
}
