import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { messageOf } from '../common/errors';
import { sleep } from '../common/real-time';
import { findTestFiles, isSkipped, TEST_FILE } from './find';

/** An editor or a browser saves a file in several writes. */
const SETTLE_MS = 100;

/** Runs all files, and then each again when it, or a file that it names, changes. It never resolves. */
export async function watchTests(
  paths: readonly string[],
  run: (files: readonly string[]) => Promise<ReadonlyMap<string, readonly string[]>>,
  say: (line: string) => void,
): Promise<never> {
  const { watch } = require('chokidar') as typeof import('chokidar');
  const roots = paths.map((path) => resolve(path));
  const uses = new Map<string, readonly string[]>();
  const changed = new Set<string>();
  let wake = (): void => {};
  const hear = (_event: string, path: string): void => {
    changed.add(resolve(path));
    wake();
  };
  const onError = (error: unknown): void => say(`Could not watch a file: ${messageOf(error)}`);
  const ignored = (path: string): boolean => !roots.includes(path) && isSkipped(basename(path));
  await once(watch(roots, { ignoreInitial: true, ignored }).on('all', hear).on('error', onError), 'ready');
  // A flow may lie outside the roots. Its folder is watched, since a download replaces the file.
  const folders = new Set<string>();

  for (let files = findTestFiles(paths); ;) {
    if (files.length > 0) {
      for (const [file, used] of await run(files)) uses.set(file, used);
      for (const folder of [...uses.values()].flat().map(dirname)) {
        const isNew = !folders.has(folder) && folders.add(folder);
        if (isNew)
          await once(watch(folder, { ignoreInitial: true, depth: 0 }).on('all', hear).on('error', onError), 'ready');
      }
      say('Waiting for changes. Ctrl+C ends this.');
    }
    if (changed.size === 0) await new Promise<void>((done) => (wake = done));
    await sleep(SETTLE_MS);
    const isDue = (file: string): boolean => uses.get(file)?.some((path) => changed.has(path)) ?? true;
    const matters = [...changed].some((path) => TEST_FILE.test(path)) || [...uses.keys()].some(isDue);
    files = matters ? findTestFiles(paths.filter((path) => existsSync(path))).filter(isDue) : [];
    changed.clear();
  }
}
