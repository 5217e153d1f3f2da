import { once } from 'node:events';
import { readdir, rm, stat } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { codeOf } from '../common/errors';
import { privateFolder } from '../common/private-folder';
import { epochMs } from '../common/real-time';

/** Where keepers listen: each in a temporary folder that is the user's alone. */

const PREFIX = 'nifi-testkit-keeper-';
const SOCKET = 's';
/** A folder is made a moment before its keeper listens. */
const START_GRACE_MS = 120_000;
/** macOS allows a socket's path 103 bytes, and the keeper's folder and socket take up to 43 of them. */
const LONGEST_PARENT = 60;

function parentFolder(): string {
  return process.platform === 'win32' || Buffer.byteLength(tmpdir()) <= LONGEST_PARENT ? tmpdir() : '/tmp';
}

export function makeKeeperFolder(runPid: number | undefined, hash: string): string {
  return privateFolder(`${PREFIX}${runPid ?? 'warm'}-${hash}`, parentFolder()).path;
}

/** On Windows a keeper listens on a named pipe, and its folder only shows that the keeper exists. */
export function socketOf(folder: string): string {
  return process.platform === 'win32' ? `\\\\.\\pipe\\${basename(folder)}` : join(folder, SOCKET);
}

/** The folders of one run's keepers, of the keepers that stay `warm`, or of all keepers. */
export async function keeperFolders(run?: number | 'warm'): Promise<string[]> {
  const prefix = run === undefined ? PREFIX : `${PREFIX}${run}-`;
  const names = await readdir(parentFolder()).catch(() => []);
  return names.filter((name) => name.startsWith(prefix)).map((name) => join(parentFolder(), name));
}

export async function dialFolder(folder: string): Promise<Socket> {
  const socket = connect(socketOf(folder));
  await once(socket, 'connect');
  return socket;
}

/** Removes the folders of this user's keepers that were killed. Never throws. */
export async function sweepFolders(): Promise<void> {
  const sweep = async (folder: string): Promise<void> => {
    const { uid, mtimeMs } = await stat(folder);
    if (process.getuid && uid !== process.getuid()) return;
    const refusal = await dialFolder(folder).then((socket) => void socket.destroy(), codeOf);
    const isDead = refusal === 'ECONNREFUSED' || (refusal === 'ENOENT' && epochMs() - mtimeMs > START_GRACE_MS);
    if (isDead) await rm(folder, { recursive: true, force: true });
  };
  await Promise.allSettled((await keeperFolders()).map(sweep));
}
