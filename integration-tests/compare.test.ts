import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import {
  compareFlows,
  ControllerService,
  ConvertRecord,
  GenerateFlowFile,
  GetFile,
  JsonTreeReader,
  LogAttribute,
  Processor,
  PutFile,
  toFlowDefinition,
  UpdateAttribute,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { project } from './support/project';
import { onEach } from './support/targets';

const ROOT = resolve(__dirname, '..');
const user = project();
const at = (name) => join(user.folder, name);
const cli = (...args) => user.node([join(ROOT, 'dist/cli/main.js'), 'compare', ...args], process.env);

function write(name, content) {
  mkdirSync(dirname(at(name)), { recursive: true });
  writeFileSync(at(name), content);
  return at(name);
}

let made = 0;
const save = (flow) => write(`flow-${made++}.json`, JSON.stringify(toFlowDefinition(flow)));
const chain = (...steps) =>
  save(steps.reduce((flow, step) => flow.to(step), GetFile('/data/in')).to(PutFile('/data/out')));
const named = (name, type, properties) => Processor(type, properties).named(name);
const tag = (properties, name = 'Tag') => named(name, 'UpdateAttribute', properties);
const text = (value, name = 'Write') =>
  named(name, 'ReplaceText', {
    'Replacement Strategy': 'Always Replace',
    'Evaluation Mode': 'Entire text',
    'Replacement Value': value,
  });
const id = () => named('Id', 'EvaluateJsonPath', { Destination: 'flowfile-attribute', id: '$.id' });
const compare = (flows, options = {}) => compareFlows({ flows, input: at('samples'), engine: 'embedded', ...options });
const first = async (flows, options = {}) => (await compare(flows, options)).cases[0];

beforeAll(() => {
  write('samples/a.json', '{"id":1}');
  write('samples/b.json', '{"id":2}');
  write('broken/a.json', 'no JSON');
});

onEach(
  ({ engine }) => {
    test('names the first component at which the runs part, and its edit', async () => {
      const flow = (region) => chain(id(), tag({ region }), text('{"id":${id},"region":"${region}"}'));
      const { status, cases, unreached } = await compare([flow('eu'), flow('us')], { engine });
      expect([status, unreached]).toEqual(['different', []]);
      expect(cases[0].differences).toMatchObject([
        {
          component: 'Tag',
          edits: ['property "region": "eu" → "us"'],
          there: { lines: ['attribute region: "eu" → "us"'] },
          count: 4,
        },
      ]);
      expect(cases[0].differences[0].effects).toContainEqual({
        subject: 'file a.json',
        lines: ['record 1, region: "eu" → "us"'],
      });
    });

    test('ids, times and random numbers are no difference, and are listed', async () => {
      const flow = () =>
        chain(
          tag({ trace: '${UUID()}', at: '${now():toNumber()}', n: '${random()}', batch: 'b_${random()}' }),
          text('{"n":${n},"trace":"${trace}"}'),
        );
      const { status, ignored } = await compare([flow(), flow()], { engine });
      expect(status).toBe('same');
      expect(ignored).toEqual(
        expect.arrayContaining(['random UUIDs', 'times of the run', 'attribute n, which varies from run to run']),
      );
    });

    test('a loss on one side is a difference', async () => {
      const { status, differences } = await first([chain(tag({})), chain(id(), tag({}))], {
        engine,
        input: at('broken'),
      });
      expect(status).toBe('different');
      expect(differences.flatMap(({ effects }) => effects.map(({ subject }) => subject))).toEqual(
        expect.arrayContaining(['file a.json', 'FlowFile a.json lost on "failure" of Id']),
      );
    });
  },
  ['local', 'nifi'],
);

test.each([
  ['a change beside a random number', '{"n":${random()},"v":1}', '{"n":${random()},"v":2}'],
  ['another prefix of a random number', 'batch_v1_${random()}', 'batch_v2_${random()}'],
  ['a random number that has become text', '${random()}', 'none'],
  ['a later time', '${now():toNumber():plus(86400000)}', '${now():toNumber():plus(172800000)}'],
  ['a time in another format', '${now():toNumber()}', "${now():format('yyyy-MM-dd HH:mm:ss')}"],
  [
    'a UUID that is made from a name',
    "${literal('a'):UUID5('4d111477-5100-4f2d-ae79-b38bbe15aa78')}",
    "${literal('b'):UUID5('4d111477-5100-4f2d-ae79-b38bbe15aa78')}",
  ],
])('%s is a difference', async (_, before, after) => {
  expect(await first([chain(text(before)), chain(text(after))])).toMatchObject({
    status: 'different',
    differences: [{ component: 'Write' }],
  });
});

test('runs that read the same millisecond by chance give the same verdict', async () => {
  const [day, sameDay, week] = [1, 1, 7].map((days) => chain(text(`\${now():toNumber():plus(${days * 86_400_000})}`)));
  const verdicts = new Set();
  for (let round = 0; round < 40; round++)
    verdicts.add(
      `${(await first([day, sameDay])).status}, ${(await first([day, week], { now: '2026-03-28T23:00:00Z' })).status}`,
    );
  expect([...verdicts]).toEqual(['same, different']);
});

needs.suite('on NiFi alone', [needs.nifi], () => {
  test('an edit of a service is named at the processor that uses it', async () => {
    const flow = (separator) =>
      chain(
        ConvertRecord({
          recordReader: JsonTreeReader(),
          recordWriter: ControllerService('CSVRecordSetWriter', { 'Record Separator': separator }),
        }).named('Convert'),
      );
    const { status, differences } = await first([flow(';'), flow('|')], { engine: 'nifi' });
    expect(status).toBe('different');
    expect(differences).toMatchObject([
      { component: 'Convert', edits: ['service CSVRecordSetWriter: property "Record Separator": ";" → "|"'] },
    ]);
  });

  test("an engine's own name and address are no difference", async () => {
    const flows = [chain(text('${hostname()} ${ip()}'))];
    const { status } = await compareFlows({ flows, input: at('samples'), engines: ['nifi', 'embedded'] });
    expect(status).toBe('same');
  });
});

test('a new component that changes nothing is not blamed', async () => {
  const { differences } = await first([chain(tag({ a: '1' })), chain(LogAttribute(), tag({ a: '2' }))]);
  expect(differences.map(({ component }) => component)).toEqual(['Tag']);
});

test('each branch is traced to its own edit, and an edit on no taken branch is listed', async () => {
  const flow = (value) => {
    const out = PutFile('/data/out');
    const routes = { one: "${id:equals('1')}", two: "${id:equals('2')}", three: "${id:equals('3')}" };
    const branches = Object.fromEntries(Object.keys(routes).map((name) => [name, text(value, name).to(out)]));
    return save(
      GetFile('/data/in')
        .to(id())
        .to(named('Route', 'RouteOnAttribute', routes).route(branches)),
    );
  };
  const { cases, unreached } = await compare([flow('x'), flow('y')]);
  expect(new Set(cases[0].differences.map(({ component }) => component))).toEqual(new Set(['one', 'two']));
  expect(unreached).toMatchObject([{ component: 'three', edits: ['property "Replacement Value": "x" → "y"'] }]);
});

test('an edit inside a loop is found, and so is a connection that leads elsewhere', async () => {
  const flow = (value) => {
    const count = tag({ lap: '${lap:replaceNull(0):plus(1)}' }, 'Count');
    const route = named('Route', 'RouteOnAttribute', { again: '${lap:lt(2)}' });
    const routed = route.route({ again: tag({ mark: value }, 'Mark').to(count), unmatched: PutFile('/data/out') });
    return save(GetFile('/data/in').to(count).to(routed));
  };
  expect((await first([flow('x'), flow('y')])).differences).toMatchObject([{ component: 'Mark' }]);

  const sink = (name) => save(GetFile('/data/in').to(tag({})).to(LogAttribute().named(name)));
  const { differences } = await first([sink('Old'), save(GetFile('/data/in').to(tag({})))]);
  expect(differences).toMatchObject([{ component: 'Tag', edits: ['"success" goes to: "Old" → none'] }]);
});

test('content that varies as a whole is no verdict, until it is ignored', async () => {
  const flow = () => chain(text('${random()}'), named('Pack', 'CompressContent', { 'Compression Format': 'gzip' }));
  expect(await first([flow(), flow()])).toMatchObject({
    status: 'unknown',
    notes: [expect.stringContaining('Two runs')],
  });
  expect((await first([flow(), flow()], { ignore: ['content'] })).status).toBe('same');
});

test('compares what a mock is given', async () => {
  const path = chain(tag({ day: "${literal('2026-03-28'):toDate('yyyy-MM-dd', 'Asia/Tokyo'):toNumber()}" }), id());
  const steps = '[{ send: Tag, content: a }, { expectOutput: { count: 1 } }]';
  const file = write(
    'mocked/a.flowtest.yaml',
    `flow: ${path}\nmock: { Id: {} }\ntests: [{ name: a, steps: ${steps} }]`,
  );
  const { cases } = await compareFlows({ tests: [file], engine: 'embedded', versions: ['2.3.0', '2.11.0'] });
  expect(cases[0].differences[0].effects.map(({ subject }) => subject)).toContain('a FlowFile given to Id');
});

test('compares what a left-out sink would have got, and does not count its edit as reached', async () => {
  const flow = (value) =>
    save(
      GetFile('/data/in')
        .to(text(value))
        .to(named('Post', 'InvokeHTTP', { 'HTTP URL': `http://${value}.test` })),
    );
  const { cases, unreached } = await compare([flow('x'), flow('y')], { without: ['Post'] });
  expect(cases[0].differences).toMatchObject([
    { component: 'Write', effects: [{ subject: 'FlowFile a.json at Post' }, {}] },
  ]);
  expect(unreached).toMatchObject([{ component: 'Post', edits: ['property "HTTP URL" changed'] }]);
});

test('ignores attributes, record fields and text on request, and nothing more', async () => {
  const flow = (value) => chain(tag({ build: value }), text(`{"a":{"v":${value}},"b":"rev ${value}"}`));
  const flows = [flow('1'), flow('2')];
  expect(await compare(flows, { ignore: ['build', 'a.v', /rev \d/] })).toMatchObject({
    status: 'same',
    ignored: expect.arrayContaining(['a.v, as you asked']),
  });
  expect((await compare(flows, { ignore: ['build', 'a.v'] })).status).toBe('different');
});

test('input that one side leaves unread is a difference', async () => {
  const flow = (filter) =>
    save(named('Read', 'GetFile', { 'Input Directory': '/data/in', 'File Filter': filter }).to(PutFile('/data/out')));
  const { differences } = await first([flow('.*'), flow('a.*')]);
  expect(differences).toMatchObject([{ component: 'Read', edits: ['property "File Filter": ".*" → "a.*"'] }]);
  expect(differences[0].effects.map(({ subject }) => subject)).toContain('unread input /data/in/b.json');
  expect(await first([flow('x'), flow('y')])).toMatchObject({
    status: 'unknown',
    notes: [expect.stringContaining('No FlowFile moved'), expect.anything()],
  });
});

test('a flow that one side refuses is a difference, and one that both refuse is no verdict', async () => {
  const broken = () => {
    const path = chain(id());
    return write(`flow-${made++}.json`, readFileSync(path, 'utf8').replace('flowfile-attribute', 'nowhere'));
  };
  expect(await first([chain(id()), broken()])).toMatchObject({
    status: 'different',
    differences: [{ effects: [{ subject: expect.stringContaining('is refused only with') }] }],
  });
  expect((await first([broken(), broken()])).status).toBe('unknown');
});

test('a flow that never comes to rest is no verdict', async () => {
  const flow = () =>
    save([
      GetFile('/data/in').to(PutFile('/data/out')),
      GenerateFlowFile().schedule({ period: '0 sec' }).to(UpdateAttribute()),
    ]);
  expect(await first([flow(), flow()], { timeoutMs: 200 })).toMatchObject({
    status: 'unknown',
    notes: [expect.stringContaining('did not come to rest')],
  });
});

test('finds what toDate does differently in a later NiFi', async () => {
  const flow = chain(tag({ day: "${literal('2026-03-28'):toDate('yyyy-MM-dd', 'Asia/Tokyo'):toNumber()}" }));
  expect((await first([flow], { versions: ['2.3.0', '2.11.0'] })).differences).toMatchObject([
    { component: 'Tag', edits: [] },
  ]);
  expect((await first([flow], { images: ['a', 'b'] })).notes).toEqual([expect.stringContaining('has no image')]);
});

describe('the command', () => {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@example.com', ...args], { cwd: at('repo') });
  const listing = () =>
    readdirSync(at('repo'), { recursive: true }).map((name) => [
      name,
      statSync(join(at('repo'), `${String(name)}`)).mtimeMs,
    ]);
  const edit = (from, to) =>
    write(
      'repo/orders.json',
      readFileSync(join(ROOT, 'fixtures/stored-flowtests/v1/orders.json'), 'utf8').replace(from, to),
    );
  const base = (...args) => cli('repo', '--engine', 'embedded', '--base', ...args);

  beforeAll(() => {
    cpSync(join(ROOT, 'fixtures/stored-flowtests/v1'), at('repo'), { recursive: true });
    git('init', '-q');
    git('add', '.');
    git('commit', '-qm', 'First');
  });

  test('runs each flow test on the flow at a revision, and changes no file', () => {
    edit('/orders/${order.id}', '/orders/v2/${order.id}');
    const before = listing();
    const { status, output } = base('HEAD');
    expect(output).toContain('The runs part at Audit.');
    expect(output).toContain('POST http://audit.example.com/orders/1 → POST http://audit.example.com/orders/v2/1');
    expect(output).toContain('From HEAD to the working tree: 3 different.');
    expect([status, listing()]).toEqual([1, before]);
  });

  test('exits with 0 for the same, and with 2 for a revision that does not exist', () => {
    edit('${UUID()}', '${UUID():toLower()}');
    expect(base('HEAD')).toMatchObject({ status: 0, output: expect.stringContaining('3 the same') });
    expect(base('nowhere')).toMatchObject({ status: 2, output: expect.stringContaining('git could not read') });
  });

  test('compares the outcome of a step that looks at the log', () => {
    edit('order ${order.id} from', 'item ${order.id} from');
    expect(base('HEAD', '-t', 'tags').output).toContain('outcome: "passes" → "fails"');
  });

  test("keeps users' text as text in Markdown and HTML", () => {
    const flows = [chain(text('a')), chain(text('```\n<script>@all', '<b>Write'))];
    const { output } = cli(
      ...flows,
      '--input',
      'samples',
      '--engine',
      'embedded',
      '--format',
      'markdown',
      '--report',
      'report',
    );
    expect(output.replace(/^(`{3,})text\n[^]*?\n\1$/gm, '')).not.toMatch(/<script>|<b>|@all/);
    expect(output).toMatch(/^````text$/m);
    const page = readFileSync(at('report/compare.html'), 'utf8');
    expect(page).toContain('the runs part here');
    expect(page).not.toMatch(/<script>|<b>/);
  });

  test('never shows a secret', async () => {
    const header = (value) => `{ Audit: { X-Key: ${value} } }`;
    process.env.COMPARE_KEY = 'open-sesame-4711';
    const flow = (suffix) =>
      save(GetFile('/data/in').to(named('Audit', 'InvokeHTTP', { 'HTTP URL': `http://audit.test/${suffix}` })));
    write(
      'secret/a.flowtest.yaml',
      `flow: flow.json\nengine: embedded\nstubs: [{ host: audit.test }]\nproperties: ${header('{ env: COMPARE_KEY }')}\ntests: [{ name: a, steps: [{ send: Audit, content: open-sesame-4711 }, { expectRequests: audit.test, count: 1 }] }]`,
    );
    cpSync(at('secret'), at('repo/secret'), { recursive: true });
    cpSync(flow('old'), at('repo/secret/flow.json'));
    git('add', '.');
    git('commit', '-qm', 'Second');
    cpSync(flow('open-sesame-4711'), at('repo/secret/flow.json'));
    const comparison = await compareFlows({ tests: [at('repo/secret')], base: 'HEAD', report: at('secret') });
    const shown = JSON.stringify(comparison) + readFileSync(at('secret/compare.html'), 'utf8');
    expect(comparison.status).toBe('different');
    expect(shown).toContain('audit.test/********');
    expect(shown).not.toContain('sesame');
  });
});
