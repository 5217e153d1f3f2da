import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { minifiCppManifest, nifiManifest } from '../src/catalog/manifests';
import { fromMinifiCppManifest } from '../src/catalog/read-manifest';
import type { Manifest } from '../src/catalog/types';
import { messageOf } from '../src/common/errors';
import { generatedFiles } from './generated-files';
import { EMBEDDED_PAGE, withSupportTables } from './support-table';

/**
 * Rewrites src/catalog/generated and the tables of docs/embedded.md.
 * The facts stay as committed unless `--nifi` or `--minifi-cpp FILE` renews them.
 */
async function main(): Promise<void> {
  const { values } = parseArgs({ options: { nifi: { type: 'boolean' }, 'minifi-cpp': { type: 'string' } } });
  const agentFile = values['minifi-cpp'];
  const nifi = values.nifi ? await imageManifest() : nifiManifest();
  const agent = agentFile ? fromMinifiCppManifest(JSON.parse(readFileSync(agentFile, 'utf8'))) : minifiCppManifest();
  const files = { ...generatedFiles('nifi', nifi), ...generatedFiles('minifi-cpp', agent) };
  for (const [name, text] of Object.entries(files))
    writeFileSync(join(__dirname, '../src/catalog/generated', name), text);
  writeFileSync(EMBEDDED_PAGE, withSupportTables(readFileSync(EMBEDDED_PAGE, 'utf8')));
}

/** A cluster runs only from the built package. */
function imageManifest(): Promise<Manifest> {
  const { readImageManifest } = require('../dist/cli/image-manifest') as typeof import('../src/cli/image-manifest');
  return readImageManifest('nifi-testkit/nifi:2.3.0');
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
