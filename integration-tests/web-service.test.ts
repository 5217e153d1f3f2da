import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ControllerService, Processor, toFlowDefinition } from 'nifi-testkit';
import * as needs from './support/needs';
import { project } from './support/project';

const { folder, node } = project();
const cli = (...args) => node([resolve('dist/cli/main.js'), ...args], process.env);
const at = (name) => join(folder, name);

beforeAll(() => {
  const shared = { 'HTTP Context Map': ControllerService('StandardHttpContextMap') };
  const flow = Processor('HandleHttpRequest', { ...shared, 'Listening Port': 8011 })
    .to(
      Processor('ReplaceText', {
        'Replacement Strategy': 'Prepend',
        'Evaluation Mode': 'Entire text',
        'Replacement Value': '${http.method} ${http.headers.X-Greeting} ',
      }),
    )
    .to(Processor('HandleHttpResponse', { ...shared, 'HTTP Status Code': 201, 'X-Path': '${http.request.uri}' }));
  writeFileSync(at('hello.json'), JSON.stringify(toFlowDefinition(flow)));
});

needs.suite('a flow that is a web service', [needs.nifi], () => {
  test('passes its scaffold, and has its answers checked', () => {
    expect(cli('scaffold', 'hello.json').status).toBe(0);
    const call = '{ request: /greet, port: 8011, method: put, headers: { X-Greeting: Hello }, content: world }';
    const more = Object.entries({
      right: '{ status: 201, headers: { x-path: /greet }, content: PUT Hello world }',
      wrong: '{ status: 200, content: Goodbye }',
    }).map(
      ([name, answer]) =>
        `  - { name: ${name}, steps: [${call}, { expectResponse: ${answer}, timeoutMs: ${name === 'right' ? 60_000 : 2000} }] }\n`,
    );
    const scaffold = readFileSync(at('hello.flowtest.yaml'), 'utf8').replace('FILL_ME_IN', 'world');
    writeFileSync(at('hello.flowtest.yaml'), scaffold + more.join(''));

    const { output } = cli('test', 'hello.flowtest.yaml');

    expect(output).toMatch(/PASS .* a FlowFile goes through[^]*PASS .* right[^]*FAIL .* wrong/);
    expect(output).toContain('status: expected "200", received "201"');
  });
});

test.each([
  ['{ request: greet }, { expectResponse: { status: 200 } }', 'a path starts with /'],
  ['{ request: /, method: get, content: a }, { expectResponse: { status: 200 } }', 'a GET request has no content'],
  ['{ request: / }, { expectResponse: {} }', 'this step expects nothing'],
])('the steps %s are refused', (steps, message) => {
  writeFileSync(at('bad.flowtest.yaml'), `flow: hello.json\ntests: [{ name: bad, steps: [${steps}] }]\n`);
  expect(cli('test', 'bad.flowtest.yaml')).toMatchObject({ status: 2, output: expect.stringContaining(message) });
});
