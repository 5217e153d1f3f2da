import { randomUUID } from 'node:crypto';
import { withDeadline } from '../../common/deadline';
import { findDaemon, type DockerClient } from '../../docker/daemon';
import type { Docker } from '../../docker/docker';
import type { Removal } from '../../docker/leftovers';
import { Peer } from '../../rpc/peer';
import { dialFolder, keeperFolders, sweepFolders } from '../folders';
import type { KeeperApi } from '../protocol';

const END_TIMEOUT_MS = 60_000;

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
 * unless the machine goes with it, as a CI job's container does. Never throws.
 */
export function endRun(): Promise<void> {
  return endKeepers(process.pid);
}

async function endKeepers(run: number | 'warm'): Promise<void> {
  const end = async (folder: string): Promise<void> => {
    const peer = new Peer(await dialFolder(folder), "nifi-testkit's keeper process");
    // The call fails when the keeper exits, which is the event to wait for.
    const ending = peer.root<KeeperApi>().end({ ifIdle: run === 'warm' });
    await withDeadline(ending, END_TIMEOUT_MS, '').finally(() => peer.close());
  };
  await Promise.allSettled((await keeperFolders(run)).map(end));
}
