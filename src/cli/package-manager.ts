import { execSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { TestkitError } from '../common/errors';
import { archive } from '../docker/archive';
import { ownFiles, ownPackage } from './own-package';

/** In CI, pnpm and Yarn refuse to change a lock file unless they are told to. pnpm also refuses unapproved build scripts. */
const MANAGERS = {
  pnpm: {
    files: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
    install: 'pnpm install --no-frozen-lockfile --config.strict-dep-builds=false',
    jest: 'pnpm jest',
  },
  yarn: { files: ['yarn.lock', '.yarnrc.yml'], install: 'yarn install', jest: 'yarn jest' },
  npm: { files: ['package-lock.json'], install: 'npm install --include=dev --no-audit --no-fund', jest: 'npx jest' },
};
const NAMES = Object.keys(MANAGERS) as PackageManager[];

export type PackageManager = keyof typeof MANAGERS;

/** The manager that the folder or a workspace above it uses; in a new project, the one that started this command. */
export function packageManagerOf(folder: string, env: NodeJS.ProcessEnv = process.env): PackageManager {
  const manifest = join(folder, 'package.json');
  const declared = existsSync(manifest) && /"packageManager"\s*:\s*"(\w+)@/.exec(readFileSync(manifest, 'utf8'))?.[1];
  const found =
    NAMES.find((name) => name === declared) ??
    NAMES.find((name) => MANAGERS[name].files.some((file) => existsSync(join(folder, file))));
  if (found) return found;
  if (dirname(folder) !== folder) return packageManagerOf(dirname(folder), env);
  return NAMES.find((name) => env.npm_config_user_agent?.startsWith(`${name}/`)) ?? 'npm';
}

export function jestCommand(manager: PackageManager): string {
  return MANAGERS[manager].jest;
}

/** Installs what the folder's package.json lists. */
export function install(manager: PackageManager, folder: string): void {
  const env = { ...process.env, YARN_ENABLE_IMMUTABLE_INSTALLS: 'false' };
  const command = MANAGERS[manager].install;
  try {
    execSync(command, { cwd: folder, env, stdio: ['ignore', 2, 2], windowsHide: true });
  } catch (cause) {
    const message = `\`${command}\` failed in ${folder}. Fix what it reports above, and run init again.`;
    throw new TestkitError('BAD_ARGUMENT', message, { cause });
  }
}

/**
 * Packs the running copy of this package into the folder, and gives its specifier for package.json. `npm pack` cannot
 * do it, since under Plug'n'Play the copy is inside a zip file.
 */
export async function packInto(folder: string): Promise<string> {
  const own = ownPackage();
  const entries = ['package.json', 'LICENSE', ...own.files]
    .flatMap(ownFiles)
    .map(({ path, content }) => ({ path: `package/${path}`, content }));
  const name = `nifi-testkit-${own.version}.tgz`;
  writeFileSync(join(folder, name), gzipSync(await archive(entries)));
  return `file:./${name}`;
}
