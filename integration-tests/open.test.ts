import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { diffLines } from 'diff';
import { loadFlow } from 'nifi-testkit';
import { launchBrowser, noBrowser } from './support/browser';
import * as needs from './support/needs';
import { project } from './support/project';
import { running } from './support/running';

const CLI = resolve(__dirname, '../dist/cli/main.js');
const bundle = { group: 'org.apache.nifi', artifact: 'nifi-standard-nar', version: '2.3.0' };
const processor = (name, type, x, y, properties = {}, more = {}) => ({
  identifier: name,
  name,
  type: type.includes('.') ? type : `org.apache.nifi.processors.standard.${type}`,
  bundle,
  position: { x, y },
  scheduledState: 'RUNNING',
  properties,
  ...more,
});
const steps = Array.from({ length: 100 }, (_, at) =>
  processor(`Step ${at}`, 'LogMessage', (at % 10) * 500, Math.floor(at / 10) * 250),
);
/** No engine would run it: a type is missing, a parameter has no value, and no relationship is terminated. */
const FLOW = {
  flowContents: {
    identifier: 'root',
    name: 'Orders',
    parameterContextName: 'Shop',
    processors: [
      processor('Call shop', 'InvokeHTTP', 0, 0, { 'HTTP URL': '#{url}', 'Request Password': 'hunter2' }),
      processor('In-house', 'com.example.Missing', 600, 0, { Mode: 'x' }, { style: { 'background-color': '#ffcc00' } }),
      processor('Make', 'GenerateFlowFile', 0, 400, {}, { schedulingPeriod: '1 hour' }),
    ],
    funnels: [{ identifier: 'end', position: { x: 150, y: 650 } }],
    connections: [
      { identifier: 'made', source: { id: 'Make' }, destination: { id: 'end' }, selectedRelationships: ['success'] },
      {
        identifier: 'link',
        source: { id: 'Call shop' },
        destination: { id: 'In-house' },
        selectedRelationships: ['Response'],
        bends: [{ x: 480, y: 220 }],
      },
    ],
    labels: [{ identifier: 'note', label: 'Ask the shop', position: { x: 0, y: -90 }, width: 300, height: 60 }],
    processGroups: [{ identifier: 'steps', name: 'Many steps', position: { x: 600, y: 300 }, processors: steps }],
  },
  parameterContexts: { Shop: { name: 'Shop', parameters: [{ name: 'url' }, { name: 'token', sensitive: true }] } },
};

jest.setTimeout(300_000);

needs.suite('open', [needs.nifi, noBrowser], () => {
  const { folder } = project();

  test('shows a broken flow of 103 processors as it was drawn, saves the edits alone, and leaves nothing', async () => {
    const [path, original] = [join(folder, 'orders.json'), `${JSON.stringify(FLOW, undefined, 2)}\n`];
    writeFileSync(path, original);
    const env = { ...process.env, TMPDIR: join(folder, 'tmp'), TOKEN: 'from-the-environment' };
    const cli = running(process.execPath, [CLI, 'open', path, '--save', '--secret', 'token=TOKEN'], {
      cwd: folder,
      env,
    });
    await using _cleanUp = { [Symbol.asyncDispose]: async () => void cli.child.kill() };
    await using browser = await launchBrowser();
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(90_000);
    await page.goto((await cli.prints(/http:\S+/))[0]);

    const box = (name) => page.locator('g.component', { hasText: name });
    await box('Ask the shop').waitFor();
    expect(await page.locator('operation-control').innerText()).not.toContain('Orders');
    expect(await box('In-house').getAttribute('transform')).toBe('translate(600, 0)');
    expect(await page.locator('path.connection-path[d*="480,220"]').count()).toBe(1);
    const status = await page.evaluate(async () => (await fetch('/nifi-api/flow/status')).json());
    expect(status).toMatchObject({ controllerStatus: { runningCount: 0, flowFilesQueued: 0 } });

    const { x, y } = (await box('In-house').locator('rect.body').boundingBox())!;
    await page.mouse.move(x + 200, y + 12);
    await page.mouse.down();
    await page.mouse.move(x + 200, y - 50, { steps: 4 });
    await page.mouse.up();
    await cli.prints(/Saved /);

    // A click is lost while the canvas pans or a dialog closes, so it is repeated until its effect shows.
    async function clickUntil(name, options, effect) {
      for (let attempt = 1; ; attempt++) {
        const click = { ...options, position: { x: 200, y: 12 }, force: true, timeout: 5000 };
        await box(name)
          .locator('rect.body')
          .click(click)
          .catch(() => {});
        const shown = effect.waitFor({ state: 'attached', timeout: 5000 });
        if (attempt === 15) return shown;
        if (
          await shown.then(
            () => true,
            () => false,
          )
        )
          return;
        await page.keyboard.press('Escape');
      }
    }

    const settings = page.getByRole('tab', { name: 'Settings' });
    await clickUntil('Call shop', { clickCount: 2 }, settings);
    await settings.click();
    await page.locator('input[formcontrolname=name]').fill('Call the shop');
    await page.getByRole('button', { name: 'Apply' }).click();
    await box('Call the shop').waitFor();

    await settings.waitFor({ state: 'detached' });
    const start = page.getByText('Start', { exact: true });
    await clickUntil('GenerateFlowFile', { button: 'right' }, start);
    await start.click();
    const queued = () =>
      page.evaluate(
        async () => ((await (await fetch('/nifi-api/flow/status')).json()) as any).controllerStatus.flowFilesQueued,
      );
    while ((await queued()) === 0) await page.waitForTimeout(100);

    await clickUntil('Many steps', { clickCount: 2 }, page.locator('g.processor').nth(99));

    cli.child.kill('SIGINT');
    expect(await cli.exitCode).toBe(0);
    const added = diffLines(original, readFileSync(path, 'utf8')).filter((part) => part.added);
    expect(added.map(({ value }) => value.trim())).toEqual([
      '"name": "Call the shop",',
      expect.stringMatching(/^"y": -\d+$/),
      expect.stringContaining('"name": "Call the shop"'),
    ]);
    expect((await loadFlow(path)).toGraph().components).toHaveLength(104);
    expect(readdirSync(join(folder, 'tmp'), { recursive: true }).filter((name) => name.includes('/'))).toEqual([]);
  });
});
