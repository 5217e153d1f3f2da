import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { CONFIG, entrypointFor, PROPERTIES_FILE, RUN_NIFI } from './launch';

/** Runs the start script in a home with these files, and prints NiFi's command in place of running it. */
function launch(files, env = {}) {
  const home = mkdtempSync(join(tmpdir(), 'nifi-home-'));
  for (const [name, content] of Object.entries({ 'nifi.properties': '', 'bin/uname': 'echo x86_64', ...files })) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), content as string, { mode: 0o755 });
  }
  const [shell, ...args] = entrypointFor(`echo ${RUN_NIFI}`).map((word) => word.replace(CONFIG, '.'));
  const command = execFileSync(shell, args, { cwd: home, env: { PATH: `${home}/bin:${process.env.PATH}`, ...env } });
  const properties = readFileSync(join(home, PROPERTIES_FILE), 'utf8');
  rmSync(home, { recursive: true });
  return { command: command.toString(), properties };
}

test("the heap comes from the environment, else from the image's bootstrap.conf", () => {
  const files = { 'conf/bootstrap.conf': '#java.arg.9=-Xmx9g\njava.arg.3=-Xmx4g\r\n' };
  expect(launch({}).command).toMatch(/^java -Xms256m -Xmx1g /);
  expect(launch(files).command).toMatch(/^java -Xms256m -Xmx4g /);
  expect(launch(files, { NIFI_JVM_HEAP_INIT: '1g', NIFI_JVM_HEAP_MAX: '2g' }).command).toMatch(/^java -Xms1g -Xmx2g /);
});

test('SVE is off on ARM', () => {
  expect(launch({ 'bin/uname': 'echo aarch64' }).command).toMatch(/^java -XX:UseSVE=0 /);
});

test("Python is on where an image has it and has extensions, and the test's own command wins", () => {
  const framework = { 'python/framework/Controller.py': '' };
  const extension = { 'python_extensions/Greet.py': '' };
  const own = 'nifi.python.command=python3.11\n';
  expect(launch(framework).properties).toBe('');
  expect(launch(extension).properties).toBe('');
  expect(launch({ ...framework, ...extension }).properties).toBe('nifi.python.command=python3\n');
  expect(launch({ ...framework, ...extension, 'nifi.properties': own }).properties).toBe(own);
});
