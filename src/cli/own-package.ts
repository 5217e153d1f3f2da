import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export function ownPackage(): { readonly folder: string; readonly version: string } {
  const folder = join(__dirname, '..', '..');
  return {
    folder,
    version: (JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as { version: string }).version,
  };
}
