import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from './support/project';

const evidenceIn = (text) => /Evidence: (.*)/.exec(text)![1];

describe('the Jest preset', () => {
  const { folder, runJest } = project();
  const failures = new Map<string, string>();
  const passes: string[] = [];

  beforeAll(() => {
    const { stdout, output } = runJest(['-i', '--json', 'orders', 'review', 'lifetime']);
    if (!stdout.startsWith('{')) throw new Error(output);
    for (const { title, failureMessages } of JSON.parse(stdout).testResults.flatMap((file) => file.assertionResults)) {
      if (failureMessages.length > 0) failures.set(title, failureMessages.join('\n'));
      else passes.push(title);
    }
  });

  test('runs `await using` and the matchers in TypeScript, ES module syntax and CommonJS', () => {
    expect(passes).toEqual(
      expect.arrayContaining(['accepts a small order', 'holds a large order', 'expects a check to fail']),
    );
  });

  test("explains a bare expect(), at the user's line", () => {
    const message = failures.get('accepts an order from the old shop')!;
    expect(message.split('\n').slice(0, 10).join('\n')).toContain(
      'checkOutput failed: 1 FlowFile lost on "failure" of Parse',
    );
    expect(/^ +at .*/m.exec(message)![0]).toContain('orders.case.ts:18');
  });

  test('leaves evidence of failed tests, and of no other', () => {
    const evidence = evidenceIn(failures.get('accepts an order from the old shop'));
    expect(readdirSync(evidence)).toEqual(['failure.txt', 'orders.config.json', 'orders.flowfiles.json', 'orders.log']);
    expect(readFileSync(join(evidence, 'orders.log'), 'utf8')).toContain('Not valid JSON');
    expect(readdirSync(join(evidence, '..'))).toHaveLength(1);
    expect(readdirSync(join(folder, 'nifi-testkit-report/failures'))).toHaveLength(2);
    expect(readdirSync(join(folder, 'tmp')).filter((name) => name.startsWith('nifi-testkit'))).toEqual([]);
  });

  test('does not blame a failed check that a later one made good', () => {
    expect(failures.get('fails after its checks have passed')).not.toContain('checkOutput');
  });

  test('keeps the explanations of concurrent tests apart', () => {
    expect(failures.get('loses left')).toContain('left.txt');
    expect(failures.get('loses left')).not.toContain('right.txt');
    expect(failures.get('loses right')).toContain('right.txt');
  });

  test('tells how a timed-out test left its cluster, and disposes of that one alone', () => {
    expect(failures.get('times out')).toContain('written by PutFile: /tmp/output/stuck.txt');
    expect(passes).toContain('finds the abandoned cluster disposed, and the shared one alive');
  });

  test('fails a test that forgot to await a matcher', () => {
    const { output } = runJest(['unawaited']);
    expect(output).toContain('Tests:       1 failed');
    expect(output).toMatch(/Put `await` before expect[^]*> +7 \|/);
  });

  test('disposes of what is left at the end of a file', () => {
    expect(existsSync(join(folder, 'shared-was-disposed'))).toBe(true);
  });
});

describe.each([
  ['node:test', ['--test', 'other-runner.mjs']],
  ['Vitest', ['node_modules/vitest/vitest.mjs', 'run']],
])('%s without configuration', (runner, command) => {
  const { folder, node } = project();
  beforeAll(() =>
    writeFileSync(join(folder, 'vitest.config.mjs'), "export default { test: { include: ['other-runner.mjs'] } };"),
  );

  test('prints why checkOutput is false, with no setup', () => {
    const { status, output } = node(command);
    expect(status).toBe(1);
    expect(output).toContain('+ a surprise');
    expect(readdirSync(evidenceIn(output))).toContain('received');
  });

  test('explains only the failed test, with the hook', () => {
    const { output } = node(command, { EXPLAIN: '1' });
    expect(output).toContain('+ a surprise');
    expect(output).not.toContain('+ foreseen');
    expect(output.includes('not.toHaveOutput failed: no flow has been deployed')).toBe(runner === 'Vitest');
  });
});
