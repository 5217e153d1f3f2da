import { once } from 'node:events';
import { readdir, rm, stat } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../common/errors';
import { privateFolder } from '../common/private-folder';
import { epochMs } from '../common/real-time';

/** Where keepers listen: each in a temporary folder that is the user's alone. */

const PREFIX = 'nifi-testkit-keeper-';
const SOCKET = 's';
/** A folder is made a moment before its keeper listens. */
const START_GRACE_MS = 120_000;

/** Short, since the path of a socket may have about 100 characters. */
export function socketPathFor(runPid: number | undefined, hash: string): string {
  const name = `${PREFIX}${runPid ?? 'warm'}-${hash}`;
  return process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : join(privateFolder(name).path, SOCKET);
}

export async function dial(socketPath: string): Promise<Socket> {
  const socket = connect(socketPath);
  await once(socket, 'connect');
  return socket;
}

/** Of one run, of the keepers that stay `warm`, or of all. */
export async function keeperFolders(run?: number | 'warm'): Promise<string[]> {
  const prefix = run === undefined ? PREFIX : `${PREFIX}${run}-`;
  const names = await readdir(tmpdir()).catch(() => []);
  return names.filter((name) => name.startsWith(prefix)).map((name) => join(tmpdir(), name));
}

export function dialFolder(folder: string): Promise<Socket> {
  return dial(join(folder, SOCKET));
}

/** Removes the folders of this user's keepers that were killed. Never throws. */
export async function sweepFolders(): Promise<void> {
  const sweep = async (folder: string): Promise<void> => {
    const { uid, mtimeMs } = await stat(folder);
    if (uid !== process.getuid?.()) return;
    const refusal = await dialFolder(folder).then((socket) => void socket.destroy(), codeOf);
    const isDead = refusal === 'ECONNREFUSED' || (refusal === 'ENOENT' && epochMs() - mtimeMs > START_GRACE_MS);
    if (isDead) await rm(folder, { recursive: true, force: true });
  };
  await Promise.allSettled((await keeperFolders()).map(sweep));
}
