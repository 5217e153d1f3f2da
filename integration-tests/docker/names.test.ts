import { DockerTestCluster, GetFile, InvokeHTTP, PutFile, SingleFileOutputValidator } from 'nifi-testkit';
import { Api } from '../../src/docker/api';
import { findDaemon } from '../../src/docker/daemon';
import { hostNodeImage } from '../../src/docker/node-image';
import * as needs from '../support/needs';
import { PATIENT } from '../support/targets';
import { extraDaemons, linux, socketOf } from './daemons';

const on = (name) => ({ modem: { socketPath: socketOf(name) } });
const call = GetFile('/tmp/input').to(
  InvokeHTTP('http://api.example.test/').route({ Response: PutFile('/tmp/output') }),
);

async function withStub(options) {
  const cluster = new DockerTestCluster(new SingleFileOutputValidator('hi'), { engine: 'embedded', ...options });
  await cluster.stub('api.example.test', 80, () => 'hi');
  return cluster;
}

const DAEMONS = [
  { name: 'Docker', lacks: [needs.docker, linux] },
  { name: 'Podman', lacks: [extraDaemons], options: { docker: on('podman') } },
  { name: 'a Swarm', lacks: [extraDaemons], options: { docker: on('manager'), swarm: true } },
];

for (const { name, lacks, options } of DAEMONS) {
  needs.suite(`host names on ${name}`, lacks, () => {
    test('resolve in a service with no shell, from its first instruction', async () => {
      await using cluster = await withStub(options);
      const image = await hostNodeImage(new Api(findDaemon(options?.docker)));
      const lookUp = `Promise.all(['api.example.test', 'client'].map((name) => dns.promises.lookup(name).then(() => 'found', (error) => error.code)))`;
      const script = `${lookUp}.then((all) => console.log(all.join())); process.stdin.resume()`;
      const client = await cluster.addService({
        name: 'client',
        image,
        entrypoint: ['node', '-e', script],
        files: { '/bin/sh': { content: '', mode: 0 } },
        ready: { log: ',' },
      });
      expect(await client.logs()).toEqual(['found,found']);
    });

    if (options?.swarm) {
      test('resolve on a worker node', async () => {
        await using cluster = await withStub(options);
        await cluster.deployFlow(call, { placement: 'node.role==worker' });
        await cluster.putTestData('');
        expect(await cluster.checkOutput(PATIENT)).toBe(true);
      });
    } else {
      test.each([[['restart']], [['disconnect', 'reconnect']], [['disconnect', 'restart', 'reconnect']]])(
        'resolve after %j',
        async (faults) => {
          await using cluster = await withStub(options);
          const flow = await cluster.deployFlow(call);
          for (const fault of faults) await flow[fault]();
          await cluster.putTestData('');
          expect(await cluster.checkOutput(PATIENT)).toBe(true);
        },
      );
    }
  });
}
