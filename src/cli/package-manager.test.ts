import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageManagerOf } from './package-manager';

test.each([
  ['a lock file', { 'app/pnpm-lock.yaml': '' }, 'npm/10', 'pnpm'],
  ["a workspace's lock file", { 'yarn.lock': '' }, 'npm/10', 'yarn'],
  ['the nearest lock file', { 'yarn.lock': '', 'app/package-lock.json': '' }, 'yarn/4', 'npm'],
  [
    'packageManager',
    { 'app/package.json': '\uFEFF{"packageManager": "yarn@4.0.0"}', 'app/package-lock.json': '' },
    '',
    'yarn',
  ],
  ['the command that started it', {}, 'pnpm/10 npm/?', 'pnpm'],
  ['nothing', {}, undefined, 'npm'],
])('the package manager is known from %s', (_, files, agent, manager) => {
  const root = mkdtempSync(join(tmpdir(), 'project-'));
  mkdirSync(join(root, 'app'));
  for (const [path, text] of Object.entries(files)) writeFileSync(join(root, path), text);
  const found = packageManagerOf(join(root, 'app'), { npm_config_user_agent: agent });
  rmSync(root, { recursive: true });
  expect(found).toBe(manager);
});
