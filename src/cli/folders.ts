import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { TestkitError } from '../common/errors';

export interface LocalFile {
  /** Relative to its folder, with forward slashes. */
  readonly name: string;
  readonly path: string;
  readonly size: number;
}

/** The files at any depth. `option` is the one that named the folder. */
export function filesIn(folder: string, option: string): LocalFile[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new TestkitError('BAD_ARGUMENT', `${option}: ${folder} is not a folder.`);
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .sort()
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats)
        throw new TestkitError(
          'BAD_ARGUMENT',
          `${option}: ${path} is a link that leads nowhere. Mend it, or remove it.`,
        );
      return stats.isFile() ? { name: name.replaceAll(sep, '/'), path, size: stats.size } : [];
    });
}

/** Results must not overwrite anything, nor become the next run's input. */
export function checkOutputFolder(output: string, others: readonly string[]): void {
  const around = others.find(
    (other) => !/^\.\.($|[/\\])/.test(relative(other, output)) && !isAbsolute(relative(other, output)),
  );
  if (around !== undefined)
    throw new TestkitError('BAD_ARGUMENT', `--output: ${output} lies inside ${around}. Name a folder outside it.`);
  if (existsSync(output) && filesIn(output, '--output').length > 0) {
    throw new TestkitError('BAD_ARGUMENT', `--output: ${output} has files in it. Empty it, or name a new folder.`);
  }
}

export async function copyIn(
  files: readonly LocalFile[],
  put: (name: string, content: AsyncIterable<Uint8Array>) => Promise<unknown>,
): Promise<void> {
  const queue = files.values();
  const copy = async (): Promise<void> => {
    for (const { name, path } of queue) await put(name, createReadStream(path));
  };
  await Promise.all(Array.from({ length: 16 }, copy));
}

export async function writeNew(path: string, content: string | AsyncIterable<Uint8Array>): Promise<void> {
  if (existsSync(path)) throw new TestkitError('BAD_ARGUMENT', `${path} exists. Delete it, or name another file.`);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content, { flag: 'wx' });
}
