import { isUtf8 } from 'node:buffer';
import { createReadStream, existsSync, readdirSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { TestkitError } from '../common/errors';

export interface LocalFile {
  /** Relative to its folder, with forward slashes. */
  readonly name: string;
  /** As bytes, which need not be UTF-8. */
  readonly path: Buffer;
  readonly size: number;
}

/** What file managers, archivers, editors and Git leave in a folder. It is nobody's data. */
const CLUTTER =
  /^(\.DS_Store|\._.*|__MACOSX|\.(Spotlight-V100|Trashes|fseventsd|localized|directory)|(eh)?Thumbs\.db|desktop\.ini|~\$.*|\.~lock\..*#|\.git(keep)?)$/i;

/** The files at any depth, without clutter. `option` is the one that named the folder. */
export function filesIn(folder: string, option: string): LocalFile[] {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new TestkitError('BAD_ARGUMENT', `${option}: ${folder} is not a folder.`);
  const walk = (parent: Buffer, prefix: string): LocalFile[] =>
    readdirSync(parent, 'buffer').flatMap((bytes) => {
      // An engine's names are Unicode, and a name that is not UTF-8 is most likely from an older Windows or Unix.
      const own = bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1');
      if (CLUTTER.test(own)) return [];
      const [name, path] = [prefix + own, Buffer.concat([parent, Buffer.from(sep), bytes])];
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats)
        throw new TestkitError(
          'BAD_ARGUMENT',
          `${option}: ${join(folder, name)} is a link that leads nowhere. Mend it, or remove it.`,
        );
      return stats.isDirectory() ? walk(path, `${name}/`) : stats.isFile() ? { name, path, size: stats.size } : [];
    });
  const files = walk(Buffer.from(folder), '').sort((first, second) => (first.name < second.name ? -1 : 1));
  const twin = files.find(({ name }, index) => name === files[index + 1]?.name);
  if (twin)
    throw new TestkitError(
      'BAD_ARGUMENT',
      `${option}: two files are named ${twin.name}, in UTF-8 and in Latin-1. Rename one.`,
    );
  return files;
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
