import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { launchBrowser, noBrowser } from './support/browser';
import * as needs from './support/needs';
import { project } from './support/project';

const TEMPLATE = '../shared/flows/xml-template/bcgov__sdd-nifi__SDD-nifi-template.xml';
const ORDERS = 'Read orders → Parse → … → Accept';
const { folder, runJest } = project();
const reportFile = (name, outputDir = 'nifi-testkit-report') => join(folder, outputDir, name);
let output: string;

beforeAll(() => {
  const files = ['orders', 'review', 'hostile', ...(needs.file(TEMPLATE) ? [] : ['template'])];
  // With no cache of timings, Jest cannot decide that one process will do.
  const args = ['--maxWorkers=2', '--no-cache', ...files];
  ({ output } = runJest(args, {}, { TEMPLATE: resolve(__dirname, '..', TEMPLATE) }));
});

describe('coverage', () => {
  test('adds up one flow over files and workers, also where it ran without a processor', () => {
    const { flows } = JSON.parse(readFileSync(reportFile('coverage.json'), 'utf8'));
    expect(flows).toHaveLength(2);
    expect(flows.find(({ name }) => name === ORDERS)).toMatchObject({
      deployments: 3,
      processors: { covered: 4, total: 5, percent: 80 },
      relationships: { covered: 6, total: 10, percent: 60 },
      details: [
        { name: 'Read orders', covered: true, relationships: { success: 3 } },
        { name: 'Parse', relationships: { matched: 2, failure: 1, unmatched: 0 } },
        { name: 'Sort by total', relationships: { large: 1, unmatched: 1 } },
        { name: 'Hold for review', covered: false, relationships: { success: 0, failure: 0 } },
        { name: 'Accept', relationships: { success: 1, failure: 0 } },
      ],
    });
  });

  test('gives a processor no credit for its stand-in', () => {
    expect(runJest(['edits'], { outputDir: 'other' }).output).toMatch(/ 2\/3 \(66\.6%\) .* PutFile$/m);
  });

  test('is a table in the terminal', () => {
    expect(output).toMatch(/^Read orders .* 4\/5 \(80%\) +6\/10 \(60%\) +Hold for review, "unmatched" of Parse/m);
  });

  test.each([
    [{ processors: 60 }, 0, 'Report: '],
    [{ processors: 61 }, 1, `61% of processors is not met by ${ORDERS}: 3/5 (60%)`],
    [{ processors: 0, flows: '.json' }, 1, 'no flow with ".json" in its name ran'],
    [{ procesors: 60 }, 1, 'Did you mean "processors"?'],
    [{ processors: '80%' }, 1, 'must be like { processors: 100'],
  ])('the threshold %j gives the exit code %d', (threshold, code, told) => {
    const run = runJest(['review'], { threshold, outputDir: 'other' });
    expect(run.output).toContain(told);
    expect(run.status).toBe(code);
  });
});

test('no file of the report or the evidence has a secret, and nothing else is left', () => {
  const files = readdirSync(reportFile(''), { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const texts = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  expect(texts.filter((text) => text.includes('********')).length).toBeGreaterThan(4);
  expect(texts.filter((text) => text.includes('hunter2'))).toEqual([]);
  expect(readdirSync(join(folder, 'tmp')).filter((name) => name.startsWith('nifi-testkit'))).toEqual([]);
  expect(output).not.toContain('\u001b[2J');
});

needs.suite('the report in a browser', [noBrowser], () => {
  const requests: string[] = [];
  let browser: Browser;
  let page: Page;
  const card = (title) => page.locator('.card', { has: page.locator('> summary', { hasText: title }) });

  beforeAll(async () => {
    browser = await launchBrowser();
    page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(pathToFileURL(reportFile('index.html')).href);
  });
  afterAll(() => browser.close());

  test('opens on a failed test, with the failing place, the counts and the path', async () => {
    const failed = card('from the old shop');
    expect(await failed.locator('.box.bad').textContent()).toContain('Parse');
    expect(await failed.locator('.box.bad text.bad').textContent()).toBe('1 lost on failure');
    expect(await failed.locator('.arrow.used text').allTextContents()).toEqual(['success: 1']);
    expect(await failed.locator('ol').innerText()).toMatch(/Read orders receive .*2\.json.*Parse drop failure/s);
    expect(await failed.locator('.box.bad').isVisible()).toBe(true);
  });

  test('unfolds a passed test, down to attributes and config', async () => {
    const passed = card('accepts a small order');
    expect(await passed.locator('svg').isVisible()).toBe(false);
    for (const summary of await passed.locator('summary').all()) await summary.click();
    expect(await passed.locator('dl').innerText()).toMatch(/total\s+12/);
    await passed.locator('a').click();
    expect(await page.locator(':target').innerText()).toContain('"name": "Sort by total"');
  });

  test('colours coverage', async () => {
    const names = (tone) => card(ORDERS).locator(`.box.${tone} .name`).allTextContents();
    expect(await names('good')).toEqual(['Read orders', 'Sort by total']);
    expect(await names('warn')).toEqual(['Parse', 'Accept']);
    expect(await names('bad')).toEqual(['Hold for review']);
  });

  test('shows names and content as text, and loads nothing', async () => {
    const hostile = page.locator('.test', { hasText: 'hostile' });
    for (const part of ['> summary', '.error', 'svg', 'ol', 'dl', '.log', '[id^=config]'])
      expect(await hostile.locator(part).first().textContent()).toContain('<img src=x');
    expect(await page.locator('img, script').count()).toBe(0);
    expect(await page.title()).toMatch(/^Flow tests: \d failed, 2 passed$/);
    expect(requests).toHaveLength(1);
  });

  test('leads to the failing box in a flow of 121 processors, and can show that flow whole', async () => {
    const run = runJest(['wide'], { outputDir: 'wide' });
    expect(run.output).toContain('lost on "failure" of Parse 0');
    const wide = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    await wide.goto(pathToFileURL(reportFile('index.html', 'wide')).href);
    const boxesInSight = (selector) =>
      wide.locator(`.test ${selector}`).evaluateAll((boxes) => {
        const isInSight = ({ left, right, top, bottom }) => left > 0 && right < 1280 && top > 0 && bottom < 800;
        return boxes.filter((box) => isInSight(box.getBoundingClientRect())).length;
      });
    expect(await boxesInSight('.box.bad')).toBe(0);
    await wide.locator('.test .places a', { hasText: 'Parse 0' }).click();
    expect(await boxesInSight('.box.bad')).toBe(1);
    await wide.getByLabel('whole').check();
    await wide.locator('.test figure').scrollIntoViewIfNeeded();
    expect(await boxesInSight('.box.processor')).toBe(121);
  });

  needs.suite('of a refused template with 195 processors', [needs.file(TEMPLATE)], () => {
    test('has every processor readable, apart from the rest, and the faulty ones marked', async () => {
      const template = card('large template');
      expect(await template.locator('.box.processor.bad:visible').count()).toBeGreaterThan(0);
      expect(await template.locator('.box.processor').count()).toBe(195);
      expect((await template.locator('.box .name').allTextContents()).join('')).not.toContain('GenerateDataPackage/');
      while ((await template.locator('.canvas:not([open])').count()) > 0)
        await template.locator('.canvas:not([open]) > summary').first().click();

      const faults = await template.locator('.box').evaluateAll((boxes) => {
        const frames = boxes.map((box) => box.querySelector('rect')!.getBoundingClientRect());
        return boxes.flatMap((box, index) => {
          const { left, right, top, bottom } = frames[index]!;
          const texts = [...box.querySelectorAll('text')].map((text) => text.getBoundingClientRect());
          const isCovered = frames.some(
            (other, at) =>
              at !== index &&
              boxes[at]!.parentNode === box.parentNode &&
              other.left < right &&
              left < other.right &&
              other.top < bottom &&
              top < other.bottom,
          );
          const isUnreadable = texts.some((text) => text.height < 9 || text.left < left || text.right > right);
          return isCovered || isUnreadable ? [box.textContent] : [];
        });
      });
      expect(faults).toEqual([]);
    });
  });
});
