import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { brokenLinks, filesBelow, leadsSomewhere } from './support/links';
import * as needs from './support/needs';
import { INSTALL, run } from './support/shell';

const root = mkdtempSync(join(tmpdir(), 'consumer-'));
afterAll(() => rmSync(root, { recursive: true, force: true }));

/** The README's first example, as it stands there. */
const example = /```ts\n(.*?)```/s.exec(readFileSync('README.md', 'utf8'))![1];
const STRICT = '--noEmit --strict --target es2022 --module nodenext';

const manualPathsIn = (text) => text.match(/node_modules\/nifi-testkit\/[\w/-]+\.md(#[\w-]+)?/g) ?? [];

function expectManualIn(folder, text) {
  expect(text).toContain('Manual: ');
  const [path] = manualPathsIn(text);
  expect({ path, isThere: leadsSomewhere(join(folder, path)) }).toEqual({ path, isThere: true });
}

async function project(name, packages) {
  const folder = join(root, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, jest: { preset: 'nifi-testkit' } }));
  writeFileSync(join(folder, 'flow.test.ts'), example);
  await run(folder, `${INSTALL} ${packages}`);
  return folder;
}

needs.suite('installed from npm pack', [needs.docker], () => {
  let folder;
  beforeAll(async () => {
    await run('.', `npm pack --ignore-scripts --pack-destination ${root}`);
    folder = await project('packed', `${root}/*.tgz jest@30 @types/jest@30 @types/node@20 typescript@5.9 vitest@4 tsx`);
  }, 600_000);
  const onEmbedded = { NIFI_TESTKIT_ENGINE: 'embedded' };

  needs.suite('on real NiFi', [needs.nifi], () => {
    test('the first example passes in Jest, which then exits by itself', async () => {
      const output = await run(folder, 'npx jest');
      expect(output).toMatch(/Tests: +1 passed, 1 total/);
      expect(output).not.toMatch(/did not exit|failed to exit/);
    });
  });

  test('it compiles under strict settings, with the declarations checked too', async () => {
    expect(await run(folder, `npx tsc ${STRICT} flow.test.ts`)).toBe('');
  });

  test("its types need no runner's types, nor any other package's but Node's", async () => {
    const bare = join(root, 'bare');
    for (const name of ['nifi-testkit', '@types/node', 'undici-types'])
      cpSync(join(folder, 'node_modules', name), join(bare, 'node_modules', name), { recursive: true });
    const entries = ['', '/reporter', '/vitest', '/node-test'].map((path) => `import 'nifi-testkit${path}';`);
    writeFileSync(join(bare, 'all.mts'), entries.join('\n'));
    expect(await run(bare, `node ${folder}/node_modules/typescript/bin/tsc ${STRICT} all.mts`)).toBe('');
  });

  test('a stack leads to a line of the source that is installed', async () => {
    const program = "try { require('nifi-testkit').toDslSource() } catch ({ stack }) { console.log(stack) }";
    const stack = await run(folder, `node --enable-source-maps -e "${program}"`);
    const [, file, line] = /\((.*node_modules.*\.ts):(\d+):/.exec(stack)!;
    expect(readFileSync(file, 'utf8').split('\n')[line - 1]).toContain('TestkitError');
  });

  test("the manual's links lead to pages and headings that are installed", () => {
    expect(brokenLinks(join(folder, 'node_modules/nifi-testkit'))).toEqual([]);
  });

  test('so does each path that a message, a written file or editor help can have', () => {
    const paths = filesBelow(folder, 'node_modules/nifi-testkit/dist')
      .filter((file) => /\.(m?js|d\.m?ts)$/.test(file))
      .flatMap((file) => manualPathsIn(readFileSync(join(folder, file), 'utf8')));
    expect(new Set(paths).size).toBeGreaterThan(15);
    expect(paths.filter((path) => !leadsSomewhere(join(folder, path)))).toEqual([]);
  });

  test('a failure, --help and a scaffold each name a place in the manual', async () => {
    const flow = 'node_modules/nifi-testkit/examples/orders.json';
    await run(folder, `mkdir flows && cp ${flow} flows && npx nifi-testkit scaffold flows/orders.json`);
    const scaffold = readFileSync(join(folder, 'flows/orders.flowtest.yaml'), 'utf8');
    const texts = [
      await run(folder, `! npx nifi-testkit validate ${flow}`, { DOCKER_HOST: `unix://${root}/none.sock` }),
      await run(folder, `! npx nifi-testkit validate ${flow} --engine embedded`),
      await run(folder, 'npx nifi-testkit --help'),
      scaffold,
    ];
    for (const text of texts) expectManualIn(folder, text);
    expect(leadsSomewhere(join(folder, 'flows', /\$schema=(.*)/.exec(scaffold)![1]))).toBe(true);
  });

  test('it passes in Vitest', async () => {
    writeFileSync(
      join(folder, 'vitest.config.ts'),
      "import { flowTests } from 'nifi-testkit/vitest';\nexport default { plugins: [flowTests()] };",
    );
    expect(await run(folder, 'npx vitest run --globals flow.test', { ...onEmbedded, NO_COLOR: '1' })).toMatch(
      /Tests +1 passed[^]*Report: /,
    );
  });

  test('it passes in node:test, as an ES module', async () => {
    const preamble = `import assert from 'node:assert';\nimport { test } from 'node:test';\nconst expect = (a) => ({ toBe: (b) => assert.strictEqual(a, b) });\n`;
    writeFileSync(join(folder, 'plain.mts'), preamble + example);
    expect(
      await run(folder, 'node --import tsx --test --test-reporter nifi-testkit/node-test plain.mts', onEmbedded),
    ).toMatch(/ pass 1$[^]*\(100%\)[^]*Report: /m);
  });
});

needs.suite('installed from a git URL', [needs.docker, needs.file('.git')], () => {
  test('the first example passes, in Jest 29 too', async () => {
    const folder = await project('cloned', `git+file://${process.cwd()} jest@29`);
    expect(await run(folder, 'npx jest', { NIFI_TESTKIT_ENGINE: 'embedded' })).toMatch(/Tests: +1 passed, 1 total/);
  }, 600_000);
});

test('the demo turns Arizona into Florida', async () => {
  const output = await run('.', 'npm start --ignore-scripts');
  expect(output.match(/Arizona/g)).toHaveLength(3);
  expect(output.match(/Florida/g)).toHaveLength(3);
});

test('init leaves a project whose first test passes', async () => {
  const hidden = { DOCKER_HOST: `unix://${root}/none.sock`, npm_config_prefer_offline: 'true' };
  expect(await run(root, `node ${process.cwd()}/dist/cli/main.js init "new project"`, hidden)).toContain('npm test');
  expectManualIn(join(root, 'new project'), readFileSync(join(root, 'new project/flow.test.ts'), 'utf8'));
  expect(brokenLinks(join(root, 'new project/node_modules/nifi-testkit'))).toEqual([]);
  expect(await run(join(root, 'new project'), 'npm pkg get nifi-testkit.nifiVersion')).toContain('"auto"');
  expect(await run(join(root, 'new project'), 'npm test')).toMatch(/Tests: +1 passed, 1 total/);
  expect(await run(join(root, 'new project'), 'npx nifi-testkit --version')).toMatch(/^\d+\.\d+\.\d+$/m);
}, 600_000);

test('init --example leaves a copy of the example, whose tests pass', async () => {
  const command = `node ${process.cwd()}/dist/cli/main.js init tickets --example yaml-only`;
  expectManualIn(join(root, 'tickets'), await run(root, command, { npm_config_prefer_offline: 'true' }));
  expect(await run(join(root, 'tickets'), 'npm test -- --engine embedded')).toContain('3 passed');
}, 600_000);
