import { copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Api } from '../../src/docker/api';
import { findDaemon } from '../../src/docker/daemon';
import { hostNodeImage } from '../../src/docker/node-image';
import * as needs from '../support/needs';
import { failureOf } from '../support/targets';
import { docker, linux, REPOSITORY, run } from './daemons';
import { ONE_TEST, scratch } from './programs';
import { serveRegistry } from './registry';

const environment = (more) => ({ ...process.env, JEST_WORKER_ID: undefined, NIFI_TESTKIT_KEEP_WARM_MS: '', ...more });
const imagesLike = async (pattern) =>
  (await docker(undefined, 'images', '--format', '{{.Repository}}:{{.Tag}}'))
    .split('\n')
    .filter((name) => pattern.test(name));

/** Removes the images and the runtime images that were built on them. */
async function removeImages(names) {
  const layers = async (name) =>
    (await docker(undefined, 'inspect', '--format', '{{join .RootFS.Layers " "}}', name)).split(' ');
  const [base] = await layers(names[0]);
  const built = [];
  for (const name of await imagesLike(/^nifi-testkit\/runtime:/))
    if ((await layers(name))[0] === base) built.push(name);
  await docker(undefined, 'rmi', ...built, ...names);
}

needs.suite('a mirror', [needs.docker, linux], () => {
  let registry;
  let env;
  beforeAll(async () => {
    const id = await docker(undefined, 'create', await hostNodeImage(new Api(findDaemon())), 'node');
    const { stdout } = await run('docker', ['export', id], { encoding: 'buffer', maxBuffer: 2 ** 30 });
    await docker(undefined, 'rm', id);
    registry = await serveRegistry(stdout);
    env = environment({
      NIFI_TESTKIT_IMAGE_MIRROR: `${registry.host}/hub`,
      NIFI_TESTKIT_NODE_IMAGE: 'node:chosen',
      NIFI_TESTKIT_NIFI_IMAGE: 'apache/nifi:0.0.0',
      NIFI_TESTKIT_MINIFI_CPP_IMAGE: 'apache/nifi-minifi-cpp:0.0.0',
      DOCKER_AUTH_CONFIG: JSON.stringify({ auths: { [registry.host]: { username: 'me', password: 'secret' } } }),
    });
  });
  afterAll(async () => {
    registry.close();
    await removeImages(await imagesLike(new RegExp(`^${registry.host}/`)));
  });

  test('serves the named Node image and a service, with the login from DOCKER_AUTH_CONFIG', async () => {
    expect((await run(process.execPath, [join(__dirname, 'programs/mirrored.js')], { env })).stdout).toBe('up\n');
    expect([...registry.pulled]).toEqual(['hub/library/node', 'hub/other.test/db']);
  });

  test("serves the engines' images", async () => {
    // The command goes on to boot NiFi, which this image does not have.
    const command = [join(REPOSITORY, 'dist/cli/main.js'), 'images', 'minifi-cpp', 'nifi'];
    await run(process.execPath, command, { env: { ...env, NIFI_TESTKIT_PRIME: '0' } }).catch(() => {});
    expect([...registry.pulled]).toEqual(expect.arrayContaining(['hub/apache/nifi', 'hub/apache/nifi-minifi-cpp']));
  });

  test('that lacks the named Node image fails the test, naming both settings', async () => {
    const lacking = { ...env, NIFI_TESTKIT_IMAGE_MIRROR: `${registry.host}/empty` };
    expect(await failureOf(run(process.execPath, [ONE_TEST], { env: lacking }))).toMatch(
      /NO_IMAGE: .*empty\/library\/node:chosen[^]*NIFI_TESTKIT_IMAGE_MIRROR[^]*NIFI_TESTKIT_NODE_IMAGE/,
    );
  });
});

needs.suite('unusual folders', [needs.docker, linux], () => {
  test("a TMPDIR that is too long for a socket's path serves two runs, and endRun finds their keepers", async () => {
    using temporary = scratch();
    const TMPDIR = join(temporary.path, 'x'.repeat(120));
    mkdirSync(TMPDIR);
    for (const _ of [1, 2]) {
      const { stdout } = await run(process.execPath, [ONE_TEST, 'end-run'], { env: environment({ TMPDIR }) });
      expect(await docker(undefined, 'ps', '-aq', `--filter=id=${JSON.parse(stdout).container}`)).toBe('');
    }
  });

  test('a Node under /tmp makes an image that works with a volume at /tmp', async () => {
    using temporary = scratch();
    const node = join(temporary.path, 'node');
    copyFileSync(process.execPath, node);
    const make = `require('./node-image').hostNodeImage(new (require('./api').Api)(require('./daemon').findDaemon())).then(console.log)`;
    const image = (await run(node, ['-e', make], { cwd: join(REPOSITORY, 'dist/docker') })).stdout.trim();
    const running = docker(undefined, 'run', '--rm', '--network=none', '--tmpfs=/tmp', image, 'node', '--version');
    expect(await running.finally(() => docker(undefined, 'rmi', image))).toBe(process.version);
  });
});
