import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { exampleNames } from '../dist/cli/own-package';
import { driverPath } from '../dist/cluster/systems/jdbc-driver';
import { maven } from '../docker/java';
import * as needs from './support/needs';
import { INSTALL, run } from './support/shell';

const LACKS = {
  'records-to-database': [needs.image('nifi-testkit/postgres:latest'), needs.file(driverPath(), 'run npm run images')],
  // A machine that has built this NAR has Maven and a JDK.
  'custom-nar': [needs.file('fixtures/salutation-nar/target/salutation-nar-1.0.0.nar', 'run npm run images')],
};

test('the index lists every example', () => {
  const listed = readFileSync('examples/README.md', 'utf8').match(/[\w-]+(?=\/README\.md\))/g);
  expect(listed!.toSorted()).toEqual(exampleNames().toSorted());
});

needs.suite('copied from the packed package', [needs.nifi], () => {
  let root;
  // Each copy finds this one installation in the folder above it.
  beforeAll(async () => {
    root = mkdtempSync(join(tmpdir(), 'examples-'));
    const own = exampleNames().map(
      (name) => JSON.parse(readFileSync(`examples/${name}/package.json`, 'utf8')).devDependencies,
    );
    writeFileSync(join(root, 'package.json'), JSON.stringify({ devDependencies: Object.assign({}, ...own) }));
    await run('.', `npm pack --ignore-scripts --pack-destination ${root}`);
    await run(root, `${INSTALL} ./*.tgz jest@30`);
  }, 600_000);
  afterAll(() => rmSync(root, { recursive: true, force: true }));

  for (const name of exampleNames()) {
    needs.suite(name, LACKS[name] ?? [], () => {
      test('npm test passes', async () => {
        const folder = join(root, name);
        cpSync(join(root, 'node_modules/nifi-testkit/examples', name), folder, { recursive: true });
        if (name === 'custom-nar') await maven('--file', folder, 'package');
        expect(await run(folder, 'npm test')).toMatch(/^Tests: +\d+ passed,/m);
      }, 300_000);
    });
  }
});
