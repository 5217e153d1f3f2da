import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { FileEntryWithStats, SFTPWrapper } from 'ssh2';
import { Turns } from '../../../common/turns';
import { SFTP_PASSWORD, SFTP_PORT, SFTP_USER, type SftpClient } from '../../../sandbox/servers';
import { Reconnecting, refusal, type ServerControl, type ServerDriver, type ServerLink } from './driver';

/** What flows see as their root and their home. */
const ROOT = '/srv/nifi-testkit/files';
const STAGING = '/srv/nifi-testkit/staging';
const CONFIG = '/etc/nifi-testkit';
/** The keeper's own login, which is not confined to ROOT. */
const ADMIN = 'nifi-testkit';
/** SFTP_PASSWORD, as crypt(3) hashes it with SHA-512. */
const PASSWORD_HASH =
  '$6$rounds=1000$nifitestkit$y8SyjtZMKb6QLCEYvRXu5lhSWaQf6nryuMmL5IkbpwqFWJ48Pzeo2ftyyNVb1lGol3.lBLvbIHZofpHl1FAtY0';
const NO_SUCH_FILE = 2;

const SSHD_CONFIG = `HostKey ${CONFIG}/host_key
Port ${SFTP_PORT}
PidFile none
PermitRootLogin yes
PasswordAuthentication yes
DisableForwarding yes
MaxStartups 100
Subsystem sftp internal-sftp
ForceCommand internal-sftp
Match User *,!${ADMIN}
  ChrootDirectory ${ROOT}
`;

/** It needs only a shell and OpenSSH of an image. Alpine's server has the suffix where it is built with PAM. */
const START = `set -e
mkdir -p /run/sshd ${ROOT} ${STAGING}
if [ ! -e ${CONFIG}/host_key ]; then
  ssh-keygen -q -t ecdsa -N '' -f ${CONFIG}/host_key
  cat ${CONFIG}/passwd > /etc/passwd
  : > /etc/shadow
fi
exec "$(command -v sshd.pam || echo /usr/sbin/sshd)" -D -e -f ${CONFIG}/sshd_config`;

export const sftp: ServerDriver = {
  image: 'linuxserver/openssh-server:version-9.9_p2-r0',
  libraries: ['ssh2'],
  plan: () => ({
    entrypoint: ['sh', '-c', START],
    command: [],
    user: '0',
    files: [
      { path: `${CONFIG}/sshd_config`, content: SSHD_CONFIG },
      { path: `${CONFIG}/passwd`, content: passwdOf([]) },
    ],
  }),
  ports: () => [SFTP_PORT],
  attach: (link) => new SftpControl(link),
};

/** OpenSSH confines a user only to a folder that root alone may write to. So each user has root's number. */
function passwdOf(users: Iterable<string>): string {
  const logins = [...new Set([ADMIN, SFTP_USER, ...users])].map((name) => `${name}:${PASSWORD_HASH}:0:0::/:/bin/sh\n`);
  return `${logins.join('')}sshd:*:22:22::/run/sshd:/bin/false\n`;
}

class SftpControl implements ServerControl {
  readonly client: SftpClient = {
    put: (path, content, modifiedMs) => this.#put(path, content, modifiedMs).catch(refusal(`Could not put ${path}`)),
    read: async (path) =>
      buffer((await this.#session.get()).createReadStream(ROOT + path)).catch(refusal(`Could not read ${path}`)),
    list: async (folder) =>
      (await this.#walk(ROOT + folder))
        .filter(({ attrs }) => attrs.isFile())
        .map(({ filename, attrs }) => ({ path: filename.slice(ROOT.length), size: attrs.size }))
        .sort((first, second) => (first.path < second.path ? -1 : 1)),
    makeFolder: (path) => this.#makeFolder(ROOT + path).catch(refusal(`Could not make the folder ${path}`)),
    addUser: (name) =>
      this.#turns.take(async () => {
        if (!this.#users.has(name)) await this.#setUsers([...this.#users, name]);
      }),
  };
  readonly #session: Reconnecting<SFTPWrapper>;
  readonly #turns = new Turns();
  #users = new Set<string>();

  constructor(link: ServerLink) {
    this.#session = new Reconnecting((onLost) => connect(link, onLost));
  }

  ping(): Promise<unknown> {
    return this.#call('stat', ROOT);
  }

  async reset(): Promise<string> {
    const entries = await this.#walk(ROOT);
    const isFolder = ({ attrs }: FileEntryWithStats): boolean => attrs.isDirectory();
    await Promise.all(entries.filter((each) => !isFolder(each)).map(({ filename }) => this.#call('unlink', filename)));
    for (const { filename } of entries.filter(isFolder).reverse()) await this.#call('rmdir', filename);
    if (this.#users.size > 0) await this.#setUsers([]);
    const { mode, uid, gid } = await this.#call<FileEntryWithStats['attrs']>('stat', ROOT);
    return JSON.stringify([mode, uid, gid, await this.#walk(ROOT)]);
  }

  async #call<Result>(method: keyof SFTPWrapper, ...args: unknown[]): Promise<Result> {
    const session = await this.#session.get();
    return promisify(session[method] as (...all: unknown[]) => void).apply(session, args as []) as Promise<Result>;
  }

  async #put(path: string, content: Uint8Array, modifiedMs: number): Promise<void> {
    const [staged, seconds] = [`${STAGING}/${randomUUID()}`, Math.floor(modifiedMs / 1000)];
    await Promise.all([
      this.#makeFolder(posix.dirname(ROOT + path)),
      this.#call('writeFile', staged, Buffer.from(content)).then(() => this.#call('utimes', staged, seconds, seconds)),
    ]);
    await this.#call('ext_openssh_rename', staged, ROOT + path);
  }

  async #makeFolder(path: string): Promise<void> {
    const exists = (): Promise<boolean> =>
      this.#call<FileEntryWithStats['attrs']>('stat', path).then(
        (stats) => stats.isDirectory(),
        () => false,
      );
    if (await exists()) return;
    await this.#makeFolder(posix.dirname(path));
    await this.#call('mkdir', path).catch(async () => {
      if (!(await exists())) throw new Error(`${path.slice(ROOT.length)} is a file`);
    });
  }

  /** Each entry has its whole path as its name, and comes after its folder. A folder that does not exist has none. */
  async #walk(folder: string): Promise<FileEntryWithStats[]> {
    const entries = await this.#call<FileEntryWithStats[]>('readdir', folder).catch((error: { code?: number }) => {
      if (error.code === NO_SUCH_FILE) return [];
      throw error;
    });
    const below = entries.map(async (entry) => {
      const filename = posix.join(folder, entry.filename);
      return [{ ...entry, filename }, ...(entry.attrs.isDirectory() ? await this.#walk(filename) : [])];
    });
    return (await Promise.all(below)).flat();
  }

  async #setUsers(users: readonly string[]): Promise<void> {
    this.#users = new Set(users);
    const staged = `/etc/passwd.${randomUUID()}`;
    await this.#call('writeFile', staged, passwdOf(users), { mode: 0o644 });
    await this.#call('ext_openssh_rename', staged, '/etc/passwd');
  }
}

async function connect(link: ServerLink, onLost: () => void): Promise<SFTPWrapper> {
  const { Client } = require('ssh2') as typeof import('ssh2');
  const sock = await link.connect(SFTP_PORT);
  const client = new Client().on('error', onLost).on('close', onLost);
  await once(client.connect({ sock, username: ADMIN, password: SFTP_PASSWORD }), 'ready');
  return promisify(client.sftp.bind(client))();
}
