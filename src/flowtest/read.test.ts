import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { readFlowTests } from './read';
import { Source } from './source';

const folder = mkdtempSync(join(tmpdir(), 'flowtest-'));
writeFileSync(join(folder, 'f.json'), '');
afterAll(() => rmSync(folder, { recursive: true }));

function read(text) {
  writeFileSync(join(folder, 'a.yaml'), text);
  return readFlowTests(new Source(join(folder, 'a.yaml')));
}

const GOOD = '{ expect: A, count: 1 }';
const withTop = (top) => `flow: f.json\n${top}\ntests:\n  - name: a\n    steps: [${GOOD}]\n`;
const withStep = (step) => `flow: f.json\ntests:\n  - name: a\n    steps:\n      - ${step}\n      - ${GOOD}\n`;

test.each([
  [withTop('paramters: {}'), ':2: a test file has no key "paramters". Did you mean "parameters"?'],
  [withTop('engine: nify'), ':2: "engine" must be one of "nifi", "minifi-cpp", "embedded". Did you mean "nifi"?'],
  [withTop('now: 2026-03-28 23:00'), ':2: the value must be a time from 1970'],
  [withTop('format: 2\nfuture: 1'), ':2: this nifi-testkit reads only format 1'],
  [withTop('parameters: { a: { env: FLOWTEST_UNSET } }'), ':2: the environment variable FLOWTEST_UNSET is not set.'],
  [withTop('parameters:\n  a: #{b}'), ':3: "a" must be text or { env: ... }, and has no value'],
  [withTop('parameters: { a: !secret }'), ':2: a value that starts with "!" must be in quotes'],
  [withTop('flow: g.json'), ':2: this key is here twice'],
  [withTop('parameters:\n\ta: 1'), ':3: this is not valid YAML (tab as indent)'],
  [
    withTop('parameters:\n  a: FILL_ME_IN # a host\n  b: FILL_ME_IN'),
    /:3: replace FILL_ME_IN with a value\.\n.*:4: replace/,
  ],
  [`${withTop('')}---\n${withTop('')}`, ':6: a second document starts here'],
  [withStep('sned: A'), ':5: there is no step "sned". Did you mean "send"?'],
  [
    withStep('send: A\n        atributes: {}'),
    ':6: the step "send" has no key "atributes". Did you mean "attributes"?',
  ],
  [
    withStep('send: A\n        content: {"id": 1}'),
    ':6: "content" must be text. Put text that starts with { or [ in single quotes.',
  ],
  [withStep('send: A\n        advance: 1 min'), ':5: "send" and "advance" are two steps'],
  [withStep('{ send: A, content: x, file: f.json }'), ':5: give only one of "content", "file".'],
  [withStep('{ send: A, file: g.json }'), ':5: there is no file'],
  [withStep('advance: soon'), ':5: the value must be a number of milliseconds'],
  [withStep('expect: A'), ':5: this step expects nothing'],
  [withStep('expectOutput: {}'), ':5: this step expects nothing'],
  [withStep('expectRequests: a'), ':5: this step expects nothing'],
  [withStep('expectLog: { matches: "(" }'), ':5: Invalid regular expression'],
  [withStep('expectLog: ""'), ':5: empty text is in every line'],
  ['flow: f.json\ntests:\n  - name: a\n    steps: [{ send: A }]', ':3: the test "a" expects nothing'],
  [`${withTop('')}  - { name: a, steps: [${GOOD}] }`, ':6: another test is called "a" too'],
  ['flow: f.json\ntests: []', ':1: the file has no tests'],
  [withTop('').replace('flow: f.json', ''), 'a test file needs the key "flow"'],
  ['', ':1: the file is empty'],
  [withTop('engine:\u00a0nifi'), /:2: .* has a no-break space/],
  [Buffer.from(withTop('name: é'), 'latin1'), 'Save it as UTF-8'],
])('refuses %j', (text, message) => expect(() => read(text)).toThrow(message));

test('text stays as it was typed, also with a byte order mark and CRLF', () => {
  const text = withTop(
    'parameters:\n  a: 01234\n  b: no\n  c: 2026-03-28\n  d: 1.10\n  e: null\n  f: 0x1F\n  g: |\n    x\n    y',
  );
  for (const saved of [text, `\ufeff${text.replaceAll('\n', '\r\n')}`])
    expect(read(saved)[0].settings.parameters).toEqual({
      a: '01234',
      b: 'no',
      c: '2026-03-28',
      d: '1.10',
      e: 'null',
      f: '0x1F',
      g: 'x\ny\n',
    });
});

test("a test's own keys win, entry by entry", () => {
  const [{ settings }] = read(
    `${withTop('parameters: { a: 1, b: 1 }\nwithout: [A]')}    parameters: { b: 2 }\n    without: B`,
  );
  expect(settings).toMatchObject({ parameters: { a: '1', b: '2' }, without: ['B'] });
});

test('any damage gives tests, or a mistake with its line', () => {
  const text = withStep('{ send: &a A, attributes: { b: *a }, content: "x" }');
  const damage = fc.tuple(
    fc.nat(text.length),
    fc.nat(6),
    fc.string({ unit: fc.constantFrom(...'{}[]:-&*!|<? \n"'.split('')), maxLength: 3 }),
  );
  const outcome = ([at, length, put]) => {
    try {
      return read(text.slice(0, at) + put + text.slice(at + length)).length > 0;
    } catch (error) {
      return /a\.yaml:\d+: /.test((error as Error).message);
    }
  };
  fc.assert(fc.property(damage, outcome), { seed: 1, numRuns: 400 });
});
