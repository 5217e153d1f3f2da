import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { nativeHost } from '../../embedded/native-host';
import { defineProcessor } from '../../embedded/public';
import { GenerateFlowFile, GetFile, LogAttribute, Processor, PutFile, UpdateAttribute } from '../../catalog/public';
import { Funnel, merge, ProcessGroup } from '../../flow/public';
import { EmbeddedEngine } from './engine';

let root;
let engine;
beforeEach(() => {
  root = mkdtempSync(join(tmpdir(), 'embedded-'));
  mkdirSync(join(root, 'in'));
  const host = { ...nativeHost(join(root, 'work')), realPath: (path) => join(root, path) };
  engine = new EmbeddedEngine(host, { engine: 'embedded' });
});
afterEach(async () => {
  await engine.unload();
  rmSync(root, { recursive: true });
});

async function load(flow) {
  const { graph } = await engine.load({ graph: flow.toGraph(), name: 'test', attachments: [] });
  const id = (name) => graph.components.find((component) => component.name === name).id;
  const left = (name, relationship = 'success') => engine.flowFiles({ componentId: id(name), relationship }, 0);
  return {
    left,
    send: (name, ...attributes) =>
      engine.send(
        id(name),
        attributes.map((each) => ({ attributes: each, content: Buffer.from('x') })),
      ),
    until: (name, count, relationship) =>
      eventually(
        () => left(name, relationship),
        (all) => all.length >= count,
      ),
  };
}

async function deploy(flow) {
  const loaded = await load(flow);
  await engine.start({});
  return loaded;
}

async function eventually(look, isDone) {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await sleep(2)) {
    const seen = await look();
    if (isDone(seen)) return seen;
  }
  throw new Error('It did not happen');
}

const queuesWhen = (isDone) => eventually(async () => (await engine.snapshot()).queues, isDone);
const problemsOf = (flow) =>
  load(flow).then(
    () => [],
    (error) => error.details,
  );

test('moves a file, shows only the paths of the flow, and can be used again', async () => {
  for (const name of ['a', 'b']) {
    const flow = await deploy(GetFile('/in').to(LogAttribute()).to(PutFile('/out')));
    writeFileSync(join(root, 'in', name), 'test');
    const [moved, ...others] = await flow.until('PutFile', 1);
    expect(others).toEqual([]);
    expect(moved.attributes).toMatchObject({ filename: name, path: '/', 'absolute.path': '/in/' });
    expect(readFileSync(join(root, 'out', name), 'utf8')).toBe('test');
    expect((await engine.provenance()).map(({ type, transitUri }) => [type, transitUri])).toEqual([
      ['RECEIVE', `file:/in/${name}`],
      ['SEND', `file:/out/${name}`],
      ['DROP', undefined],
    ]);
    expect((await engine.logs())[0].message).toContain(`Key: 'filename'\n\tValue: '${name}'`);
    expect(await engine.unload()).toEqual([]);
  }
});

test('keeps large content in files, which go with the flow', async () => {
  const content = Buffer.alloc(3_000_000, 'line\n');
  writeFileSync(join(root, 'in', 'big'), content, { mode: 0o400 });
  const flow = await deploy(
    GetFile('/in')
      .to(Processor('ReplaceText', { 'Replacement Strategy': 'Prepend', 'Replacement Value': '>' }))
      .to(PutFile('/out')),
  );
  await flow.until('PutFile', 1);
  expect(readFileSync(join(root, 'out', 'big')).equals(Buffer.alloc(3_600_000, '>line\n'))).toBe(true);
  expect(readdirSync(join(root, 'work'))).toHaveLength(1);
  await engine.unload();
  expect(readdirSync(join(root, 'work'))).toEqual([]);
});

test('a snapshot runs an idle source, unless the flow set its period or yield', async () => {
  await deploy(
    merge(
      GetFile('/in'),
      GetFile('/in').schedule({ period: '1 day' }),
      GetFile('/in').configure({ yieldDuration: '1 hour' }),
    ),
  );
  const runs = async () => (await engine.snapshot()).sources.map((source) => source.runs);
  expect((await eventually(runs, ([first]) => first > 5)).slice(1)).toEqual([1, 1]);
});

test('a cron schedule waits for its time', async () => {
  const flow = await deploy(
    merge(
      GenerateFlowFile().named('each').schedule({ cron: '0/1 * * * * ?' }),
      GenerateFlowFile().named('rare').schedule({ cron: '0 0 0 29 2 MON' }),
    ),
  );
  await flow.until('each', 1);
  expect(await flow.left('rare')).toEqual([]);
});

test('gives back every FlowFile, log line and event of a long run, from any offset', async () => {
  const flow = await deploy(LogAttribute());
  await flow.send('LogAttribute', ...Array.from({ length: 4500 }, (_, index) => ({ n: String(index) })));
  await queuesWhen((queues) => queues.length === 0);
  const [outlet] = (await engine.snapshot()).outlets;
  const rest = await engine.flowFiles(outlet, 2001);
  expect([outlet.count, rest.length, rest[0].attributes.n, rest[0].content.toString()]).toEqual([
    4500,
    2499,
    '2001',
    'x',
  ]);
  expect([(await engine.logs()).length, (await engine.provenance()).length]).toEqual([4500, 4500]);
});

test('back pressure stops a source at the threshold', async () => {
  const stopped = LogAttribute().configure({ disabled: true });
  await deploy(GenerateFlowFile().schedule({ period: '0 sec' }).to(stopped, { backPressureObjectThreshold: 7 }));
  await queuesWhen(([queue]) => queue?.count >= 7);
  expect((await engine.snapshot()).queues).toMatchObject([{ count: 7, state: 'waiting' }]);
});

test.each([
  ['PriorityAttributePrioritizer', ['2', '10', 'a', undefined]],
  ['NewestFlowFileFirstPrioritizer', ['2', 'a', undefined, '10']],
  ['FirstInFirstOutPrioritizer', ['10', undefined, 'a', '2']],
])('%s orders a queue', async (prioritizer, expected) => {
  const flow = await deploy(
    Funnel()
      .named('in')
      .to(UpdateAttribute({}), { prioritizers: [prioritizer] }),
  );
  await flow.send('in', { priority: '10' }, {}, { priority: 'a' }, { priority: '2' });
  expect((await flow.until('UpdateAttribute', 4)).map(({ attributes }) => attributes.priority)).toEqual(expected);
});

test('FlowFiles expire in a queue that nothing reads', async () => {
  await deploy(GenerateFlowFile().to(LogAttribute().configure({ disabled: true }), { flowFileExpiration: '5 ms' }));
  const { queues } = await eventually(
    () => engine.snapshot(),
    ({ expired }) => expired[0]?.count === 1,
  );
  expect(queues).toEqual([]);
  expect((await engine.provenance()).at(-1).type).toBe('EXPIRE');
});

test('a throw leaves the FlowFile in its queue, penalized', async () => {
  const flow = await deploy(UpdateAttribute({ x: '${literal(1):divide(0)}' }));
  await flow.send('UpdateAttribute', {});
  expect(await queuesWhen(([queue]) => queue.state === 'penalized')).toMatchObject([{ count: 1 }]);
  expect(await engine.logs()).toMatchObject([{ level: 'error', message: expect.stringContaining('zero') }]);
});

test.each(['PENALIZE_FLOWFILE', 'YIELD_PROCESSOR'])(
  'a retry by %s undoes the work until its count is spent',
  async (backoff) => {
    let attempts = 0;
    const Flaky = defineProcessor({
      name: 'Flaky',
      input: 'required',
      relationships: { failure: '', copy: '' },
      onTrigger(_, session) {
        const flowFile = session.get();
        session.putAttribute(flowFile, 'seen', `${flowFile.attributes.seen}+${++attempts}`);
        session.transfer(session.clone(flowFile), 'copy');
        session.transfer(flowFile, 'failure');
      },
    });
    const retry = { relationships: ['failure'], count: 2, backoff };
    const flow = await deploy(Flaky().configure({ retry, penaltyDuration: '2 ms', yieldDuration: '2 ms' }));
    await flow.send('Flaky', { seen: 'start' });
    expect(await flow.until('Flaky', 1, 'failure')).toMatchObject([{ attributes: { seen: 'start+3' } }]);
    expect(await flow.left('Flaky', 'copy')).toHaveLength(1);
    expect(await engine.unload()).toEqual([expect.stringMatching(/is written in TypeScript$/)]);
  },
);

test('fans out through a group, with parameters in and around expressions', async () => {
  const inner = UpdateAttribute({ text: '#{a}-${#{a}:toUpper()}-${constructor}' });
  const ends = [LogAttribute().named('one'), LogAttribute().named('two')];
  const flow = await deploy(GenerateFlowFile().to(ProcessGroup('group', inner)).to(ends).withParameters({ a: 'x' }));
  const [[one], [two]] = [await flow.until('one', 1), await flow.until('two', 1)];
  expect([one.attributes.text, two.attributes.text]).toEqual(['x-X-', 'x-X-']);
  expect(one.attributes.uuid).not.toBe(two.attributes.uuid);
});

test('a processor that hangs cannot hold up the unloading, and marks the engine as used', async () => {
  const onStopped = jest.fn();
  await deploy(defineProcessor({ name: 'Hanging', onTrigger: () => new Promise(() => {}), onStopped })());
  expect((await engine.snapshot()).sources).toMatchObject([{ runs: 0, active: true }]);
  expect([await engine.unload(), onStopped.mock.calls.length]).toEqual([[expect.any(String)], 1]);
});

test('refuses by name what only NiFi has', async () => {
  const refused = expect.stringMatching(/does not support.*engine: 'nifi'/);
  expect(await problemsOf(Processor('ExecuteProcess', { Command: 'ls' }))).toMatchObject([
    { subject: 'type', explanation: refused },
  ]);
  expect(await problemsOf(PutFile('/out', { owner: 'root' }))).toMatchObject([
    { subject: 'Owner', explanation: refused },
  ]);
  const durable = new EmbeddedEngine(nativeHost(root), { engine: 'embedded', durable: true });
  await expect(durable.load({ graph: LogAttribute().toGraph(), attachments: [] })).rejects.toThrow('durable');
});

test('lists every problem of a flow', async () => {
  const flow = GetFile('/missing')
    .schedule({ cron: '* * * * *' })
    .to(UpdateAttribute({ x: '${a:nope()}' }), { prioritizers: ['Best'] });
  expect((await problemsOf(flow)).map(({ subject }) => subject)).toEqual([
    'prioritizers',
    'schedule',
    'Input Directory',
    'x',
  ]);
});
