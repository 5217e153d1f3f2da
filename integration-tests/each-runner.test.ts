import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { project } from './support/project';
import { onEach } from './support/targets';

/** Each runs one file of fixtures/runners/portable with the configuration that the manual gives. */
const RUNNERS = {
  Jest: ({ runJest }, suffix, options, env) => runJest([`portable/jest${suffix}.case`], options, env),
  Vitest({ folder, node }, suffix, options, env) {
    writeFileSync(
      join(folder, 'vitest.config.mjs'),
      `import { flowTests } from 'nifi-testkit/vitest';
      export default { plugins: [flowTests(${JSON.stringify(options)})], test: { include: ['portable/vitest${suffix}.mjs'] } };`,
    );
    return node(['node_modules/vitest/vitest.mjs', 'run'], env);
  },
  'node:test'({ folder, node }, suffix, options, env) {
    writeFileSync(
      join(folder, 'reporter.mjs'),
      `import { flowTests } from 'nifi-testkit/node-test'; export default flowTests(${JSON.stringify(options)});`,
    );
    const reporter = options.threshold ? './reporter.mjs' : 'nifi-testkit/node-test';
    return node(['--test', '--test-reporter', reporter, `portable/node-test${suffix}.mjs`], env);
  },
};

describe.each(Object.entries(RUNNERS))('%s', (runner, run) => {
  const user = project();
  const reportFile = (name) => readFileSync(join(user.folder, 'nifi-testkit-report', name), 'utf8');

  describe('with tests that fail', () => {
    let output: string;
    let sections: string[];
    const sectionOf = (title) => sections.find((text) => text.includes(`${title}</summary>`));
    beforeAll(() => {
      ({ output } = run(user, '', {}, {}));
      sections = reportFile('index.html').split('<details class="card test ').slice(1);
    });

    test('explains a bare assertion, and not a failure that a test expected', () => {
      expect(output).toContain('+ a surprise');
      expect(output).not.toContain('+ foreseen');
      expect(readdirSync(/Evidence: (.*has-a-bare.*)/.exec(output)![1])).toContain('received');
      expect(output.includes('not.toHaveOutput failed: no flow has been deployed')).toBe(runner === 'Vitest');
    });

    test('reports each test with its outcome, and the coverage of all clusters', () => {
      expect(sectionOf('expects a check to fail')).toMatch(/^good/);
      expect(sectionOf('has a bare assertion')).toMatch(/^bad[^]*\+ a surprise/);
      expect(JSON.parse(reportFile('coverage.json')).flows).toMatchObject([{ deployments: 8 }]);
    });

    test('keeps the explanations of concurrent tests apart', () => {
      expect(sectionOf('overlaps left')).toContain('+ from the left');
      expect(sectionOf('overlaps left')).not.toContain('from the right');
      expect(sectionOf('overlaps right')).toContain('+ from the right');
    });

    test("disposes of a timed-out test's cluster at once, and of the others at the end of the file", () => {
      expect(output).toContain('it ran out of time, and this is how its cluster stood');
      expect(output).not.toMatch(/(✖|●|FAIL).* finds only the abandoned/);
      expect(existsSync(join(user.folder, 'shared-was-disposed'))).toBe(true);
    });

    test("adds what a disposal finds to the test's own error", () => {
      expect(output).toMatch(/(✖|●|FAIL).* is failed by a disposal.*\s+(Error: )?found at disposal/);
      expect(sectionOf('is failed by a disposal')).toMatch(/^bad/);
      expect(output).toMatch(/its own error[^]*also found at disposal/);
      expect(output).toContain('found after the last test');
    });
  });

  test('fails a run of passing tests that misses the threshold', () => {
    const { status, output } = run(user, '-fake-timers', { threshold: { relationships: 100 } }, {});
    expect(output).toContain('100% of relationships is not met');
    expect(reportFile('index.html')).toContain('0 failed, 1 passed');
    expect(status).toBe(1);
  });

  onEach(
    ({ name }) => {
      test('fake timers that were installed before the package was loaded stop nothing', () => {
        const env = { ...(name !== 'local' && { ENGINE: name }), DOCKER_HOST: process.env['DOCKER_HOST'] };
        const { status, output } = run(user, '-fake-timers', { threshold: { processors: 100 } }, env);
        expect(status === 0 || output).toBe(true);
        // A keeper removes its folder last, so the run has waited for its containers.
        expect(readdirSync(join(user.folder, 'tmp')).filter((each) => each.includes('keeper'))).toEqual([]);
      });
    },
    ['local', 'embedded'],
  );
});
