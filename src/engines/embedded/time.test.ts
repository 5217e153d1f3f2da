import { mkdtempSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GenerateFlowFile, GetFile, LogAttribute, Processor, PutFile, UpdateAttribute } from '../../catalog/public';
import { nextTurn } from '../../common/real-time';
import { nativeHost } from '../../embedded/native-host';
import { defineProcessor } from '../../embedded/public';
import { EmbeddedEngine } from './engine';

const START = Date.parse('2026-03-27T12:00:00Z');
const MINUTE = 60_000;

let folder;
let engine;
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'embedded-'));
  engine = new EmbeddedEngine(nativeHost(folder), { engine: 'embedded' });
});
afterEach(async () => {
  jest.useRealTimers();
  await engine.unload();
  rmSync(folder, { recursive: true });
});

/** The first component of the flow is the one under test. */
async function deploy(flow, timeZone?: string) {
  const request = { graph: flow.toGraph(), name: 'test', attachments: [], clock: { nowMs: START, timeZone } };
  const { id } = (await engine.load(request)).graph.components[0];
  await engine.start({});
  const due = async () => (await engine.settle(20_000)).due.toSorted((a, b) => a.atMs - b.atMs);
  return {
    id,
    /** Each reason, with the whole minutes from the start. */
    agenda: async () => (await due()).map(({ reason, atMs }) => `${reason} ${Math.floor((atMs - START) / MINUTE)}`),
    async skip() {
      await engine.jump({ toMs: (await due())[0].atMs, postponed: [] });
      await due();
    },
    send: (...all) =>
      engine.send(
        id,
        all.map((attributes) => ({ attributes, content: Buffer.from('x') })),
      ),
    left: async (relationship = 'success') =>
      (await engine.flowFiles({ componentId: id, relationship }, 0)).map(({ attributes }) => attributes),
  };
}

function putFile(name: string, modifiedAt = START) {
  writeFileSync(join(folder, name), 'x');
  utimesSync(join(folder, name), new Date(modifiedAt), new Date(modifiedAt));
}

const stamping = (schedule) =>
  Processor('GenerateFlowFile', { at: "${now():format('MM-dd HH:mm')}" }).schedule(schedule);

test('a timer runs at each of its moments, unless it is postponed', async () => {
  const flow = await deploy(stamping({ period: '1 hour' }));
  expect(await flow.agenda()).toEqual(['schedule 60']);
  await flow.skip();
  await engine.jump({ toMs: START + 150 * MINUTE, postponed: [{ componentId: flow.id, atMs: START + 200 * MINUTE }] });
  await flow.skip();
  expect((await flow.left()).map(({ at }) => at)).toEqual(['03-27 12:00', '03-27 13:00', '03-27 15:20']);
});

test('a timer that had nothing to do takes the first FlowFile at once, and the next after its period', async () => {
  const flow = await deploy(UpdateAttribute({}).schedule({ period: '10 min' }));
  expect(await flow.agenda()).toEqual([]);
  await flow.send({}, {});
  expect([await flow.agenda(), (await flow.left()).length]).toEqual([['schedule 10'], 1]);
});

test('a cron schedule is an hour late once when summer time begins', async () => {
  const flow = await deploy(stamping({ cron: '0 0 6 * * ?' }), 'Europe/Berlin');
  for (let day = 0; day < 3; day++) await flow.skip();
  expect((await flow.left()).map(({ at }) => at)).toEqual(['03-28 06:00', '03-29 07:00', '03-30 06:00']);
});

test('later FlowFiles pass one that was rolled back, which waits out its penalty', async () => {
  const flow = await deploy(
    UpdateAttribute({ x: '${literal(6):divide(${n})}' }).configure({ penaltyDuration: '10 min' }),
  );
  await flow.send({ n: '0' }, { n: '2' });
  expect([await flow.agenda(), await flow.left()]).toMatchObject([['penalty 10'], [{ x: '3' }]]);
  expect(await engine.queued(flow.id)).toMatchObject([{ attributes: { n: '0' } }]);
  await flow.skip();
  expect(await flow.agenda()).toEqual(['penalty 20']);
});

test('a FlowFile expires at its moment', async () => {
  const stopped = LogAttribute().configure({ disabled: true });
  const flow = await deploy(
    GenerateFlowFile().schedule({ period: '1 day' }).to(stopped, { flowFileExpiration: '5 min' }),
  );
  expect(await flow.agenda()).toEqual(['expiration 5', 'schedule 1440']);
  await flow.skip();
  expect(await engine.snapshot()).toMatchObject({ queues: [], expired: [{ count: 1 }] });
});

test('a bin holds its FlowFiles until its age', async () => {
  const flow = await deploy(Processor('MergeContent', { 'Minimum Number of Entries': 9, 'Max Bin Age': '5 min' }));
  await flow.send({}, {});
  expect([await flow.agenda(), (await engine.queued(flow.id)).length]).toEqual([['bin age 5'], 2]);
  await flow.skip();
  expect([await flow.agenda(), await flow.left('merged')]).toMatchObject([[], [{ 'merge.reason': 'TIMEOUT' }]]);
});

test("a file is read at its minimum age, and has its time in the cluster's zone", async () => {
  putFile('a', START - MINUTE);
  const flow = await deploy(GetFile(folder, { minimumFileAge: '3 min' }), 'America/St_Johns');
  expect(await flow.agenda()).toEqual(['file age 2']);
  await flow.skip();
  expect(await flow.left()).toMatchObject([{ 'file.lastModifiedTime': '2026-03-27T09:29:00-0230' }]);
});

test('runOnce polls before the polling interval is over', async () => {
  const flow = await deploy(GetFile(folder, { pollingInterval: '7 min' }));
  await flow.agenda();
  putFile('a');
  expect([await flow.agenda(), await flow.left()]).toEqual([['polling interval 7'], []]);
  await engine.runOnce(flow.id);
  expect(await flow.left()).toHaveLength(1);
});

test("a written file has the clock's time", async () => {
  const flow = await deploy(PutFile(folder));
  await flow.send({ filename: 'a' });
  await flow.agenda();
  expect(Math.floor((statSync(join(folder, 'a')).mtimeMs - START) / MINUTE)).toBe(0);
});

test.each([
  [true, 'signal 30'],
  [false, 'unknown 0'],
])('a custom processor that watches the clock is on the agenda (says until when: %s)', async (says, expected) => {
  const Gate = defineProcessor({
    name: 'Gate',
    input: 'required',
    relationships: { success: '' },
    onTrigger(context, session) {
      if (context.now() >= START + 30 * MINUTE) session.transfer(session.getBatch(10), 'success');
      else if (says) context.waitsUntil(START + 30 * MINUTE, 'signal');
    },
  });
  const flow = await deploy(Gate());
  await flow.send({});
  expect(await flow.agenda()).toEqual([expected]);
  await engine.jump({ toMs: START + 30 * MINUTE, postponed: [] });
  expect([await flow.agenda(), (await flow.left()).length]).toEqual([[], 1]);
});

test('a flow that is at work has no agenda', async () => {
  await deploy(GenerateFlowFile().schedule({ period: '0 sec' }));
  expect(await engine.settle(20)).toBeUndefined();
});

test('fake timers and a pinned Date leave the engine alone', async () => {
  jest.useFakeTimers({ now: 0 });
  const flow = await deploy(stamping({ period: '5 millis' }));
  while ((await flow.left()).length < 3) await nextTurn();
  expect((await flow.left())[2].at).toBe('03-27 12:00');
});
