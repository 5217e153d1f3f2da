import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedFiles } from '../../tools/generated-files';
import { minifiCppManifest, nifiManifest } from './manifests';
import { fromMinifiCppManifest } from './read-manifest';

const AGENT_MANIFEST = '../shared/minifi-cpp/agent-manifest.json';
const withAgentManifest = existsSync(AGENT_MANIFEST) ? describe : describe.skip;

const files = { ...generatedFiles('nifi', nifiManifest()), ...generatedFiles('minifi-cpp', minifiCppManifest()) };

test.each(Object.keys(files))('generated/%s is what npm run generate writes', (name) => {
  expect(readFileSync(join(__dirname, 'generated', name), 'utf8').split(/\r?\n/)).toEqual(files[name]!.split('\n'));
});

withAgentManifest("with a real agent's manifest in ../shared", () => {
  test('the facts of MiNiFi C++ are the same', () => {
    expect(minifiCppManifest()).toEqual(fromMinifiCppManifest(JSON.parse(readFileSync(AGENT_MANIFEST, 'utf8'))));
  });
});
