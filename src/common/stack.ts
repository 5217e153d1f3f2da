import { join, resolve, sep } from 'node:path';

/** A runner that reads the source maps names the files under `src`. */
const OWN_FOLDERS = ['dist', 'src'].map((name) => join(resolve(__dirname, '../..'), name) + sep);

/** A stack without this package's frames, so that a runner points at the user's line. */
export function withoutOwnFrames(stack: string): string {
  const isOwn = (line: string): boolean => /^ +at /.test(line) && OWN_FOLDERS.some((folder) => line.includes(folder));
  return stack
    .split('\n')
    .filter((line) => !isOwn(line))
    .join('\n');
}
