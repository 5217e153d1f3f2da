import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeApiPages } from './api-pages';
import { cliPage } from './cli-page';
import { factoriesPage } from './factories-page';
import { NOTICE } from './markdown';
import { missingHelp } from './missing-help';
import { readApi, ROOT } from './read-api';

/** Writes the reference into docs/reference, or into the folder that is given, and prints the names that lack help. */
async function main(folder = join(ROOT, 'docs/reference')): Promise<void> {
  const api = await readApi();
  for (const name of missingHelp(api.project)) console.log(`No help: ${name}`);
  mkdirSync(folder, { recursive: true });
  await writeApiPages(api, folder);
  for (const [name, text] of Object.entries({ 'cli.md': cliPage(), 'factories.md': factoriesPage() }))
    writeFileSync(join(folder, name), `${NOTICE}\n\n${text}\n`);
}

void main(process.argv[2]);
