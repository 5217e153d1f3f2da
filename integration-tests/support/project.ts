import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

const ROOT = resolve(__dirname, '../..');

/** A user's project that holds fixtures/runners and has this package linked. Call it in a `describe`. */
export function project() {
  const folder = join(tmpdir(), `runners-${crypto.randomUUID()}`);
  beforeAll(() => {
    cpSync(join(ROOT, 'fixtures/runners'), folder, { recursive: true });
    for (const name of ['node_modules', 'tmp']) mkdirSync(join(folder, name));
    symlinkSync(ROOT, join(folder, 'node_modules/nifi-testkit'));
    symlinkSync(join(ROOT, 'node_modules/vitest'), join(folder, 'node_modules/vitest'));
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  const node = (args: string[], env = {}) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, {
      cwd: folder,
      env: { PATH: process.env['PATH'], TMPDIR: join(folder, 'tmp'), ...env },
      encoding: 'utf8',
      timeout: 170_000,
    });
    return { status, stdout, output: stripVTControlCharacters(stdout + stderr) };
  };
  const runJest = (args: string[], reporter?: object, env = {}) => {
    const reporters = ['default', ...(reporter ? [['nifi-testkit/reporter', reporter]] : [])];
    const config = JSON.stringify({ preset: 'nifi-testkit', testMatch: ['**/*.case.*'], reporters });
    return node([join(ROOT, 'node_modules/jest/bin/jest.js'), '--config', config, ...args], env);
  };
  return { folder, node, runJest };
}
