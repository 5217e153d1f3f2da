import { execSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, TestkitError } from '../common/errors';
import { connectDocker } from '../keeper/client/maintenance';
import { say } from './flow-options';
import { ownPackage } from './own-package';

const TEST_FILE = 'flow.test.ts';
const TOOLS = { jest: '30', '@types/jest': '30', '@types/node': '20' };

interface Manifest {
  scripts?: Record<string, string>;
  jest?: object;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

/** Adds what is missing, and overwrites nothing. */
export async function init(dir = '.'): Promise<void> {
  const folder = resolve(dir);
  const at = (name: string): string => join(folder, name);
  if (existsSync(at(TEST_FILE)))
    throw new TestkitError('BAD_ARGUMENT', `${at(TEST_FILE)} exists, so this project seems to be set up.`);
  mkdirSync(folder, { recursive: true });
  const manifest = existsSync(at('package.json')) ? readManifest(at('package.json')) : ({ private: true } as Manifest);
  const hasJestConfig =
    manifest.jest !== undefined || readdirSync(folder).some((name) => name.startsWith('jest.config.'));
  const hasTestScript = !/^$|no test specified/.test(manifest.scripts?.['test'] ?? '');
  if (hasJestConfig) say("Your Jest configuration is left as it is. Make sure that it has preset: 'nifi-testkit'.");
  else manifest.jest = { preset: 'nifi-testkit' };
  if (!hasTestScript) manifest.scripts = { ...manifest.scripts, test: 'jest' };
  writeFileSync(at('package.json'), `${JSON.stringify(manifest, undefined, 2)}\n`);

  const known = { ...manifest.dependencies, ...manifest.devDependencies };
  const packages = Object.entries(TOOLS).flatMap(([name, version]) => (name in known ? [] : `${name}@${version}`));
  if (!('nifi-testkit' in known)) packages.push(packInto(folder));
  say('Installing...');
  execSync(`npm install --save-dev --no-audit --no-fund ${packages.join(' ')}`, {
    cwd: folder,
    stdio: ['ignore', 2, 2],
  });

  const hasDocker = await connectDocker().then(
    () => true,
    () => false,
  );
  if (!hasDocker)
    say('No Docker daemon answers, so the first test uses LocalTestCluster. For real NiFi, use DockerTestCluster.');
  writeFileSync(at(TEST_FILE), firstTest(hasDocker ? 'DockerTestCluster' : 'LocalTestCluster'));
  const compilerOptions = {
    target: 'es2022',
    module: 'nodenext',
    strict: true,
    skipLibCheck: true,
    noEmit: true,
    types: ['jest', 'node'],
  };
  if (!existsSync(at('tsconfig.json')))
    writeFileSync(at('tsconfig.json'), `${JSON.stringify({ compilerOptions }, undefined, 2)}\n`);
  const ignored = existsSync(at('.gitignore')) ? readFileSync(at('.gitignore'), 'utf8') : '';
  const missing = ['node_modules', 'nifi-testkit-report'].filter((name) => !ignored.includes(name));
  appendFileSync(at('.gitignore'), (/[^\n]$/.test(ignored) ? '\n' : '') + missing.map((name) => `${name}\n`).join(''));
  console.log(`Wrote ${join(dir, TEST_FILE)}. Run it with: ${hasTestScript ? 'npx jest' : 'npm test'}`);
}

function readManifest(path: string): Manifest {
  try {
    return JSON.parse(new TextDecoder().decode(readFileSync(path))) as Manifest;
  } catch (cause) {
    throw new TestkitError('BAD_ARGUMENT', `${path} is not JSON: ${messageOf(cause)}`, { cause });
  }
}

/** The project gets the very version that is running, wherever that came from. The folder goes by way of the environment, not the shell. */
function packInto(folder: string): string {
  const { folder: cwd, version } = ownPackage();
  execSync('npm pack --ignore-scripts --silent', { cwd, env: { ...process.env, npm_config_pack_destination: folder } });
  return `./nifi-testkit-${version}.tgz`;
}

function firstTest(cluster: string): string {
  return `import { ${cluster}, GetFile, LogAttribute, PutFile, SingleFileOutputValidator } from 'nifi-testkit';

test('moves a file', async () => {
  const flow = GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output'));

  await using cluster = new ${cluster}(new SingleFileOutputValidator('test'));
  await cluster.putTestData('test');
  await cluster.deployFlow(flow);

  expect(await cluster.checkOutput()).toBe(true);
});
`;
}
