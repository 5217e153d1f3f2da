import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generatedFiles } from '../../tools/generated-files';
import { minifiCppManifest, nifiManifest } from './manifests';

const files = { ...generatedFiles('nifi', nifiManifest()), ...generatedFiles('minifi-cpp', minifiCppManifest()) };

test.each(Object.keys(files))('generated/%s is what npm run generate writes', (name) => {
  expect(readFileSync(join(__dirname, 'generated', name), 'utf8').split(/\r?\n/)).toEqual(files[name]!.split('\n'));
});
