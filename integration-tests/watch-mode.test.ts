import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { project } from './support/project';

const ROOT = resolve(__dirname, '..');
const user = project();
const at = (name) => join(user.folder, name);

beforeAll(() => {
  cpSync(join(ROOT, 'fixtures/flows'), at('flows'), { recursive: true });
  mkdirSync(at('watched'));
  const tests = {
    plain: `loadFlow('flows/orders.json')`,
    joined: `loadFlow(require('node:path').join(__dirname, '..', 'flows', 'greeting.xml'))`,
    template: '((name) => loadFlow(`flows/${name}.yml`))("edge")',
  };
  for (const [name, call] of Object.entries(tests))
    writeFileSync(
      at(`watched/${name}.case.ts`),
      `import { loadFlow } from 'nifi-testkit';\ntest('loads', async () => void (await ${call}));`,
    );
});

/** Gives what a program prints from each change up to its next `marker`. */
async function afterChanges(args, marker, changes) {
  const child = spawn(process.execPath, args, {
    cwd: user.folder,
    env: { PATH: process.env['PATH'], TMPDIR: at('tmp') },
  });
  const exited = once(child, 'exit');
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (data) => child.emit('said', (output += data)));
  const next = async () => {
    while (!marker.test(output))
      await once(child, 'said', { signal: AbortSignal.timeout(60_000) }).catch(() => Promise.reject(new Error(output)));
    const seen = stripVTControlCharacters(output);
    output = '';
    return seen;
  };
  try {
    await next();
    const outputs: string[] = [];
    for (const change of changes) {
      change();
      outputs.push(await next());
    }
    return outputs;
  } finally {
    child.kill();
    await exited;
  }
}

test.each([
  ['orders.json', ['plain', 'template']],
  ['greeting.xml', ['joined', 'template']],
])('Jest relates %s to the tests that load it', (flow, names) => {
  const { stdout } = user.runJest(['--listTests', '--findRelatedTests', `flows/${flow}`]);
  expect(stdout.match(/\w+(?=\.case)/g)?.sort()).toEqual(names);
});

test('Vitest reruns the tests that load a changed flow', async () => {
  writeFileSync(
    at('vitest.config.mjs'),
    `import { flowTests } from 'nifi-testkit/vitest';
    export default { plugins: [flowTests()], test: { globals: true, include: ['watched/{plain,joined}.case.ts'] } };`,
  );
  const [output] = await afterChanges(['node_modules/vitest/vitest.mjs', '--watch'], /Waiting for file changes/, [
    () => appendFileSync(at('flows/greeting.xml'), '\n'),
  ]);
  expect(output).toMatch(/joined\.case\.ts[^]*Tests +1 passed/);
});

test('nifi-testkit test reruns a file whose flow has changed, and runs a new file', async () => {
  cpSync(join(ROOT, 'fixtures/stored-flowtests/v1/orders.json'), at('flows/tagging.json'));
  const text = (flow) =>
    `flow: ${flow}\nengine: embedded\nwithout: [Audit]\ntests: [{ name: tags, steps: [{ send: Tag }, { expect: Tag, flowFiles: [{ attributes: { region: us } }] }] }]`;
  writeFileSync(at('watched/a.flowtest.yaml'), text('../flows/tagging.json'));
  const [changed, added] = await afterChanges(
    [join(ROOT, 'dist/cli/main.js'), 'test', 'watched', '--watch'],
    /Waiting for changes/,
    [
      () =>
        writeFileSync(at('flows/tagging.json'), readFileSync(at('flows/tagging.json'), 'utf8').replace('"us"', '"eu"')),
      () => writeFileSync(at('watched/b.flowtest.yaml'), text('absent.json')),
    ],
  );
  expect(changed).toContain('attribute region: expected "us", received "eu"');
  expect(added).toMatch(/Running 1 test file[^]*b\.flowtest\.yaml:1: there is no file/);
});
