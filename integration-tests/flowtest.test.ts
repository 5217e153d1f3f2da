import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { project } from './support/project';
import { onEach } from './support/targets';

const ROOT = resolve(__dirname, '..');
const user = project();
const at = (name) => join(user.folder, name);
const cli = (args, env = {}) =>
  user.node([join(ROOT, 'dist/cli/main.js'), 'test', ...args], { ...process.env, CI: '', ...env });

beforeAll(() => cpSync(join(ROOT, 'fixtures/stored-flowtests'), at('stored'), { recursive: true }));

function write(name, steps, top = 'stubs: [{ host: audit.example.com }]') {
  mkdirSync(at(name), { recursive: true });
  const tests = Object.entries<string[]>(steps).map(
    ([title, all]) => `  - name: ${title}\n    steps:\n${all.map((step) => `      - ${step}\n`).join('')}`,
  );
  writeFileSync(
    at(`${name}/a.flowtest.yaml`),
    `flow: ../stored/v1/orders.json\nengine: embedded\n${top}\ntests:\n${tests.join('')}`,
  );
  return name;
}
const SEND = `{ send: Validate, content: '{"id":1}' }`;

onEach(
  ({ engine }) => {
    test('the stored tests and golden folders of version 1 pass as they are', () => {
      const { status, output } = cli(['stored/v1', '--engine', engine], { CI: '1' });
      expect(output).toContain('Tests: 3 passed');
      expect(status).toBe(0);
    });
  },
  ['local', 'nifi'],
);

describe('wrong expectations', () => {
  const CASES = {
    attribute: [
      '{ expect: Tag, flowFiles: [{ attributes: { region: eu } }]',
      'FlowFile 1, attribute region: expected "eu", received "us"',
    ],
    content: ['{ expect: Tag, flowFiles: [{ content: x }]', 'Diff (- expected, + received)'],
    record: ['{ expect: Tag, flowFiles: [{ records: [{ id: 2 }] }]', 'FlowFile 1, row 1, id: expected 2, received 1'],
    records: ['{ expect: Tag, records: []', 'row 1 is not expected: { id: 1 }'],
    count: ['{ expect: Tag, count: 2', 'exactly 2 FlowFiles, from "success" of Tag'],
    none: ['{ expect: Tag, flowFiles: []', 'FlowFile 1 is not expected'],
    request: [
      '{ expectRequests: audit.example.com, requests: [{ path: /x }]',
      'request 1, path: expected "/x", received "/orders/1"',
    ],
    log: ['{ expectLog: order 2', 'a log line with "order 2"'],
    'no log': ['{ expectNoLog: order 1', 'no log line with "order 1"'],
  };
  let run;
  beforeAll(() => {
    const tests = Object.fromEntries(
      Object.entries(CASES).map(([name, [step]]) => [name, [SEND, `${step}, timeoutMs: 300 }`]]),
    );
    write('wrong', { ...tests, file: [SEND, 'expectOutput: { files: [{ name: 2.json }], timeoutMs: 300 }'] });
    write('lost', { 'loses <one> & fails': ['{ send: Validate, content: no JSON }', '{ expect: Tag, count: 0 }'] });
    write('right', { passes: [SEND, '{ expect: Tag, count: 1 }'] });
    run = cli(['wrong', 'lost', 'right', '--workers', '3', '--junit', 'out/junit.xml']);
  });

  test.each(Object.entries(CASES))('%s fails, and says why', (name, [, message]) => {
    expect(run.output.split(/^(?=PASS|FAIL)/m).find((part) => part.includes(`› ${name} (`))).toContain(message);
  });

  test("a failure has its step's line, and advice in the file's words", () => {
    expect(run.output).toContain('file 1, name: expected "2.json", received "1.json"');
    expect(run.output).toMatch(
      /lost.a\.flowtest\.yaml:8: expect failed[^]*add terminate: \{ "Validate": "failure" \}/i,
    );
    expect(run.status).toBe(1);
  });

  test('all workers feed one JUnit file and one report', () => {
    const junit = readFileSync(at('out/junit.xml'), 'utf8');
    expect(junit).toContain('<testsuites name="nifi-testkit" tests="12" failures="11" errors="0"');
    expect(junit).toContain('name="loses &#60;one&#62; &#38; fails"');
    expect(JSON.parse(readFileSync(at('nifi-testkit-report/coverage.json'), 'utf8')).flows).toMatchObject([
      { deployments: 12 },
    ]);
  });
});

test('a filter picks tests, and a run of no test is no pass', () => {
  expect(cli(['stored', '--engine', 'embedded', '-t', 'TAGS'])).toMatchObject({
    status: 0,
    output: expect.stringContaining('Tests: 1 passed'),
  });
  expect(cli(['stored', '-t', 'absent'])).toMatchObject({
    status: 2,
    output: expect.stringContaining('No test has "absent"'),
  });
  expect(cli(['tmp'])).toMatchObject({
    status: 2,
    output: expect.stringContaining('There is no *.flowtest.yaml file'),
  });
  expect(cli(['stored', '--engine', 'embedded', '--min-relationships', '100']).status).toBe(1);
});

test('a stub answers in turn, and a request that no answer fits fails the test', () => {
  const top =
    'terminate: { Audit: No Retry }\nstubs: [{ host: audit.example.com, answers: [{ status: 404, times: 1 }, { path: /orders/1 }] }]';
  const steps = {
    turn: [SEND, SEND, '{ expect: Audit, relationship: No Retry, count: 1 }'],
    other: [SEND, SEND.replace('1', '2'), '{ expect: Tag, count: 2 }'],
  };
  expect(cli([write('stub', steps, top)]).output).toMatch(
    /PASS .* turn[^]*FAIL .* other[^]*none of its "answers" fits/,
  );
});

test('a secret comes from the environment, and reaches neither the output nor a golden folder', () => {
  const steps = {
    a: [SEND, '{ expect: Tag, golden: golden }'],
    b: [SEND, '{ expect: Tag, flowFiles: [{ attributes: { region: x } }], timeoutMs: 200 }'],
  };
  const top = 'without: Log\nenv: { KEY: { env: SECRET } }\nproperties: { Tag: { region: "${KEY}" } }';
  const { output } = cli([write('secret', steps, top)], { SECRET: 'hunter2-hunter2' });
  expect(output).toContain('received "********"');
  expect(output + readFileSync(at('secret/golden/golden.json'), 'utf8')).not.toContain('hunter2');
});

test('--update rewrites a golden folder, but not for a run that lost data', () => {
  const golden = (...sends) => write('golden', { a: [...sends, 'expectOutput: { golden: out, timeoutMs: 300 }'] });
  expect(cli([golden(SEND)], { CI: 'true' }).output).toContain('none is written in CI');
  expect(existsSync(at('golden/out'))).toBe(false);
  expect(cli(['golden']).status).toBe(0);
  expect(cli([golden(SEND.replace('1', '2'))]).output).toContain('If the change is meant, run with --update');
  expect(cli([golden(SEND.replace('1', '3'), '{ send: Validate, content: x }'), '--update']).status).toBe(1);
  expect(existsSync(at('golden/out/1.json'))).toBe(true);
  expect(cli([golden(SEND.replace('1', '2')), '--update']).status).toBe(0);
  expect(['1.json', '2.json'].map((name) => existsSync(at(`golden/out/${name}`)))).toEqual([false, true]);
});

test('the package has the schema, with each step and its help', () => {
  const { properties } = require('nifi-testkit/flowtest.schema.json');
  const steps = properties.tests.items.properties.steps.items.anyOf;
  expect(steps.flatMap(({ required }) => required)).toEqual(
    expect.arrayContaining(['send', 'put', 'advance', 'expect']),
  );
  expect(properties.engine).toMatchObject({
    enum: ['nifi', 'minifi-cpp', 'embedded'],
    description: expect.any(String),
  });
});

test("the manual's examples pass", () => {
  cpSync(at('stored/v1'), at('manual'), { recursive: true, filter: (path) => !path.endsWith('.yaml') });
  const examples = [...readFileSync(join(ROOT, 'docs/yaml-tests.md'), 'utf8').matchAll(/^```yaml\n(.*?)^```/gms)];
  for (const [index, [, text]] of examples.entries()) writeFileSync(at(`manual/${index}.flowtest.yaml`), text);
  expect(cli(['manual', '--engine', 'embedded']).output).toContain(`Tests: ${examples.length} passed, in`);
});
