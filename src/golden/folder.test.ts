import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readGolden, writeGolden } from './folder';
import { steadier } from './steady';

let folder: string;
beforeEach(() => void (folder = fs.mkdtempSync(join(tmpdir(), 'golden-'))));
afterEach(() => {
  jest.restoreAllMocks();
  fs.rmSync(folder, { recursive: true });
});

const item = (name, text = name) => ({ name, content: Buffer.from(text) });
const contents = () =>
  Object.fromEntries(fs.readdirSync(folder).map((name) => [name, fs.readFileSync(join(folder, name), 'utf8')]));

test('an update removes only its own files, and takes no name of another', () => {
  writeGolden(folder, [item('old.txt')]);
  fs.writeFileSync(join(folder, 'README.md'), 'mine');
  writeGolden(folder, [item('readme.md', 'new')]);
  expect(Object.keys(contents()).sort()).toEqual(['.gitattributes', 'README.md', 'golden.json', 'readme-2.md']);
  expect(contents()['README.md']).toBe('mine');
});

test('any name stays inside the folder, and comes back whole', () => {
  const items = [
    '../up',
    'a/b.txt',
    '',
    '.',
    '..',
    'golden.json',
    'NUL.txt',
    'A',
    'a',
    'é'.repeat(300),
    '.gitattributes',
  ].map((name) => item(name));
  writeGolden(folder, items);
  expect(readGolden(folder)).toEqual(items);
  expect(fs.readdirSync(folder)).toHaveLength(items.length + 2);
});

test.each([
  ['writeFileSync', 2],
  ['renameSync', 2],
  ['renameSync', 4],
] as const)('the old folder outlives a failure of %s, call %i', (call, failing) => {
  writeGolden(folder, [item('a.txt', 'old')]);
  const before = contents();
  const real = fs[call] as (...args) => void;
  let count = 0;
  jest.spyOn(fs, call).mockImplementation((...args) => {
    if (++count === failing) throw new Error('no space left');
    real(...args);
  });
  expect(() => writeGolden(folder, [item('a.txt', 'new'), item('b.txt')])).toThrow('which is unchanged: no space left');
  expect(contents()).toEqual(before);
});

test.each([
  ['{"name":"mine"}', "is not nifi-testkit's"],
  ['{"nifiTestkitGolden":2}', 'Upgrade nifi-testkit'],
  ['<<<<<<< HEAD', 'is not JSON'],
  ['{"nifiTestkitGolden":1,"items":[{"name":"a","file":"../a"}]}', 'a "file" in this folder'],
])('the index %s is neither read nor replaced', (index, message) => {
  fs.writeFileSync(join(folder, 'golden.json'), index);
  expect(() => readGolden(folder)).toThrow(message);
  expect(() => writeGolden(folder, [item('a')])).toThrow(message);
  expect(contents()).toEqual({ 'golden.json': index });
});

test("only the run's own ids and times are left out", () => {
  const now = Date.parse('2026-03-28T12:00:00Z');
  const [given, made] = [crypto.randomUUID(), crypto.randomUUID()];
  const steady = steadier({
    fixed: [`id ${given}`],
    periods: [[now - 1000, now + 1000]],
    timeZone: 'Europe/Berlin',
    ignore: [],
    mask: [/run-\d+/],
  });
  const ofRun = [
    now,
    '2026-03-28T12:00:00.5Z',
    '2026-03-28 13:00:00',
    '20260328130000',
    'Sat, 28 Mar 2026 12:00:00 GMT',
    'Sat Mar 28 13:00:00 CET 2026',
  ];
  const data = `${given} 2026-03-27T12:00:00Z 4006381333931`;
  expect(steady(item('a', `${made} run-7 ${ofRun.join(' ')} ${data}`)).content.toString()).toBe(
    `<uuid> <masked> ${'<time> '.repeat(6)}${data}`,
  );
});
