import { execFile } from 'node:child_process';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import * as needs from '../support/needs';

// Priming an image takes three boots on each daemon, and these tests boot NiFi once.
process.env['NIFI_TESTKIT_PRIME'] = '0';

export const run = promisify(execFile);
export const REPOSITORY = resolve(__dirname, '../..');
export const ROOT = process.env['NIFI_TESTKIT_DAEMONS'] ?? '/var/tmp/nifi-testkit-daemons';

export const extraDaemons: needs.Lack =
  needs.file(join(ROOT, 'ready'), 'run .ci/daemons up') ?? (process.getuid?.() === 0 ? undefined : 'needs root');

export const linux: needs.Lack = process.platform === 'linux' ? undefined : 'needs Linux';

export const socketOf = (name: string) => join(ROOT, name, 'docker.sock');

/** The environment that chooses one of the extra daemons, or with no name the default one. */
export const envOf = (name?: string) => (name ? { DOCKER_HOST: `unix://${socketOf(name)}` } : {});

/** The `docker` command is the witness, so that the library does not vouch for itself. */
export async function docker(name: string | undefined, ...args: string[]): Promise<string> {
  return (await run('docker', args, { env: { ...process.env, ...envOf(name) } })).stdout.trim();
}

/** The names of all that a run has on a daemon. */
export async function belongings(name: string | undefined, owner: string): Promise<string[]> {
  const listings = [
    ['ps', '--all', '--format', '{{.Names}}'],
    ['network', 'ls', '--format', '{{.Name}}'],
    ['volume', 'ls', '--format', '{{.Name}}'],
    ...(name === 'manager' ? [['service', 'ls', '--format', '{{.Name}}']] : []),
  ];
  const names = await Promise.all(listings.map((args) => docker(name, ...args)));
  return names.flatMap((text) => text.split('\n')).filter((each) => each.includes(owner));
}

export function ownerOf(name: string | undefined, containerId: string): Promise<string> {
  return docker(name, 'inspect', '--format', '{{index .Config.Labels "nifi-testkit.owner"}}', containerId);
}

/** For what no event announces. Gives the last reading, which is empty unless time ran out. */
export async function untilEmpty<T>(read: () => Promise<T[]>, timeoutMs = 60_000): Promise<T[]> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const items = await read();
    if (items.length === 0 || Date.now() > deadline) return items;
    await sleep(200);
  }
}
