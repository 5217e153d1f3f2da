import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { DockerTestCluster, Processor, UpdateAttribute } from 'nifi-testkit';
import * as needs from './support/needs';
import { failureOf, PATIENT } from './support/targets';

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
    // The containers of a cluster see each other's processes, so this looks for the JVM with the same mounts.
    const script = `for each in $(grep -lx java /proc/*/comm); do
      [ "$(readlink "\${each%comm}ns/mnt")" != "$(readlink /proc/self/ns/mnt)" ] || cd "\${each%comm}"
    done; tr '\\0' ' ' < cmdline; grep -o 'primed/.*jsa' maps`;
    const flow = await cluster.deployFlow(greet.named('Greet'));
    await flow.send('Greet', { content: 'you' });
    expect((await flow.receive('Greet', { count: 1, ...PATIENT }))[0].text).toBe('Hello you');
    const { stdout } = await flow.exec(['sh', '-c', script]);
    expect(stdout).toContain('-Xms200m -Xmx700m');
    expect(stdout).toContain('primed/classes.jsa\n');
  });
});

needs.suite('an image to which the agent cannot attach', [needs.nifi], () => {
  const flow = UpdateAttribute({ year: "${now():format('yyyy')}" }).named('Stamp');
  const images: string[] = [];
  afterAll(() => docker('rmi', '--force', ...images));

  function build(step, files = {}) {
    const folder = mkdtempSync(join(tmpdir(), 'own-nifi-'));
    const image = `nifi-testkit-test/own-nifi:${randomUUID()}`;
    for (const [name, content] of Object.entries({
      ...files,
      Dockerfile: `FROM ${BASE}\nUSER root\n${step}\nUSER nifi`,
    }))
      writeFileSync(join(folder, name), content);
    docker('build', '--network', 'none', '--tag', image, folder);
    rmSync(folder, { recursive: true });
    images.push(image);
    return image;
  }

  test('a Java with no library for agents is named, and real time is not advised', async () => {
    const image = build('RUN rm $JAVA_HOME/lib/libinstrument.so');
    await using cluster = new DockerTestCluster({ engine: 'nifi', image });
    const failure = await failureOf(cluster.deployFlow(flow));
    expect(failure).toContain(image);
    expect(failure).toContain('java.instrument');
    expect(failure).not.toContain('as-written');
  });

  test('a JVM in which the clock fails is named, and runs flows in real time as advised', async () => {
    // NiFi's class path comes before the agent's jar.
    const broken = zipSync({ 'nifitestkit/ClockRedirector.class': Buffer.from('no class') });
    const image = build('COPY broken.jar lib/', { 'broken.jar': broken });
    await using cluster = new DockerTestCluster({ engine: 'nifi', image });
    const failure = await failureOf(cluster.deployFlow(flow));
    expect(failure).toContain(`could not be attached to the JVM of ${image}`);
    expect(failure).toContain("timings: 'as-written'");
    const running = await cluster.deployFlow(flow, { timings: 'as-written' });
    await running.send('Stamp', {});
    const [{ attributes }] = await running.receive('Stamp', { count: 1, ...PATIENT });
    expect(attributes.year).toBe(String(new Date().getUTCFullYear()));
  });
});
