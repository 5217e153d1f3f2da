import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { generateFactories, USER_NOTICE } from '../catalog/codegen/factories';
import { TestkitError } from '../common/errors';
import { readImageManifest } from './image-manifest';
import { readNarManifest } from './nar-manifest';

export interface CodegenOptions {
  readonly nars?: readonly string[];
  readonly image?: string;
  /** The TypeScript file to write. */
  readonly output: string;
}

/** Writes a module with a typed factory for everything in some NARs and an image. Gives a line that says so. */
export async function codegen({ nars = [], image, output }: CodegenOptions): Promise<string> {
  if (nars.length === 0 && image === undefined) {
    throw new TestkitError('BAD_ARGUMENT', 'codegen needs NAR files, an image, or both.');
  }
  if (!/\.[cm]?ts$/.test(output)) {
    throw new TestkitError('BAD_ARGUMENT', `codegen writes TypeScript, so ${output} must end in .ts.`);
  }
  if (existsSync(output) && !(await readFile(output, 'utf8')).includes(USER_NOTICE)) {
    throw new TestkitError(
      'BAD_ARGUMENT',
      `${output} exists, and codegen did not write it. Delete it or name another.`,
    );
  }

  const fromNars = await Promise.all(nars.map(readNarManifest));
  // Later ones win, so a NAR replaces the image's version of the same type.
  const manifests = image === undefined ? fromNars : [await readImageManifest(image), ...fromNars];
  const processors = manifests.flatMap((manifest) => manifest.processors);
  const services = manifests.flatMap((manifest) => manifest.services);
  await mkdir(dirname(output), { recursive: true });
  await writeFile(output, generateFactories({ processors, services }));
  return `Wrote ${new Set([...processors, ...services].map(({ type }) => type)).size} factories to ${output}.`;
}
