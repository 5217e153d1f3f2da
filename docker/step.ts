import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { run } from './shell';

const LABEL = 'nifi-testkit.inputs';

/** A digest of some settings and of the files in a folder. What Maven leaves in `target` does not count. */
export function digest(settings: readonly string[], folder?: string): string {
  const hash = createHash('sha256').update(JSON.stringify(settings));
  if (folder === undefined) return hash.digest('hex');
  const files = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((file) => !file.split('/').includes('target'))
    .sort();
  for (const file of files) hash.update(`\0${file}\0`).update(readFileSync(join(folder, file)));
  return hash.digest('hex');
}

export async function step(name: string, isUpToDate: boolean, build: () => Promise<unknown>): Promise<void> {
  if (isUpToDate) return console.log(`${name} is up to date`);
  console.log(`Building ${name}`);
  const start = Date.now();
  await build();
  console.log(`Built ${name} in ${Math.round((Date.now() - start) / 1000)} s`);
}

/** Builds an image unless it exists with the label for these inputs. `build` must set the label that it is given. */
export async function imageStep(
  tag: string,
  inputs: string,
  build: (label: string) => Promise<unknown>,
): Promise<void> {
  const label = `${LABEL}=${inputs}`;
  const found = await run('docker', ['images', '--quiet', '--filter', `label=${label}`, tag]);
  await step(tag, found !== '', () => build(label));
}

export function dockerBuild(tag: string, label: string, context: string): Promise<string> {
  return run('docker', ['build', '--network', 'none', '--force-rm', '--label', label, '--tag', tag, context]);
}
