import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DockerTestCluster, Processor } from 'nifi-testkit';
import * as needs from './support/needs';
import { PATIENT } from './support/targets';

const NAR = 'fixtures/salutation-nar/target/salutation-nar-1.0.0.nar';
const ASSEMBLED = 'nifi-testkit/nifi:2.3.0';
const BASE = process.env['NIFI_TESTKIT_NIFI_IMAGE'] || (needs.image(ASSEMBLED) ? 'apache/nifi:2.3.0' : ASSEMBLED);
const docker = (...args: string[]) => execFileSync('docker', args, { stdio: 'pipe' }).toString().trim();

needs.suite("an image of the user's own", [needs.nifi, needs.file(NAR, 'run npm run images')], () => {
  const image = `nifi-testkit-test/own-nifi:${randomUUID()}`;
  const label = `nifi-testkit-test=${randomUUID()}`;

  // Like the official image, it has no archive of the JDK's classes.
  beforeAll(() => {
    const folder = mkdtempSync(join(tmpdir(), 'own-nifi-'));
    copyFileSync(NAR, join(folder, 'salutation.nar'));
    writeFileSync(join(folder, 'bootstrap.conf'), 'java.arg.2=-Xms1g\r\njava.arg.3=-Xmx700m\r\n');
    writeFileSync(
      join(folder, 'Dockerfile'),
      `FROM ${BASE}
      USER root
      RUN rm -f $JAVA_HOME/lib/server/*.jsa
      USER nifi
      ENV NIFI_JVM_HEAP_INIT=200m
      COPY salutation.nar nar_extensions/
      COPY bootstrap.conf conf/`,
    );
    docker('build', '--network', 'none', '--label', label, '--tag', image, folder);
    rmSync(folder, { recursive: true });
    execFileSync(process.execPath, ['dist/cli/main.js', 'images', 'nifi'], {
      env: { ...process.env, NIFI_TESTKIT_NIFI_IMAGE: image, NIFI_TESTKIT_PRIME: '1' },
      stdio: 'pipe',
    });
  }, 300_000);

  // The primed image has the label too.
  afterAll(() => {
    const names = docker('images', '--filter', `label=${label}`, '--format', '{{.Repository}}:{{.Tag}}');
    docker('rmi', '--force', ...names.split('\n'));
  });

  test('its nar_extensions and heap settings count, and priming saves its classes', async () => {
    await using cluster = new DockerTestCluster({ engine: 'nifi', image, isolation: 'fresh' });
    const greet = Processor('com.example.Salutation', { Salutation: 'Hello ', BeforeOrAfter: 'B' });
    // The containers of a cluster see each other's processes.
    const script = `cd "$(dirname "$(grep -lx java /proc/*/comm)")"; tr '\\0' ' ' < cmdline; grep -o 'primed/.*jsa' maps`;
    const flow = await cluster.deployFlow(greet.named('Greet'));
    await flow.send('Greet', { content: 'you' });
    expect((await flow.receive('Greet', { count: 1, ...PATIENT }))[0].text).toBe('Hello you');
    const { stdout } = await flow.exec(['sh', '-c', script]);
    expect(stdout).toContain('-Xms200m -Xmx700m');
    expect(stdout).toContain('primed/classes.jsa\n');
  });
});
