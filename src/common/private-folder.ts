import { lstatSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TestkitError } from './errors';

/** A temporary folder for this user alone. Its name can be guessed, so one that is there already must be ours. */
export function privateFolder(name: string, parent = tmpdir()): { readonly path: string; readonly isNew: boolean } {
  const path = join(parent, name);
  const isNew = mkdirSync(path, { recursive: true, mode: 0o700 }) !== undefined;
  const stats = lstatSync(path);
  if (process.getuid && (!stats.isDirectory() || stats.uid !== process.getuid() || (stats.mode & 0o077) !== 0)) {
    throw new TestkitError('BAD_ARGUMENT', `${path} is another user's, or open to others. Remove it, or set TMPDIR.`);
  }
  return { path, isNew };
}
