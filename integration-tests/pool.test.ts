import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { docker, file, suite } from './support/needs';
import { project } from './support/project';

const SOCKET = '/var/run/docker.sock';

suite('the trace', [docker], () => {
  const user = project();

  test('shows leases, boots and why an engine was not reused, with secrets masked', () => {
    const env = { DEBUG: 'nifi-testkit*', NIFI_TESTKIT_ENGINE: 'embedded', DOCKER_HOST: process.env['DOCKER_HOST'] };
    const { status, output } = user.runJest(['trace.case'], undefined, env);
    for (const line of [
      /:lease (a new sandbox took|took a sandbox with)/,
      /:reuse no idle engine fits "clean": none has booted yet/,
      /:boot "clean": booting "embedded" took \d/,
      /:engine "clean" load took \d/,
      /:reuse "clean" reuses the engine embedded-\w+/,
      /:reuse the engine embedded-\w+ of "db-\*+" is retired: the test ran a command in it/,
      /:reuse no idle engine fits "next": the test ran a command in it/,
      /:boot "next": the rest of a boot that began ahead took \d/,
      /:reuse no idle engine fits "other": the idle engine differs in env/,
    ])
      expect(output).toMatch(line);
    expect(output).not.toContain('hunter2');
    expect(status).toBe(0);
  }, 180_000);
});

suite('a run', [docker, file(SOCKET)], () => {
  const user = project();
  const worker = (body: string, env = {}) => {
    const script = `const { DockerTestCluster, endRun, Funnel } = require('nifi-testkit');
      const deploy = async (options) => {
        const cluster = new DockerTestCluster({ engine: 'embedded', ...options });
        console.log(await (await cluster.deployFlow(Funnel())).containerId());
        return { cluster, end: () => cluster[Symbol.asyncDispose]() };
      };
      (async () => { ${body} })();`;
    return promisify(execFile)(process.execPath, ['-e', script], { cwd: user.folder, env: { ...process.env, ...env } });
  };

  test('that went mostly to boots ends with a line that says why', async () => {
    const { stderr } = await worker(`
      for (let turn = 0; turn < 3; turn++) await (await deploy({ isolation: 'fresh' })).end();
      // The run's length is set, so that the verdict does not depend on this machine's speed.
      const uptime = process.uptime;
      process.uptime = () => (new Error().stack.includes('real-time') ? uptime() : 0.001);
      await endRun();`);
    expect(stderr).toMatch(/^nifi-testkit: 3 boots took .* Why engines were not reused: isolation is 'fresh' \(2x\)/m);
  }, 180_000);

  describe('on a daemon with memory for one engine', () => {
    const path = join(user.folder, 'small.sock');
    const env = { DOCKER_HOST: `unix://${path}`, NIFI_TESTKIT_KEEP_WARM_MS: String(3000 + Math.random()) };
    const serve = async (client) => {
      const [head] = await once(
        client.on('error', () => {}),
        'data',
      );
      if (/^GET \S*\/info\b/.test(String(head))) {
        const [answer] = await once(get({ socketPath: SOCKET, path: '/info' }), 'response');
        const info = { ...((await json(answer as IncomingMessage)) as object), MemTotal: 340 * 2 ** 20 };
        client.end(
          `HTTP/1.1 200 OK\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n${JSON.stringify(info)}`,
        );
        return;
      }
      const daemon = connect({ path: SOCKET, allowHalfOpen: true }).on('error', () => client.destroy());
      daemon.write(head);
      client
        .on('close', () => daemon.destroy())
        .pipe(daemon)
        .pipe(client);
    };
    const server = createServer({ allowHalfOpen: true }, (client) => void serve(client));
    beforeAll(() => once(server.listen(path), 'listening'));
    // The keeper's connections end once it has cleaned up.
    afterAll(() => once(server.close(), 'close'), 60_000);

    test('shares that engine among its workers, and lets one hold two clusters', async () => {
      const tests = 'for (let turn = 0; turn < 4; turn++) await (await deploy()).end();';
      const workers = await Promise.all([worker(tests, env), worker(tests, env), worker(tests, env)]);
      const containers = workers.flatMap(({ stdout }) => stdout.trim().split('\n'));
      expect([containers.length, new Set(containers).size]).toEqual([12, 1]);

      const two = `const [first, second] = [await deploy(), await deploy()];
        await first.cluster.deployFlow(Funnel());
        await Promise.all([first.end(), second.end()]);`;
      const holders = await Promise.all([1, 2].map(() => worker(two, { ...env, DEBUG: 'nifi-testkit:lease' })));
      for (const { stdout, stderr } of holders) {
        expect(new Set(stdout.trim().split('\n')).size).toBe(2);
        expect(stderr.split('would not fit').length).toBeLessThanOrEqual(2);
      }
    }, 180_000);
  });
});
