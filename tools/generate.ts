import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { newestManifest } from '../src/catalog/every-release';
import { minifiCppManifest, nifiManifest } from '../src/catalog/manifests';
import { fromMinifiCppManifest, fromNifiManifest } from '../src/catalog/read-manifest';
import type { Manifest } from '../src/catalog/types';
import { messageOf } from '../src/common/errors';
import { readHistory } from './generate-history/history';
import { readTypeHistory } from './generate-history/types';
import { generatedFiles, historySource, manifestSource, typeHistorySource } from './generated-files';
import { compileAgent } from './jvm-agent';
import { EMBEDDED_PAGE, supportPage } from './support-table';

/**
 * Rewrites the JVM agent's classes, src/catalog/generated and docs/reference/embedded.md. The facts stay as committed, unless these renew them:
 *
 * --nifi             the oldest release's, from the assembled image
 * --minifi-cpp FILE  from an agent's manifest
 * --newest FILE      the newest release's, from its answer to `GET /nifi-api/flow/runtime-manifest`
 * --history FOLDER   the history of types and properties, from a git clone of NiFi that has its release tags
 * --oldest FILE      for `--history`: a manifest of the oldest release with more bundles than the assembled image
 */
async function main(): Promise<void> {
  await compileAgent();
  const path = { type: 'string' } as const;
  const { values } = parseArgs({
    options: { nifi: { type: 'boolean' }, 'minifi-cpp': path, newest: path, history: path, oldest: path },
  });
  const read = (file: string): unknown => JSON.parse(readFileSync(file, 'utf8'));
  const write = (name: string, text: string): void =>
    writeFileSync(join(__dirname, '../src/catalog/generated', name), text);
  const nifi = values.nifi ? await imageManifest() : nifiManifest();
  const agent = values['minifi-cpp'] ? fromMinifiCppManifest(read(values['minifi-cpp'])) : minifiCppManifest();
  // The factories are made from these two files, which are loaded when they are first used.
  if (values.newest) write('nifi-newest-manifest.ts', manifestSource(fromNifiManifest(read(values.newest))));
  if (values.history) {
    const oldest = values.oldest ? [nifi, fromNifiManifest(read(values.oldest))] : [nifi];
    write('property-history.ts', historySource(readHistory(values.history, oldest, newestManifest())));
    write('type-history.ts', typeHistorySource(readTypeHistory(values.history)));
  }
  const files = { ...generatedFiles('nifi', nifi), ...generatedFiles('minifi-cpp', agent) };
  for (const [name, text] of Object.entries(files)) write(name, text);
  writeFileSync(EMBEDDED_PAGE, supportPage());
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
