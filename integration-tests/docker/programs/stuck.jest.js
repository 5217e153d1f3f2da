const { existsSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const oneTest = require('./one-test');

beforeAll(() => oneTest(() => {}), 120_000);
beforeAll(async () => {
  while (!existsSync(process.env.GO)) await sleep(50);
}, 120_000);

test('runs out of time', () => expect(new Promise(() => {})).resolves.toBe(1), 100);
