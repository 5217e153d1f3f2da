import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { TestkitError } from '../src/common/errors';

export const ROOT = resolve(__dirname, '..');
export const CACHE = join(ROOT, '.cache');

const PACKAGES = {
  'apt-get': 'apt',
  debootstrap: 'debootstrap',
  docker: 'docker.io',
  mvn: 'maven',
};

export function hasTool(tool: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, tool)));
}

export function requireTool(tool: keyof typeof PACKAGES): void {
  if (hasTool(tool)) return;
  throw new TestkitError('NO_IMAGE', `${tool} is not on the PATH. On Debian: apt-get install ${PACKAGES[tool]}`);
}

/** Runs a program to its end and returns what it printed. A failure carries its last lines. */
export async function run(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  const options = { env: { ...process.env, ...env }, maxBuffer: 2 ** 28, timeout: 30 * 60_000 };
  try {
    return (await promisify(execFile)(program, args, options)).stdout;
  } catch (cause) {
    const { stdout = '', stderr = '' } = cause as { stdout?: string; stderr?: string };
    const lastLines = `${stdout}${stderr}`.trim().split('\n').slice(-30).join('\n');
    throw new TestkitError('NO_IMAGE', `This command failed: ${program} ${args.join(' ')}\n${lastLines}`, { cause });
  }
}

/** Runs a shell pipeline, in which `args` are `$1`, `$2` and so on. */
export function pipeline(script: string, ...args: string[]): Promise<string> {
  return run('bash', ['-o', 'pipefail', '-c', script, 'bash', ...args]);
}

/** Lends an empty folder. It is kept after a failure, for a look at what went wrong. */
export async function inScratch(name: string, work: (folder: string) => Promise<unknown>): Promise<void> {
  const folder = join(CACHE, 'scratch', name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await work(folder);
  rmSync(folder, { recursive: true });
}

let lastInstall: Promise<unknown> = Promise.resolve();

/** Installs one package, without those that it depends on. Installs take turns, as they share micromamba's cache. */
export function installFromCondaForge(spec: string, prefix: string): Promise<unknown> {
  const install = (): Promise<string> =>
    run('micromamba', [
      'create',
      '--yes',
      '--no-deps',
      '--override-channels',
      '--prefix',
      prefix,
      '-c',
      'conda-forge',
      spec,
    ]);
  return (lastInstall = lastInstall.then(install, install));
}
