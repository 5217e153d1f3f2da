import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import * as needs from './support/needs';

const root = mkdtempSync(join(tmpdir(), 'managers-'));
const tools = join(root, 'tools');
const env = {
  // What the outer Jest and npm set would make the inner ones take this repository for their project.
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(JEST_|npm_|NODE_OPTIONS)/.test(name))),
  PATH: [join(tools, 'node_modules/.bin'), process.env['PATH']].join(delimiter),
  NIFI_TESTKIT_ENGINE: 'embedded',
  YARN_ENABLE_TELEMETRY: '0',
  CI: 'true',
};

async function run(cwd, command, ...args) {
  const { stdout, stderr } = await promisify(execFile)(command, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout + stderr;
}

beforeAll(async () => {
  await run(
    root,
    'npm',
    'install',
    '--prefix',
    tools,
    '--no-audit',
    '--prefer-offline',
    'pnpm@10',
    '@yarnpkg/cli-dist@4',
    'nock@14',
  );
  env['YARN_NPM_REGISTRY_SERVER'] = (await run(root, 'npm', 'config', 'get', 'registry')).split('\n')[0];
});
afterAll(() => rmSync(root, { recursive: true, force: true }));

// The same under npm is in package.test.ts.
needs.suite("init uses the project's package manager", [needs.docker], () => {
  test.each([
    ['pnpm', 'pnpm-workspace.yaml', 'node_modules/.pnpm'],
    ['yarn', 'yarn.lock', '.pnp.cjs'],
  ])(
    'and the first test passes in containers under %s',
    async (manager, marker, layout) => {
      const folder = join(root, `${manager} project`);
      mkdirSync(folder);
      writeFileSync(join(folder, marker), '');
      expect(await run(folder, 'node', resolve('dist/cli/main.js'), 'init')).toContain(`with: ${manager} test`);
      expect([layout, 'package-lock.json'].map((path) => existsSync(join(folder, path)))).toEqual([true, false]);

      // A second file makes Jest fork workers, which find their modules in another way than its main process.
      writeFileSync(join(folder, 'second.test.ts'), readFileSync(join(folder, 'flow.test.ts')));
      expect(await run(folder, manager, 'test', '--maxWorkers=2', '--no-cache')).toMatch(/Tests: +2 passed, 2 total/);
      expect(await run(folder, manager, 'tsc')).toBe('');
      expect(await run(folder, manager, 'nifi-testkit', '--version')).toMatch(/^\d+\.\d+\.\d+$/m);
    },
    600_000,
  );
});

test("nock, even with the network disabled, leaves a cluster's requests alone", async () => {
  const program = `
    require(${JSON.stringify(join(tools, 'node_modules/nock'))}).disableNetConnect();
    const { LocalTestCluster, ListenHTTP, InvokeHTTP, PutFile, SingleFileOutputValidator } = require('nifi-testkit');
    (async () => {
      const cluster = new LocalTestCluster(new SingleFileOutputValidator('from the stub'));
      await cluster.stub('api.example.test', 80, () => 'from the stub');
      const call = InvokeHTTP('http://api.example.test/').route({ Response: PutFile('/tmp/output') });
      await cluster.deployFlow(ListenHTTP(8081).to(call), { name: 'receiver' });
      const { status } = await cluster.fetch('http://receiver:8081/contentListener', { method: 'POST', body: 'x' });
      console.log(status, await cluster.checkOutput({ timeoutMs: 60_000 }));
      await cluster.dispose();
    })();`;
  expect(await run('.', 'node', '-e', program)).toBe('200 true\n');
});
