import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { DockerTestCluster, GetFile, PutFile, SingleFileOutputValidator } from 'nifi-testkit';
import { generateFactories } from '../dist/catalog/codegen/factories';
import { nifiManifest } from '../dist/catalog/manifests';
import { codegen } from '../dist/cli/codegen';
import { readImageManifest } from '../dist/cli/image-manifest';
import * as needs from './support/needs';
import { PATIENT } from './support/targets';
import { typeCheck } from './support/type-check';

const IMAGE = 'nifi-testkit/nifi:2.3.0';
const NAR = 'fixtures/salutation-nar/target/salutation-nar-1.0.0.nar';
const needsNar = needs.file(NAR, 'run npm run images');

// Inside the checkout, so that a generated module finds the package by its name.
mkdirSync('.cache', { recursive: true });
let folder = '';
beforeEach(() => (folder = mkdtempSync(resolve('.cache/codegen-'))));
afterEach(() => rmSync(folder, { recursive: true }));

needs.suite('from an image', [needs.image(IMAGE)], () => {
  test('the committed facts are those of the image (else: npm run generate -- --nifi)', async () => {
    expect(nifiManifest()).toEqual(await readImageManifest(IMAGE));
  });

  test("the module has a factory for each of the image's types", async () => {
    const output = join(folder, 'all.ts');
    const { processors, services } = nifiManifest();
    expect(await codegen({ image: IMAGE, output })).toContain(`${processors.length + services.length} factories`);
    expect(readFileSync(output, 'utf8')).toBe(generateFactories(nifiManifest()));
  });
});

needs.suite('from a NAR', [needsNar], () => {
  test('the compiler checks calls of its factories', async () => {
    await codegen({ nars: [NAR], output: join(folder, 'types.ts') });
    const uses = `
      import { Salutation, StrictSalutation } from './types';
      Salutation({ salutation: 'Hello', beforeOrAfter: 'B' }).terminate('failure');
      // @ts-expect-error
      StrictSalutation({ salutation: 'Hello' });
      // @ts-expect-error
      Salutation({ salutation: 'Hello', beforeOrAfter: 'B' }).terminate('failed');`;
    writeFileSync(join(folder, 'uses.ts'), uses);
    expect(typeCheck(join(folder, 'uses.ts'))).toEqual({ status: 0, output: '' });
  });

  test('it replaces its own output, and no other file', async () => {
    const output = join(folder, 'types.ts');
    await codegen({ nars: [NAR], output });
    expect(await codegen({ nars: [NAR, NAR], output })).toContain('3 factories');
    writeFileSync(output, 'mine');
    await expect(codegen({ nars: [NAR], output })).rejects.toThrow('codegen did not write it');
    expect(readFileSync(output, 'utf8')).toBe('mine');
  });
});

needs.suite('on NiFi', [needsNar, needs.nifi], () => {
  test('a generated factory runs its processor', async () => {
    await codegen({ nars: [NAR], output: join(folder, 'types.ts') });
    const { Salutation } = require(join(folder, 'types.ts'));
    const flow = GetFile('/tmp/input')
      .to(Salutation({ salutation: 'Hello ', beforeOrAfter: 'b' }))
      .to(PutFile('/tmp/output'));

    await using cluster = new DockerTestCluster(new SingleFileOutputValidator('Hello World'), { engine: 'nifi' });
    await cluster.putTestData('World');
    await cluster.deployFlow(flow, { nars: [NAR] });
    expect(await cluster.checkOutput(PATIENT)).toBe(true);
  });
});
