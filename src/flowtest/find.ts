import { readdirSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { TestkitError } from '../common/errors';
import { REPORT_FOLDER } from '../report/spool';

export const TEST_FILE = /\.flowtest\.ya?ml$/i;

/** Folders that hold no tests of the user's. */
export function isSkipped(name: string): boolean {
  return name.startsWith('.') || name === 'node_modules' || name === REPORT_FOLDER;
}

/** The files among `paths`, and the test files below its folders, relative to the working directory. */
export function findTestFiles(paths: readonly string[]): string[] {
  const below = (folder: string): string[] =>
    readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      const path = join(folder, entry.name);
      if (isSkipped(entry.name)) return [];
      return entry.isDirectory() ? below(path) : TEST_FILE.test(entry.name) ? [path] : [];
    });
  const files = paths.flatMap((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) throw new TestkitError('BAD_ARGUMENT', `There is no file or folder ${path}.`);
    return stats.isDirectory() ? below(path) : [path];
  });
  return [...new Set(files.map((file) => relative('', file)))].sort();
}
