import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import Dockerode from 'dockerode';
import { DockerTestCluster, GetFile, PutFile, SingleFileOutputValidator } from 'nifi-testkit';
import * as needs from '../support/needs';
import { failureOf, PATIENT } from '../support/targets';
import { belongings, docker, extraDaemons, linux, ownerOf, REPOSITORY, ROOT, socketOf, untilEmpty } from './daemons';
import { ONE_TEST, scratch, startRun } from './programs';
import { serveRegistry } from './registry';

const REMOTE = '198.19.255.2';
const copy = GetFile('/tmp/input').to(PutFile('/tmp/output'));
const pem = (name) => readFileSync(join(ROOT, 'tls', `${name}.pem`));

async function passes(options) {
  await using cluster = new DockerTestCluster(new SingleFileOutputValidator('test'), options);
  const flow = await cluster.deployFlow(copy);
  const verdict = cluster.checkOutput(PATIENT);
  await cluster.putTestData('test');
  return { verdict: await verdict, container: await flow.containerId() };
}

needs.suite('a daemon that cannot see our files', [extraDaemons], () => {
  test.each([
    ['TLS', { DOCKER_HOST: `tcp://${REMOTE}:2376`, DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH: join(ROOT, 'tls') }],
    ['SSH', { DOCKER_HOST: 'ssh://root@remote', PATH: `${join(ROOT, 'ssh')}:${process.env['PATH']}` }],
  ])('runs a test over %s', async (_, env) => {
    using started = await startRun([ONE_TEST, 'hold'], env);
    const owner = await ownerOf('manager', started.container);
    started.child.stdin.end();
    expect(await started.exit).toBe(0);
    expect(await untilEmpty(() => belongings('manager', owner))).toEqual([]);
  });

  test("runs a test through the user's dockerode client", async () => {
    const client = new Dockerode({ host: REMOTE, port: 2376, ca: pem('ca'), cert: pem('cert'), key: pem('key') });
    const { verdict, container } = await passes({ engine: 'embedded', docker: client });
    expect(verdict).toBe(true);
    expect(await ownerOf('manager', container)).not.toBe('');
  });

  test('is refused if no authority that we trust vouches for it', async () => {
    const client = new Dockerode({ protocol: 'https', host: REMOTE, port: 2376, cert: pem('cert'), key: pem('key') });
    expect(await failureOf(passes({ docker: client }))).toMatch(/cannot be reached.*certificate/);
  });
});

needs.suite('Podman', [extraDaemons], () => {
  const client = new Dockerode({ socketPath: socketOf('podman') });

  test('runs NiFi', async () => {
    expect((await passes({ engine: 'nifi', docker: client })).verdict).toBe(true);
  });

  test('takes faults', async () => {
    await using cluster = new DockerTestCluster(new SingleFileOutputValidator('test'), {
      engine: 'embedded',
      docker: client,
    });
    const flow = await cluster.deployFlow(copy);
    for (const fault of ['disconnect', 'reconnect', 'pause', 'kill', 'start', 'restart']) await flow[fault]();
    await cluster.putTestData('test');
    expect(await cluster.checkOutput(PATIENT)).toBe(true);
  });
});

const root = process.getuid?.() === 0 ? undefined : 'needs root';

needs.suite('a runner in a container, with the socket mounted', [needs.docker, root], () => {
  /** The checkout is mounted, since a user other than root may not be able to reach it. Its /tmp is its own. */
  async function runAs(user) {
    const images = await docker(
      undefined,
      'images',
      '-q',
      '--filter=reference=nifi-testkit/node',
      '--filter=reference=node',
    );
    const options = [`--user=${user}`, '--rm', '--network=none', '--env=HOME=/nonexistent'];
    const mounts = [`--volume=${REPOSITORY}:/app:ro`, '--volume=/var/run/docker.sock:/var/run/docker.sock'];
    // The library knows its own image of the host's Node by that program's path.
    const node = [`--volume=${process.execPath}:${process.execPath}:ro`, images.split('\n')[0], process.execPath];
    return docker(undefined, 'run', ...options, ...mounts, ...node, ONE_TEST.replace(REPOSITORY, '/app'), 'end-run');
  }

  test('passes as an ordinary user whose uid is not 1000, and leaves nothing when the container goes', async () => {
    const { container } = JSON.parse(await runAs(`4242:${statSync('/var/run/docker.sock').gid}`));
    expect(container).toMatch(/^\w{64}$/);
    expect(await docker(undefined, 'ps', '-aq', `--filter=id=${container}`)).toBe('');
  });

  test('is told what to do without permission on the socket', async () => {
    expect(await failureOf(runAs('4242:4242'))).toMatch(/NO_DAEMON: .*no permission on its socket: join the group/);
  });
});

describe('bad input', () => {
  test('no daemon', async () => {
    using temporary = scratch();
    const env = { DOCKER_HOST: `unix://${temporary.path}/none.sock`, TMPDIR: temporary.path };
    expect(await failureOf(startRun([ONE_TEST], env))).toMatch(
      /^NO_DAEMON: .*none.sock \(from DOCKER_HOST\) cannot be reached.*Start Docker.*LocalTestCluster/,
    );
    expect(await untilEmpty(async () => temporary.leftovers())).toEqual([]);
  });

  test('a server that is no daemon', async () => {
    const server = createServer((socket) =>
      socket.resume().end('HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi'),
    ).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const client = new Dockerode({ host: '127.0.0.1', port: server.address().port });
    const message = await failureOf(passes({ docker: client })).finally(() => server.close());
    expect(message).toMatch(/does not answer as a Docker daemon/);
  });

  needs.suite('with Docker', [needs.docker, linux], () => {
    test('an image that cannot be had leaves the cluster usable', async () => {
      const registry = await serveRegistry();
      await using cluster = new DockerTestCluster(undefined, { engine: 'embedded' });
      const deploying = cluster.deployFlow(copy, { name: 'a', engine: 'nifi', image: `${registry.host}/private:1` });
      await expect(deploying.finally(registry.close)).rejects.toMatchObject({
        code: 'NO_IMAGE',
        message: expect.stringMatching(/private:1[^]*docker login/),
      });
      expect((await cluster.deployFlow(copy, { name: 'a' })).name).toBe('a');
    });

    test('a placement with no Swarm', async () => {
      await using cluster = new DockerTestCluster(undefined, { engine: 'embedded' });
      expect(await failureOf(cluster.deployFlow(copy, { placement: 'node.role==worker' }))).toContain(
        '{ swarm: true }',
      );
    });
  });
});
