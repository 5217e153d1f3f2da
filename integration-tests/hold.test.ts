import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchBrowser, noBrowser } from './support/browser';
import * as needs from './support/needs';
import { project } from './support/project';
import { running } from './support/running';

const ROOT = resolve(__dirname, '..');
const JEST = `node ${ROOT}/node_modules/jest/bin/jest.js --config '{"preset":"nifi-testkit","testMatch":["**/hold/*.case.*"]}'`;
const NODE_TEST = 'node --test --test-reporter nifi-testkit/node-test hold/node-test.mjs';
const VITEST = 'node node_modules/vitest/vitest.mjs run --config hold/vitest.config.mjs';
const { folder } = project();
jest.setTimeout(300_000);

/** `script` gives the command a terminal. A detached shell has none. */
function start(command: string, { hasTerminal = true, ...more }) {
  const env = {
    PATH: process.env['PATH'],
    TMPDIR: join(folder, 'tmp'),
    NIFI_TESTKIT_HOLD: '1',
    ENGINE: 'embedded',
    ...more,
  };
  const run = hasTerminal
    ? running('script', ['-qec', command, '/dev/null'], { cwd: folder, env })
    : running('sh', ['-c', `exec ${command}`], { cwd: folder, env, detached: true });
  return {
    ...run,
    async pressEnter(afterMs = 500) {
      await sleep(afterMs);
      expect(run.child.exitCode).toBeNull();
      run.child.stdin.write('\n');
    },
    [Symbol.asyncDispose]: async () => void run.child.kill(),
  };
}

needs.suite('a hold on NiFi', [needs.nifi, noBrowser], () => {
  test("shows the flow's drawing and queues from a worker of Jest, one failed test at a time", async () => {
    await using run = start(`${JEST} --maxWorkers=2 --no-cache`, { ENGINE: 'nifi' });
    for (let holds = 0; holds < 2; holds++) {
      const [text, title] = await run.prints(/HOLD: "(\w+)" failed.*?Press Enter/s);
      if (title === 'merges') await expectCanvas(/http:\S+/.exec(text)![0]);
      await run.pressEnter();
    }
    expect(await run.exitCode).toBe(1);
    expect(run.output()).toMatch(/Tests: +2 failed, 1 passed/);
  });

  async function expectCanvas(address: string) {
    await using browser = await launchBrowser();
    const page = await browser.newPage();
    page.setDefaultTimeout(90_000);
    await page.goto(address);
    await page.locator('g.label', { hasText: 'Ten at a time' }).waitFor();
    expect(await page.locator('g.processor').getAttribute('transform')).toBe('translate(700, 300)');
    const status = await page.evaluate(async () => (await fetch('/nifi-api/flow/status')).json());
    expect(status).toMatchObject({ controllerStatus: { runningCount: 0, flowFilesQueued: 2 } });
  }
});

needs.suite('a hold on another engine', [needs.docker], () => {
  test.each([
    ['Vitest, past its time-out for hooks', VITEST, 1500],
    ['node:test', NODE_TEST, 500],
  ])('waits for Enter on %s', async (_, command, afterMs) => {
    await using run = start(command, {});
    await run.prints(/"merges" failed.*on purpose.*which has no canvas.*docker exec.*Press Enter/s);
    await run.pressEnter(afterMs);
    expect(await run.exitCode).toBe(1);
    expect(run.output()).not.toContain('timed out');
  });

  test.each([
    ['with no terminal', { hasTerminal: false, NIFI_TESTKIT_HOLD_MS: '200' }, 'the run goes on in 0.2 s'],
    ['in CI', { CI: 'true' }, 'does nothing where the variable CI is set'],
  ])('ends by itself %s', async (_, options, told) => {
    await using run = start(NODE_TEST, options);
    expect(await run.exitCode).toBe(1);
    expect(run.output()).toContain(told);
  });
});

test('a test that only the last look at its cluster fails is reported as without a hold', async () => {
  const command = `${JEST.replace('hold/*', 'last-look')} --verbose`;
  const [plain, held] = ['', '1'].map((NIFI_TESTKIT_HOLD) => start(command, { hasTerminal: false, NIFI_TESTKIT_HOLD }));
  expect([await plain!.exitCode, await held!.exitCode]).toEqual([1, 1]);
  const verdicts = (run) => run.output().match(/[✓✕] [^(\n]*\w|^Tests:.*/gm);
  expect(verdicts(held)).toEqual(verdicts(plain));
  expect(held!.output()).toMatch(/HOLD: .* failed.\s+The last look/);
});

test('a YAML test with no container is told how to get a canvas, and is not held', async () => {
  const steps = [
    { send: 'Merge', content: '1' },
    { expect: 'Merge', count: 2 },
  ];
  const file = { flow: 'flow.json', engine: 'embedded', tests: [{ name: 'merges', steps }] };
  writeFileSync(join(folder, 'hold/held.flowtest.yaml'), JSON.stringify(file));
  await using run = start(`node ${ROOT}/dist/cli/main.js test hold`, {});
  expect(await run.exitCode).toBe(1);
  expect(run.output()).toMatch(/"merges" failed.*on the engine "nifi". Nothing is held/s);
});
