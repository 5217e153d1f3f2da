import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, statSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { threadId } from 'node:worker_threads';
import { withDeadline } from '../../common/deadline';
import { codeOf, TestkitError } from '../../common/errors';
import { printerOf } from '../../common/trace';
import type { DaemonAddress } from '../../docker/types';
import type { EngineName, EngineSpec } from '../../engines/engine';
import { byReference, Peer } from '../../rpc/peer';
import type { SandboxEvents, SandboxLink } from '../../sandbox/sandbox';
import { dialFolder, makeKeeperFolder, socketOf } from '../folders';
import type { KeeperApi, KeeperConfig, LeaseTerms } from '../protocol';

const PROGRAM = join(__dirname, '..', 'server', 'main.js');
const LABEL = "nifi-testkit's keeper process";
const YARN_LOADER = /--require[ =]("[^"]*\.pnp\.c?js"|\S*\.pnp\.c?js)/;
const START_TIMEOUT_MS = 60_000;
/** How long a keeper with no cluster lives on while its run does, as in watch mode. */
const IDLE_MS = 60_000;

interface LeaseRequest {
  readonly daemon: DaemonAddress;
  readonly isSwarm: boolean;
  readonly likelyEngine: EngineName;
  readonly keepWarmMs: number | undefined;
}

/** Leases a sandbox from this run's keeper, which it starts if there is none. */
export async function leaseSandbox(
  request: LeaseRequest,
  events: SandboxEvents,
  mayRetry = true,
): Promise<SandboxLink> {
  const socket = await withDeadline(reachKeeper(request), START_TIMEOUT_MS, `${LABEL} did not start.`);
  // A test that times out never disposes its cluster, and must not keep its worker alive. Each wait has its own timer.
  const peer = new Peer(socket.unref(), LABEL);
  try {
    const sandbox = await peer.root<KeeperApi>().lease(termsOf(request), byReference(events));
    const death = { name: 'keeper', reason: 'has ended, and its containers with it', lastLines: [] };
    void peer.closed.then(() => events.died(death));
    return { sandbox, close: () => peer.close() };
  } catch (error) {
    peer.close();
    // The keeper may have been idle, and ending just as we connected.
    if (mayRetry && codeOf(error) === 'DISCONNECTED') return leaseSandbox(request, events, false);
    throw error;
  }
}

/** The connection stays open, so that the keeper can tell of what takes long, but keeps no process alive. */
export async function prepareSandbox(request: LeaseRequest, spec: EngineSpec | undefined): Promise<void> {
  const events: SandboxEvents = {
    progress: async (line) => void process.stderr.write(`nifi-testkit: ${line}\n`),
    // No flow is known yet, and so no secret.
    trace: async (topic, line) => printerOf(topic)('%s', line),
    mask: async (text) => text,
    died: async () => {},
  };
  const peer = new Peer((await reachKeeper(request)).unref(), LABEL);
  await peer.root<KeeperApi>().prepare(termsOf(request), byReference(events), spec);
}

function termsOf({ likelyEngine }: LeaseRequest): LeaseTerms {
  const isTraced = (['lease', 'boot', 'reuse'] as const).some((topic) => printerOf(topic).enabled);
  return { likelyEngine, runPid: pidOfRun(), worker: `${process.pid}-${threadId}`, isTraced };
}

async function reachKeeper({ daemon, isSwarm, keepWarmMs }: LeaseRequest): Promise<Socket> {
  const runPid = keepWarmMs === undefined ? pidOfRun() : undefined;
  // A keeper that stays warm must not serve another build of the package.
  const identity = JSON.stringify([
    process.getuid?.(),
    daemon,
    isSwarm,
    keepWarmMs,
    process.env.NIFI_TESTKIT_IMAGE_MIRROR,
    process.env.NIFI_TESTKIT_NODE_IMAGE,
    PROGRAM,
    runPid ?? statSync(PROGRAM).mtimeMs,
  ]);
  const hash = createHash('sha256').update(identity).digest('hex').slice(0, 12);
  for (let attempt = 1; ; attempt++) {
    const folder = makeKeeperFolder(runPid, hash);
    try {
      return await dialFolder(folder);
    } catch (cause) {
      if (attempt > 2) throw new TestkitError('DISCONNECTED', `Could not reach ${LABEL} in ${folder}.`, { cause });
      // A keeper that was killed leaves its socket.
      if (codeOf(cause) === 'ECONNREFUSED') rmSync(socketOf(folder), { force: true });
      await startKeeper({ folder, daemon, isSwarm, runPid, idleMs: keepWarmMs ?? IDLE_MS });
    }
  }
}

/** A runner's workers share the keeper of the process that forked them. */
function pidOfRun(): number {
  const { JEST_WORKER_ID, VITEST_WORKER_ID, NIFI_TESTKIT_WORKER, NODE_TEST_CONTEXT } = process.env;
  const isWorker =
    NODE_TEST_CONTEXT !== undefined ||
    (process.connected && (JEST_WORKER_ID ?? VITEST_WORKER_ID ?? NIFI_TESTKIT_WORKER) !== undefined);
  return isWorker ? process.ppid : process.pid;
}

async function startKeeper(config: KeeperConfig): Promise<void> {
  // The keeper must not get the runner's loaders and inspector, but under Plug'n'Play it needs Yarn's to find any module.
  const env = {
    ...process.env,
    NODE_OPTIONS: YARN_LOADER.exec(process.env.NODE_OPTIONS ?? '')?.[0],
    NODE_V8_COVERAGE: undefined,
  };
  const child = spawn(process.execPath, [PROGRAM], { detached: true, env, windowsHide: true });
  child.stdin.on('error', () => {}).end(JSON.stringify(config));
  const complaints = text(child.stderr).catch(() => '');
  const exitCode = await Promise.race([
    once(child.stdout, 'data').then(() => 0),
    once(child, 'exit').then(([code]) => code as number),
  ]);
  if (exitCode !== 0) throw new TestkitError('DISCONNECTED', `${LABEL} failed to start:\n${await complaints}`);
  child.stdout.destroy();
  child.stderr.destroy();
  child.unref();
}
