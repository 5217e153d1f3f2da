import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { REPORT_FOLDER } from '../report/spool';

interface Manifest {
  readonly version: string;
  readonly files: readonly string[];
}

const FOLDER = join(__dirname, '..', '..');

/** What running an example leaves in a clone. */
const LEFT_OVER = new Set(['node_modules', 'target', REPORT_FOLDER]);

export function ownPackage(): Manifest & { readonly folder: string } {
  return { ...(JSON.parse(readFileSync(join(FOLDER, 'package.json'), 'utf8')) as Manifest), folder: FOLDER };
}

/** This package's files at or below a path. They are read one by one, since under Plug'n'Play they are in a zip file. */
export function ownFiles(path: string): { readonly path: string; readonly content: Buffer }[] {
  const place = join(FOLDER, path);
  if (!existsSync(place)) return [];
  if (!statSync(place).isDirectory()) return [{ path, content: readFileSync(place) }];
  return readdirSync(place).flatMap((name) => (LEFT_OVER.has(name) ? [] : ownFiles(`${path}/${name}`)));
}

export function exampleNames(): string[] {
  const examples = join(FOLDER, 'examples');
  return readdirSync(examples).filter((name) => existsSync(join(examples, name, 'package.json')));
}
