import { GetFile, PutFile } from '../../catalog/public';
import { FlowIndex } from '../../flow/flow-index';
import { QuietProof } from './quiet';

// A real engine shows these races once in thousands of runs, so the snapshots are written out.
async function verdicts(source, rounds, { areLeft = false } = {}) {
  const graph = source.to(PutFile('/tmp/output')).toGraph();
  const deployed = { name: 'a', index: new FlowIndex(graph) };
  const componentId = graph.components[0].id;
  const proof = new QuietProof(5000);
  const results = [];
  for (const { runs, active = false, buffers = false, moved = 0, queued = 0, version = 0, isTaken = false } of rounds) {
    const snapshot = {
      queues: queued ? [{ connectionId: graph.connections[0].id, count: queued, bytes: 1, state: 'waiting' }] : [],
      outlets: [{ componentId, relationship: 'success', count: moved }],
      sources: [{ componentId, runs, active, buffers }],
      expired: [],
    };
    const inputs = { version, isWriting: false, lastAt: -Infinity, areLeft: async () => areLeft && !isTaken };
    results.push((await proof.findUnrest([{ deployed, snapshot }] as never, inputs)) === undefined);
  }
  return results.indexOf(true);
}

const always = GetFile('/tmp/input');
const runs = (...counts) => counts.map((count) => ({ runs: count }));

test('it takes three still rounds, and a whole run of the source', async () => {
  expect(await verdicts(always, runs(1, 5, 9))).toBe(2);
  expect(await verdicts(always, runs(1, 1, 1, 1, 2))).toBe(4);
});

test('a run that was under way at the first round does not count', async () => {
  expect(await verdicts(always, [{ runs: 1, active: true }, ...runs(2, 2, 2, 3)])).toBe(4);
});

test.each([{ queued: 1 }, { moved: 1 }, { version: 1 }])('%j starts the proof again', async (change) => {
  const after = runs(7, 9, 11).map((round) => ({ ...round, ...change, queued: 0 }));
  expect(await verdicts(always, [...runs(1, 3), { runs: 5, ...change }, ...after])).toBeGreaterThanOrEqual(4);
});

test('a scheduled source that may hold input unseen must run again', async () => {
  const rounds = runs(1, 1, 1, 1, 2).map((round) => ({ ...round, buffers: true }));
  expect(await verdicts(always.schedule({ period: '1 day' }), rounds)).toBe(4);
});

test('a scheduled source must have had its first run, and be idle', async () => {
  const daily = always.schedule({ period: '1 day' });
  expect(await verdicts(daily, runs(0, 0, 0, 0))).toBe(-1);
  expect(await verdicts(daily, [...Array(4).fill({ runs: 1, active: true }), ...runs(1)], { areLeft: true })).toBe(4);
});

test('a source that soon runs again is waited for only while input is left', async () => {
  const often = always.schedule({ period: '1 sec' });
  expect(await verdicts(often, runs(1, 1, 1, 2))).toBe(2);
  expect(await verdicts(often, runs(1, 1, 1, 2), { areLeft: true })).toBe(3);
});

test('a file that is taken just after a snapshot is still waited for', async () => {
  const rounds = [...runs(1, 1), { runs: 1, isTaken: true }];
  expect(await verdicts(always.schedule({ period: '1 sec' }), rounds, { areLeft: true })).toBe(-1);
});
