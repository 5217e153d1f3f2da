import { randomUUID } from 'node:crypto';
import { withDeadline } from '../../common/deadline';
import { findDaemon, type DockerClient } from '../../docker/daemon';
import type { Docker } from '../../docker/docker';
import type { Removal } from '../../docker/leftovers';
import { Peer } from '../../rpc/peer';
import { dialFolder, keeperFolders, sweepFolders } from '../folders';
import type { BootReport, KeeperApi } from '../protocol';
import { bootNotice } from './boot-notice';

const END_TIMEOUT_MS = 60_000;
const REPORT_TIMEOUT_MS = 2000;

/** @internal Connects to the daemon from this process. A caller that creates nothing need not close the connection. */
export function connectDocker(client?: DockerClient): Promise<Docker> {
  const { Docker } = require('../../docker/docker') as typeof import('../../docker/docker');
  return Docker.connect(findDaemon(client), { id: randomUUID() });
}

/** @internal Ends the engines that were kept warm and are idle, and removes what dead runs left. Runs under way are spared. */
export async function prune(client?: DockerClient): Promise<Removal> {
  await endKeepers('warm');
  await sweepFolders();
  return (await connectDocker(client)).sweep();
}

/**
 * Resolves when the containers of the run that this process leads are gone. They go soon after the process in any case,
 * unless the machine goes with it, as a CI job's container does. Prints one line if boots took most of the run's
 * time. Never throws.
 */
export async function endRun(): Promise<void> {
  const ask = (run: number | 'warm'): Promise<BootReport[]> =>
    askKeepers(run, (keeper) => keeper.takeBootReport(process.pid), REPORT_TIMEOUT_MS);
  const reports = await Promise.all([ask(process.pid), ask('warm')]);
  const notice = bootNotice(reports.flat(), process.uptime() * 1000);
  if (notice !== undefined) process.stderr.write(`${notice}\n`);
  await endKeepers(process.pid);
}

/** The call fails when the keeper exits, which is the event to wait for. */
async function endKeepers(run: number | 'warm'): Promise<void> {
  await askKeepers(run, (keeper) => keeper.end({ ifIdle: run === 'warm' }), END_TIMEOUT_MS);
}

/** Gives the answers of the keepers that answer. */
async function askKeepers<T>(
  run: number | 'warm',
  question: (keeper: KeeperApi) => Promise<T>,
  timeoutMs: number,
): Promise<T[]> {
  const ask = async (folder: string): Promise<T> => {
    const peer = new Peer(await dialFolder(folder), "nifi-testkit's keeper process");
    return withDeadline(question(peer.root<KeeperApi>()), timeoutMs, '').finally(() => peer.close());
  };
  const answers = await Promise.allSettled((await keeperFolders(run)).map(ask));
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []));
}
