import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { parse } from 'yaml';
import * as needs from './support/needs';

const blocks = [...readFileSync('docs/tutorial.md', 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)].map(
  ([, kind, text]) => ({ kind, text, lines: text.trimEnd().split('\n') }),
);

const env = {
  // What the outer Jest and npm set would make the inner commands take this repository for their project.
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(JEST_|npm_|NODE_OPTIONS)/.test(name))),
  npm_config_prefer_offline: 'true',
  npm_config_audit: 'false',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_AUTHOR_NAME: 'test',
  GIT_COMMITTER_NAME: 'test',
  EMAIL: 'test@example.com',
};

/** A reader's terminal, which stays in the folder that the last command left it in. */
function terminal(root) {
  let folder = join(root, 'clone');
  // The real clone cannot serve, since the tutorial makes its project beside it.
  mkdirSync(join(folder, 'node_modules/.bin'), { recursive: true });
  const command = `#!/bin/sh\nexec node '${resolve('dist/cli/main.js')}' "$@"\n`;
  writeFileSync(join(folder, 'node_modules/.bin/nifi-testkit'), command, { mode: 0o755 });
  return {
    at: (path) => join(folder, path),
    run: (script) => {
      const { status, output } = spawnSync('sh', ['-ec', `${script}\npwd >&3`], {
        cwd: folder,
        env,
        stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
        encoding: 'utf8',
        timeout: 300_000,
      });
      folder = output[3]?.trim() || folder;
      return { script, status, output: stripVTControlCharacters(`${output[1]}${output[2]}`) };
    },
  };
}

/** The lines of a `text` block, in their order. Three dots stand for the rest of a line. */
const patternOf = (lines) =>
  new RegExp(lines.map((line) => line.replace(/ \.\.\.$/, '').replace(/[^\w\s]/g, '\\$&')).join('[^]*'));

const sideOf = (diff, otherSign) =>
  diff
    .filter((line) => !line.startsWith(otherSign))
    .map((line) => line.slice(1))
    .join('\n');

/** What a reader does with each kind of block. A file's name is on the block's first line. */
const STEPS = {
  sh: ({ run }, { text }, next) => {
    const shown = next?.kind === 'text' ? next.lines : [''];
    const status = shown[0].startsWith('FAIL') ? 1 : 0;
    expect(run(text)).toEqual({ script: text, status, output: expect.stringMatching(patternOf(shown)) });
  },
  text: () => {},
  yaml: ({ at }, { text, lines }) => {
    const path = at(lines[0].split(' ')[1]);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  },
  diff: ({ at }, { lines: [header, ...diff] }) => {
    const path = at(header.split(' ')[1]);
    const parts = readFileSync(path, 'utf8').split(sideOf(diff, '+'));
    expect(parts).toHaveLength(2);
    writeFileSync(path, parts.join(sideOf(diff, '-')));
  },
};

test("the README's test in YAML is the one that the tutorial runs", () => {
  expect(readFileSync('README.md', 'utf8')).toContain(blocks.find(({ kind }) => kind === 'yaml').text);
});

needs.suite('the tutorial', [needs.nifi], () => {
  const root = mkdtempSync(join(tmpdir(), 'tutorial-'));
  afterAll(() => rmSync(root, { recursive: true, force: true }));

  test('each step does what the page says, and the workflow passes in a clone of the project', () => {
    const { at, run } = terminal(root);
    for (const [index, block] of blocks.entries()) STEPS[block.kind]({ at, run }, block, blocks[index + 1]);

    expect(run('git clone . ../ci && cd ../ci')).toMatchObject({ status: 0 });
    const { steps } = parse(readFileSync(at('.github/workflows/flows.yml'), 'utf8')).jobs.flows;
    expect(run(steps.flatMap((step) => step.run ?? []).join('\n'))).toMatchObject({
      status: 0,
      output: expect.stringContaining('Tests: 2 passed'),
    });
    expect(existsSync(at(join(steps.at(-1).with.path, 'index.html')))).toBe(true);
  }, 900_000);
});
