import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { compileFunction } from 'node:vm';
import { transformSync } from 'esbuild';
import * as kit from 'nifi-testkit';
import { surveyOf } from '../dist/cli/inspect/survey';
import { planOf } from '../dist/cli/scaffold/plan';
import { toTypeScript } from '../dist/cli/scaffold/typescript';

const { GetFile, InvokeHTTP, LogAttribute, ProcessGroup, Processor, Secret, UpdateAttribute } = kit;

let folder;
beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'first-test-'))));
afterEach(() => rmSync(folder, { recursive: true }));

const read = (name) => readFileSync(join(folder, name), 'utf8');
const save = (name, flow) => writeFileSync(join(folder, name), JSON.stringify(kit.toFlowDefinition(flow)));
const cli = (line) =>
  spawnSync(process.execPath, [resolve('dist/cli/main.js'), ...line.split(' ')], { cwd: folder, encoding: 'utf8' });

const ODD = ['a: b # c', 'it\'s "x" \\ ${y} `z` */', 'two\nlines\u2028more', '__proto__', 'null', ' 01 ', '\u001b[2J'];
const off = (flow) => flow.configure({ disabled: true });
const oddFlow = () =>
  ODD.reduce(
    (flow, name) => flow.to(off(Processor('PutS3Object').named(name))),
    off(Processor('ConsumeKafka').named('- in')).to(off(UpdateAttribute({ region: '#{the region}' }))),
  );

test('inspect shows hosts, folders and parameters, and no secret', () => {
  const call = InvokeHTTP('https://me:hunter2@#{host}:8443/v1?key=hunter2', {
    dynamicProperties: { 'X-Server': 'hunter2' },
    requestPassword: '#{password}',
  });
  save(
    'flow.json',
    GetFile('/data/in')
      .to(call.named('Call'))
      .withParameters({ host: 'api.example.com', password: Secret('hunter2') }),
  );

  const [text, json] = [cli('inspect flow.json').stdout, cli('inspect flow.json --json').stdout];
  expect(text).toMatch(
    /Sources\n {2}GetFile[^]*api.example.com:8443 {2}Call[^]*\/data\/in {2}read by[^]*password .* sensitive/,
  );
  expect(JSON.parse(json)).toMatchObject({ hosts: [{ host: 'api.example.com:8443', usedBy: ['Call'] }] });
  expect(text + json).not.toContain('hunter2');
});

test('each name that inspect shows finds its own component', async () => {
  const log = (name) => LogAttribute().named(name);
  const flow = kit
    .Funnel()
    .to([log('Twin'), log('Twin'), log('G'), log('G/A'), log('A'), ProcessGroup('G', log('A').to(log('Twin')))]);
  const { components, groups } = surveyOf(flow.toGraph());
  expect(new Set([...components, ...groups].map(({ name }) => name)).size).toBe(components.length + groups.length);

  await using cluster = new kit.LocalTestCluster();
  const names = components.map(({ name }) => name);
  const deployed = await cluster.deployFlow(flow, { enable: groups.map(({ name }) => name), without: names });
  for (const name of names) expect(await deployed.queued(name)).toEqual([]);
});

test('a scaffold in YAML is refused until it is filled in, then passes, and is never overwritten', () => {
  save('odd.json', oddFlow());
  expect(cli('scaffold odd.json').stdout).toContain('Wrote odd.flowtest.yaml. Replace FILL_ME_IN in 2 places');
  expect(cli('test --engine embedded')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('replace FILL_ME_IN'),
  });

  const filled = read('odd.flowtest.yaml').replaceAll('FILL_ME_IN', 'eu');
  writeFileSync(join(folder, 'odd.flowtest.yaml'), filled);
  expect(cli('test --engine embedded')).toMatchObject({ status: 0, stdout: expect.stringContaining('1 passed') });
  expect(cli('scaffold odd.json').status).toBe(2);
  expect(read('odd.flowtest.yaml')).toBe(filled);
});

test('a scaffold in TypeScript passes once it is filled in', async () => {
  save('odd.json', oddFlow());
  const source = toTypeScript(planOf((await kit.loadFlow(join(folder, 'odd.json'))).toGraph()), 'odd.json');
  const { code } = transformSync(source, { loader: 'ts', format: 'cjs', target: 'node20' });
  const bodies: (() => Promise<void>)[] = [];
  const modules = { 'nifi-testkit': { ...kit, DockerTestCluster: kit.LocalTestCluster }, 'node:path': { join } };
  const scope = {
    require: (name) => modules[name],
    __dirname: folder,
    test: (_, body) => bodies.push(body),
    expect,
    FILL_ME_IN: 'eu',
  };
  compileFunction(code, Object.keys(scope))(...Object.values(scope));
  await expect(bodies[0]()).resolves.toBeUndefined();
});

test('the rules of a mock in YAML count in each test anew', () => {
  const store = Processor('PutS3Object').named('Store');
  save(
    'flow.json',
    kit
      .Funnel()
      .named('In')
      .to(store.route({ failure: store })),
  );
  const steps = `steps: [{ send: In, attributes: { region: eu } }, { expect: Store, relationship: failure, count: 2 }, { expect: Store, flowFiles: [{ content: ok }] }]`;
  writeFileSync(
    join(folder, 'a.flowtest.yaml'),
    `flow: flow.json
settings: { Store: { penaltyDuration: 1 min } }
mock:
  type:PutS3Object:
    - { when: { attributes: { region: us } }, content: wrong }
    - { times: 2, to: failure }
    - { content: ok }
tests: [{ name: one, ${steps} }, { name: two, ${steps} }]`,
  );
  expect(cli('test --engine embedded')).toMatchObject({ status: 0, stdout: expect.stringContaining('2 passed') });
});

test('validate judges every file, and an option counts for the files that have its name', () => {
  save('good.json', GetFile('/in').to(UpdateAttribute({ a: '#{region}' })));
  save('old.json', Processor('org.apache.nifi.processors.standard.GetHTTP').to(LogAttribute()));
  const { status, stdout, stderr } = cli('validate old.json good.json --engine embedded --param region=eu');
  expect({ status, stdout }).toEqual({ status: 1, stdout: 'good.json is valid.\n' });
  expect(stderr).toMatch(
    /old.json is not valid[^]*removed it, and its successor is InvokeHTTP[^]*--without[^]*1 valid, 1 not valid/,
  );

  expect(cli('validate gone.json good.json --engine embedded --param region=eu')).toMatchObject({ status: 2, stdout });
  expect(cli('validate old.json good.json --engine embedded --param regoin=eu')).toMatchObject({
    status: 2,
    stdout: '',
  });
});
