import { readFileSync } from 'node:fs';
import { join } from 'node:path';

interface Manifest {
  readonly version: string;
  readonly files: readonly string[];
}

export function ownPackage(): Manifest & { readonly folder: string } {
  const folder = join(__dirname, '..', '..');
  return { ...(JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest), folder };
}
