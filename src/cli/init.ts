import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { AUTO, checkedNifiVersion, readPackageJson, SETTINGS_KEY } from '../cluster/state/project';
import { TestkitError } from '../common/errors';
import { seeManual } from '../common/manual';
import { connectDocker } from '../keeper/client/maintenance';
import { loadFlow } from '../formats/load';
import { say } from './flow-options';
import { ownFiles } from './own-package';
import { install, jestCommand, packageManagerOf, packInto } from './package-manager';
import { scaffold, testFileOf } from './scaffold/scaffold';

const TEST_FILE = 'flow.test.ts';
const TOOLS = { '@types/jest': '^30', '@types/node': '^20', jest: '^30', typescript: '^5.9' };

interface Manifest {
  scripts?: Record<string, string>;
  jest?: { preset?: string };
  [SETTINGS_KEY]?: object;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
}

/** Adds what is missing, and overwrites nothing. */
export async function init(
  given = '.',
  options: { readonly nifiVersion?: string; readonly flow?: string; readonly example?: string } = {},
): Promise<void> {
  const isFlow = options.flow === undefined && statSync(given, { throwIfNoEntry: false })?.isFile();
  const [dir, flow] = isFlow ? ['.', given] : [given, options.flow];
  // An unreadable flow is refused before anything is written.
  if (flow !== undefined) await loadFlow(flow);
  const nifiVersion = checkedNifiVersion(options.nifiVersion ?? AUTO, '--nifi-version');
  const { example } = options;
  const folder = resolve(dir);
  const at = (name: string): string => join(folder, name);
  if (example === undefined && existsSync(at(TEST_FILE)))
    throw new TestkitError('BAD_ARGUMENT', `${at(TEST_FILE)} exists, so this project seems to be set up.`);
  mkdirSync(folder, { recursive: true });
  if (example !== undefined) copyExample(example, folder);
  const manifest = (
    existsSync(at('package.json')) ? readPackageJson(at('package.json')) : { private: true }
  ) as Manifest;
  const hasJestConfig =
    manifest.jest !== undefined || readdirSync(folder).some((name) => name.startsWith('jest.config.'));
  const hasTestScript = !/^$|no test specified/.test(manifest.scripts?.['test'] ?? '');
  if (!hasJestConfig) manifest.jest = { preset: 'nifi-testkit' };
  else if (manifest.jest?.preset !== 'nifi-testkit')
    say("Your Jest configuration is left as it is. Make sure that it has preset: 'nifi-testkit'.");
  if (!hasTestScript) manifest.scripts = { ...manifest.scripts, test: 'jest' };
  manifest[SETTINGS_KEY] = { nifiVersion, ...manifest[SETTINGS_KEY], ...(options.nifiVersion && { nifiVersion }) };

  const known = { ...manifest.dependencies, ...manifest.devDependencies };
  const wanted = { ...TOOLS, ...(!('nifi-testkit' in known) && { 'nifi-testkit': await packInto(folder) }) };
  const added = Object.entries(wanted).filter(([name]) => !(name in known));
  manifest.devDependencies = { ...manifest.devDependencies, ...Object.fromEntries(added) };
  writeFileSync(at('package.json'), `${JSON.stringify(manifest, undefined, 2)}\n`);
  const manager = packageManagerOf(folder);
  say(`Installing with ${manager}...`);
  install(manager, folder);

  if (example === undefined) writeFileSync(at(TEST_FILE), firstTest(await clusterForThisMachine()));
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
  console.log(
    example === undefined
      ? `Wrote ${join(dir, TEST_FILE)}. Run it with: ${hasTestScript ? jestCommand(manager) : `${manager} test`}`
      : `Copied the example. ${join(dir, 'README.md')} says how to run it.`,
  );
  say(seeManual('start'));
  if (flow === undefined) return;
  const output = at(basename(testFileOf(flow, 'yaml')));
  if (existsSync(output)) say(`${output} exists, and is left as it is.`);
  else await scaffold(flow, { output: relative('.', output) });
}

function copyExample(name: string, folder: string): void {
  for (const { path, content } of ownFiles(`examples/${name}`)) {
    const copy = join(folder, relative(`examples/${name}`, path));
    mkdirSync(dirname(copy), { recursive: true });
    if (existsSync(copy)) say(`${copy} exists, and is left as it is.`);
    else writeFileSync(copy, content);
  }
}

function clusterForThisMachine(): Promise<string> {
  return connectDocker().then(
    () => 'DockerTestCluster',
    () => {
      say('No Docker daemon answers, so the first test uses LocalTestCluster. For real NiFi, use DockerTestCluster.');
      return 'LocalTestCluster';
    },
  );
}

function firstTest(cluster: string): string {
  return `// ${seeManual('start')}
import { ${cluster}, GetFile, LogAttribute, PutFile, SingleFileOutputValidator } from 'nifi-testkit';

test('moves a file', async () => {
  const flow = GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output'));

  await using cluster = new ${cluster}(new SingleFileOutputValidator('test'));
  await cluster.putTestData('test');
  await cluster.deployFlow(flow);

  expect(await cluster.checkOutput()).toBe(true);
});
`;
}
