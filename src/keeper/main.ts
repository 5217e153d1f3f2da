import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmdirSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { json } from 'node:stream/consumers';
import { codeOf } from '../common/errors';
import { Docker } from '../docker/docker';
import { Peer } from '../rpc/peer';
import { imagesFor } from './images';
import { Lease } from './lease';
import { Pool } from './pool';
import type { KeeperApi, KeeperConfig } from './protocol';

/** The keeper's program: one detached process per run, which owns all that the run has in Docker. */

/** No event tells of the end of a process that is not one's child. */
const RUN_CHECK_MS = 200;

class Keeper {
  readonly #config: KeeperConfig;
  readonly #server: Server;
  readonly #clients = new Set<Peer>();
  #pool: Promise<Pool> | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #isEnding = false;

  constructor(config: KeeperConfig, server: Server) {
    this.#config = config;
    this.#server = server.on('connection', (socket) => this.#serve(socket));
    const { runPid } = config;
    if (runPid !== undefined) setInterval(() => isAlive(runPid) || void this.end(), RUN_CHECK_MS);
    this.#awaitIdleness();
  }

  async end(): Promise<void> {
    if (this.#isEnding) return;
    this.#isEnding = true;
    this.#server.close();
    try {
      rmdirSync(dirname(this.#config.socketPath));
    } catch {
      // A new keeper has moved in.
    }
    await this.#pool?.then(({ docker }) => docker.removeAll()).catch(() => {});
    process.exit(0);
  }

  #serve(socket: Socket): void {
    const api: KeeperApi = {
      lease: async (likelyEngine, events) => {
        const pool = await this.#openPool();
        const images = imagesFor(pool.docker, (line) => void events.progress(line).catch(() => {}));
        const lease = new Lease(pool, await pool.take(likelyEngine, images), images, events);
        void peer.closed.then(() => lease.abandon());
        return lease;
      },
    };
    const peer = new Peer(socket, 'the test', api);
    this.#clients.add(peer);
    clearTimeout(this.#idleTimer);
    void peer.closed.then(() => this.#clients.delete(peer) && this.#awaitIdleness());
  }

  /** A daemon that was down for one test may be up for the next. */
  #openPool(): Promise<Pool> {
    this.#pool ??= Docker.connect(this.#config.daemon, { id: randomUUID() }).then(
      (docker) => {
        void docker.sweep();
        return new Pool(docker);
      },
      (error: unknown) => {
        this.#pool = undefined;
        throw error;
      },
    );
    return this.#pool;
  }

  #awaitIdleness(): void {
    if (this.#clients.size === 0) this.#idleTimer = setTimeout(() => void this.end(), this.#config.idleMs);
  }
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

async function main(): Promise<void> {
  const config = (await json(process.stdin)) as KeeperConfig;
  const server = createServer().listen(config.socketPath);
  // Several workers may start a keeper at once. The first to listen serves them all.
  await once(server, 'listening').catch((error: unknown) =>
    codeOf(error) === 'EADDRINUSE' ? process.exit(0) : Promise.reject(error),
  );
  const keeper = new Keeper(config, server);
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void keeper.end());
  process.on('uncaughtException', () => void keeper.end());
  process.stdout.on('error', () => {}).write('ready\n');
}

void main();
