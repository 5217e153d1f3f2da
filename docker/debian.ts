import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TestkitError } from '../src/common/errors';
import { inScratch, pipeline, requireTool, run } from './shell';
import { digest, dockerBuild, imageStep } from './step';

const BASE = 'nifi-testkit/debian:bookworm';
const BOOTSTRAP = ['--variant=minbase', 'bookworm'];
const LEFT_OUT = ['./var/cache/apt/archives/*.deb', './var/lib/apt/lists/*_*', './usr/share/locale/*'];

export const BASE_INPUTS = digest([...BOOTSTRAP, ...LEFT_OUT]);

export function buildBase(): Promise<void> {
  return imageStep(BASE, BASE_INPUTS, (label) => {
    requireTool('debootstrap');
    if (process.getuid?.() !== 0) {
      throw new TestkitError('NO_IMAGE', `debootstrap needs root to make ${BASE}. Run this once with sudo.`);
    }
    return inScratch('debian', async (root) => {
      await run('debootstrap', [...BOOTSTRAP, root]);
      const script = 'tar -c -C "$1" "${@:4}" . | docker import --change "LABEL $2" - "$3"';
      await pipeline(script, root, label, BASE, ...LEFT_OUT.map((pattern) => `--exclude=${pattern}`));
    });
  });
}

/** Builds `nifi-testkit/<name>` from the folder of that name, with Debian's packages in the context's `packages`. */
export function buildServer(name: string, packages: readonly string[], base: Promise<void>): Promise<void> {
  const tag = `nifi-testkit/${name}`;
  const source = join(__dirname, name);
  return imageStep(tag, digest([BASE_INPUTS, ...packages], source), async (label) => {
    requireTool('apt-get');
    await base;
    await inScratch(name, async (context) => {
      cpSync(source, context, { recursive: true });
      await download(packages, join(context, 'packages'), `${name}-apt`);
      await dockerBuild(tag, label, context);
    });
  });
}

/** Containers may have no way out, so the host's apt downloads, going by the base image's sources and status. */
export function download(packages: readonly string[], destination: string, scratch: string): Promise<void> {
  return inScratch(scratch, async (root) => {
    const state = ['etc/apt', 'var/lib/apt', 'var/cache/apt', 'var/lib/dpkg/status'];
    await pipeline('docker run --rm --network none "$2" tar -ch "${@:3}" | tar -x -C "$1"', root, BASE, ...state);
    mkdirSync(join(destination, 'partial'), { recursive: true });
    const env = { APT_CONFIG: join(root, 'apt.conf') };
    writeFileSync(env.APT_CONFIG, `Dir "${root}/";\nDir::Cache::archives "${destination}/";\n`);
    await run('apt-get', ['update', '--error-on=any', '--option', 'Acquire::Languages=none'], env);
    await run('apt-get', ['install', '--yes', '--download-only', '--no-install-recommends', ...packages], env);
  });
}
