import { DockerTestCluster, LocalTestCluster } from 'nifi-testkit';
import * as needs from './support/needs';
import { failureOf } from './support/targets';

const DEBIAN = 'nifi-testkit/debian:bookworm';

needs.suite('readiness', [needs.image(DEBIAN)], () => {
  const script = (text: string) => ({ name: 'worker', image: DEBIAN, command: ['sh', '-c', text] });
  const cluster = () => new DockerTestCluster(undefined, { engine: 'embedded' });

  test('waits for a log line and a command', async () => {
    await using each = cluster();
    const slow = script('sleep 0.2; echo up; sleep 0.2; touch /ready; sleep 600');
    const worker = await each.addService({ ...slow, ready: { log: /^up$/, command: ['test', '-e', '/ready'] } });
    expect(await worker.logs()).toEqual(['up']);
    expect(await worker.exec(['test', '-e', '/ready'])).toMatchObject({ exitCode: 0 });
  });

  test('a service that never gets ready says what it lacks, and frees its name', async () => {
    await using each = cluster();
    const idle = script('sleep 600');
    expect(await failureOf(each.addService({ ...idle, ready: { port: 81 }, timeoutMs: 100 }))).toContain(
      'nothing listens on port 81',
    );
    expect((await each.addService(idle)).name).toBe('worker');
  });

  test('a service that exits fails at once, with its last words', async () => {
    await using each = cluster();
    const failure = await failureOf(
      each.addService({ ...script('echo no password; exit 3'), ready: { port: 81 }, timeoutMs: 600_000 }),
    );
    expect(failure).toMatch(/"worker" exited with code 3\.\s+no password/);
  });

  test('a service that dies later ends a wait', async () => {
    await using each = cluster();
    const worker = await each.addService(script('until test -e /stop; do sleep 0.05; done; exit 4'));
    const waiting = each.eventually(() => worker.exec(['touch', '/stop']).then(() => false), { timeoutMs: 600_000 });
    expect(await failureOf(waiting)).toContain('"worker" exited with code 4');
  });
});

test('a local cluster refuses a service', async () => {
  await using cluster = new LocalTestCluster();
  expect(await failureOf(cluster.addService({ name: 'db', image: DEBIAN }))).toContain('Use DockerTestCluster');
});
