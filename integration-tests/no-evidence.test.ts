import assert from 'node:assert';
import { GetFile, LocalTestCluster, PutFile, SingleFileOutputValidator } from 'nifi-testkit';
import { failureOf } from './support/targets';

const AT_ONCE = { timeoutMs: 0 };

describe('eventually', () => {
  const requests: string[] = [];

  test.each([
    ['a find that finds nothing', () => requests.find(Boolean), 'no expect() ran'],
    ['an optional chain', () => requests[0]?.includes('a'), 'no expect() ran'],
    ['an expect in a loop over nothing', () => requests.forEach((each) => expect(each).toBe('a')), 'no expect() ran'],
    ['an assertion that cannot be seen', () => assert.ok(true), '`return true`'],
    ['an empty array', () => requests.filter(Boolean), 'it returned []'],
    ['an empty map', () => new Map(), 'it returned Map(0)'],
    ['an empty buffer', async () => Buffer.alloc(0), 'it returned <Buffer >'],
  ])('fails on %s', async (_, assertion, message) => {
    await using cluster = new LocalTestCluster();
    expect(await failureOf(cluster.eventually<unknown>(assertion, AT_ONCE))).toContain(message);
  });

  test.each([
    ['an expect that held', () => expect(requests).toEqual([]), undefined],
    ['an awaited one', () => expect(Promise.resolve(1)).resolves.toBe(1), undefined],
    ['a list', () => ['a'], ['a']],
    ['a record with a size of zero', () => ({ size: 0 }), { size: 0 }],
  ])('passes on %s', async (_, assertion, value) => {
    await using cluster = new LocalTestCluster();
    expect(await cluster.eventually<unknown>(assertion)).toEqual(value);
  });
});

test("eventually passes on a value that, like Vitest's assertions, refuses unknown properties", async () => {
  await using cluster = new LocalTestCluster();
  const strict = new Proxy({}, { get: (_, name) => assert.ok(name === 'then') });
  expect((await cluster.eventually(() => strict)) === strict).toBe(true);
});

test('a failed checkOutput throws if its result is ignored, and not if it is read', async () => {
  await using cluster = new LocalTestCluster(new SingleFileOutputValidator('a'));
  await cluster.deployFlow(GetFile('/tmp/input').to(PutFile('/tmp/output')));
  const careless = async () => {
    await cluster.checkOutput(AT_ONCE);
  };

  expect(await failureOf(careless())).toMatch(/Received: no files.*Write `await cluster.assertOutput\(\)`/s);
  expect(await cluster.checkOutput(AT_ONCE)).toBe(false);
});
