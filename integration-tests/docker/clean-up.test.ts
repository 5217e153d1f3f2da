import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DockerTestCluster, GetFile, PutFile, SingleFileOutputValidator } from 'nifi-testkit';
import { Api } from '../../src/docker/api';
import { findDaemon } from '../../src/docker/daemon';
import { hostNodeImage, nodeImage } from '../../src/docker/node-image';
import * as needs from '../support/needs';
import { failureOf, PATIENT } from '../support/targets';
import {
  belongings,
  docker,
  envOf,
  extraDaemons,
  linux,
  ownerOf,
  REPOSITORY,
  ROOT,
  run,
  socketOf,
  untilEmpty,
} from './daemons';
import { childOf, ONE_TEST, scratch, startRun } from './programs';

const copy = GetFile('/tmp/input').to(PutFile('/tmp/output'));

needs.suite('nothing is left', [needs.docker, linux], () => {
  const inJest = (folder) => {
    const config = {
      rootDir: join(__dirname, 'programs'),
      testMatch: ['**/*.jest.js'],
      transform: {},
      cacheDirectory: folder,
    };
    // A limit on a worker's memory makes Jest fork one even for a single file.
    return [require.resolve('jest/bin/jest'), '--config', JSON.stringify({ ...config, workerIdleMemoryLimit: '2GB' })];
  };
  const plain = () => [ONE_TEST, 'hold'];

  test.each([
    ['a run ends with its cluster undisposed', plain, ({ child }) => child.stdin.end()],
    ['a Jest test times out', inJest, (_, go) => writeFileSync(go, '')],
    ['Ctrl-C', inJest, ({ child }) => process.kill(-child.pid, 'SIGINT')],
    ['the whole run is killed', inJest, ({ child }) => process.kill(-child.pid, 'SIGKILL')],
    ['a worker is killed', inJest, ({ pid }) => process.kill(pid, 'SIGKILL')],
  ])('when %s', async (_, command, end) => {
    using temporary = scratch();
    const GO = join(temporary.path, 'go');
    using started = await startRun(command(temporary.path), { TMPDIR: temporary.path, GO });
    const owner = await ownerOf(undefined, started.container);
    // The beacon, the helper, the engine, a network and two volumes.
    expect(await belongings(undefined, owner)).toHaveLength(6);
    end(started, GO);
    await started.exit;
    expect(await untilEmpty(() => belongings(undefined, owner))).toEqual([]);
    expect(temporary.leftovers()).toEqual([]);
  });

  test('when the keeper is killed too, containers end by themselves and the next run removes the rest', async () => {
    using temporary = scratch();
    const env = { TMPDIR: temporary.path };
    // Two suites at once, with the same deployment name.
    const runs = await Promise.all([1, 2].map(() => startRun([ONE_TEST, 'hold'], env)));
    using doomed = runs[0];
    using bystander = runs[1];
    const [dead, alive] = await Promise.all(runs.map(({ container }) => ownerOf(undefined, container)));
    const before = await belongings(undefined, alive);

    process.kill(childOf(doomed.pid), 'SIGKILL');
    doomed.child.kill('SIGKILL');
    const running = async () => (await docker(undefined, 'ps', '-q', `--filter=name=${dead}`)).match(/\w+/g) ?? [];
    expect(await untilEmpty(running)).toEqual([]);

    using next = await startRun([ONE_TEST, 'end-run'], env);
    expect(await next.exit).toBe(0);
    expect(await untilEmpty(() => belongings(undefined, dead))).toEqual([]);
    expect(await belongings(undefined, alive)).toEqual(before);
    expect(temporary.leftovers()).toEqual([expect.stringContaining(`-${bystander.pid}-`)]);
  });
});

needs.suite('a daemon under strain', [extraDaemons], () => {
  const options = { engine: 'embedded', docker: { modem: { socketPath: socketOf('spare') } } };

  test("with no registry gets an image made from this machine's Node", async () => {
    const api = new Api(findDaemon(options.docker));
    await docker('spare', 'rmi', '--force', await hostNodeImage(api));
    const progress = jest.fn();
    // That daemon's loopback address is its own, and nothing listens there.
    const image = await nodeImage(api, (await api.client.version()).Arch, progress, '127.0.0.1:5000/node');
    expect(progress).toHaveBeenLastCalledWith(expect.stringContaining('cannot be pulled'));
    const program = `dns.lookup('localhost', 4, (_, address) => console.log(process.version, address))`;
    const printed = await docker('spare', 'run', '--rm', '--network=none', image, 'node', '-e', program);
    expect(printed).toBe(`${process.version} 127.0.0.1`);
  });

  test.each(['SIGTERM', 'SIGKILL'])(
    'that dies of %s fails the test with that cause, and serves the next one when it is back',
    async (signal) => {
      const cluster = new DockerTestCluster(new SingleFileOutputValidator('test'), options);
      const owner = await ownerOf('spare', await (await cluster.deployFlow(copy)).containerId());
      const failure = failureOf(cluster.assertOutput(PATIENT));
      const namespace = Number(readFileSync(join(ROOT, 'spare/pid'), 'utf8'));
      process.kill(childOf(childOf(namespace)), signal);
      try {
        expect(await failure).toMatch(/was lost: .*the Docker daemon at unix:\S+spare.* cannot be reached/);
        await cluster.dispose();
      } finally {
        await untilEmpty(async () => (existsSync(`/proc/${namespace}/fd/0`) ? [namespace] : []));
        await run(join(REPOSITORY, '.ci/daemons'), ['start', 'spare']);
      }

      await using next = new DockerTestCluster(new SingleFileOutputValidator('test'), options);
      await next.putTestData('test');
      await next.deployFlow(copy);
      await next.assertOutput(PATIENT);
      expect(await untilEmpty(() => belongings('spare', owner))).toEqual([]);
    },
  );

  test('takes 40 clusters at once', async () => {
    const clusters = Array.from({ length: 40 }, () => new DockerTestCluster(undefined, options));
    try {
      await Promise.all(clusters.map((cluster, index) => cluster.putTestResource('mine', `${index}`)));
      const contents = await Promise.all(clusters.map((cluster) => cluster.readFile('/tmp/resources/mine')));
      expect(contents.map(Number)).toEqual([...clusters.keys()]);
      expect((await belongings('spare', 'network')).length).toBeGreaterThanOrEqual(40);
    } finally {
      await Promise.all(clusters.map((cluster) => cluster.dispose()));
    }
  });
});

needs.suite('a Swarm', [extraDaemons], () => {
  test.each([false, true])('is left clean by a killed run (keeper killed too: %s)', async (killsKeeper) => {
    using temporary = scratch();
    const env = { ...envOf('manager'), TMPDIR: temporary.path };
    const placed = { ...env, NIFI_TESTKIT_SWARM: '1', PLACEMENT: 'node.role==worker' };
    using started = await startRun([ONE_TEST, 'hold'], placed);
    const owner = await ownerOf('worker', started.container);
    if (killsKeeper) process.kill(childOf(started.pid), 'SIGKILL');
    started.child.kill('SIGKILL');
    const running = async () => (await docker('worker', 'ps', '-q', `--filter=name=${owner}`)).match(/\w+/g) ?? [];
    expect(await untilEmpty(running)).toEqual([]);
    if (killsKeeper) await startRun([ONE_TEST, 'end-run'], env).then(({ exit }) => exit);
    expect(await untilEmpty(() => belongings('manager', owner))).toEqual([]);
    expect(await untilEmpty(() => belongings('worker', owner))).toEqual([]);
  });
});
