import { accessSync, constants, readdirSync, statSync, type Stats } from 'node:fs';
import { posix } from 'node:path';

export interface FoundFile {
  /** Below the directory; empty at its top. */
  readonly folder: string;
  readonly name: string;
  readonly stats: Stats;
}

/** The files in a real directory. Links are followed, and folders that cannot be read are passed over. */
export function* filesIn(real: string, recurses: boolean, folder = ''): Generator<FoundFile> {
  for (const name of permits(real, constants.R_OK) ? readdirSync(real) : []) {
    const stats = statSync(`${real}/${name}`, { throwIfNoEntry: false });
    if (stats?.isFile()) yield { folder, name, stats };
    else if (stats?.isDirectory() && recurses) yield* filesIn(`${real}/${name}`, true, posix.join(folder, name));
  }
}

export function permits(real: string, mode: number): boolean {
  try {
    accessSync(real, mode);
    return true;
  } catch {
    return false;
  }
}

/** Java sees whole milliseconds. */
export function modifiedAt({ mtimeMs }: Stats): number {
  return Math.floor(mtimeMs);
}

/** `text` goes before the last dot of the name, if it has one. */
export function beforeExtension(name: string, text: string): string {
  const dot = name.lastIndexOf('.');
  return dot < 0 ? name + text : name.slice(0, dot) + text + name.slice(dot);
}
