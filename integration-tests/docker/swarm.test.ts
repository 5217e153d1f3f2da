import { randomBytes } from 'node:crypto';
import {
  DockerTestCluster,
  GetFile,
  InputPort,
  LogAttribute,
  MultiFileOutputValidator,
  NamedFilesOutputValidator,
  NoOutputValidator,
  Processor,
  PutFile,
  RemoteProcessGroup,
  SingleFileOutputValidator,
} from 'nifi-testkit';
import * as needs from '../support/needs';
import { BRIEF, failureOf, PATIENT } from '../support/targets';
import { docker, extraDaemons, socketOf } from './daemons';

const onSwarm = (validator?, daemon = 'manager') =>
  new DockerTestCluster(validator, {
    swarm: true,
    engine: 'embedded',
    docker: { modem: { socketPath: socketOf(daemon) } },
  });
const MANAGER = { placement: 'node.hostname==manager' };
const WORKER = { placement: ['node.hostname==worker'] };
const copy = GetFile('/tmp/input').to(PutFile('/tmp/output'));

needs.suite('a Swarm', [extraDaemons], () => {
  test("a file keeps its time on its way to another node, where the flow follows the cluster's clock", async () => {
    await using cluster = onSwarm(new SingleFileOutputValidator('test'));
    const modifiedAt = Date.now() + 20 * 60_000;
    await cluster.putTestData('test', { modifiedAt });
    await cluster.deployFlow(GetFile('/tmp/input', { minimumFileAge: '10 min' }).to(PutFile('/tmp/output')), WORKER);
    await cluster.assertOutput(PATIENT);
    expect(Math.floor((cluster.clock.now().getTime() - modifiedAt) / 60_000)).toBe(10);
  });

  test('site-to-site goes from one node to NiFi on another, each as a service', async () => {
    const large = randomBytes(3_000_000);
    await using cluster = onSwarm(new MultiFileOutputValidator(['before', large]));
    await cluster.putTestData('before');
    const port = InputPort('from-edge', RemoteProcessGroup('http://nifi:8080/nifi'));
    const centre = await cluster.deployFlow(port.to(LogAttribute()).to(PutFile('/tmp/output')), {
      name: 'nifi',
      engine: 'nifi',
      ...WORKER,
    });
    const edge = await cluster.deployFlow(GetFile('/tmp/input').to(port), MANAGER);
    await cluster.putTestData(large);
    await cluster.assertOutput(PATIENT);

    const serviceOf = async (node, flow) =>
      docker(
        node,
        'inspect',
        '-f',
        '{{index .Config.Labels "com.docker.swarm.service.name"}}',
        await flow.containerId(),
      );
    expect(await serviceOf('worker', centre)).toContain('-nifi-');
    expect(await serviceOf('manager', edge)).toContain('-embedded-');
    expect((await centre.logs()).map(({ message }) => message).join()).toContain('s2s.host');
  });

  test('each input is taken once, and every node has the resources', async () => {
    await using cluster = onSwarm(new NamedFilesOutputValidator({ a: 'shared', b: 'shared' }));
    const fetching = (filter) =>
      Processor('GetFile', { 'Input Directory': '/tmp/input', 'File Filter': filter })
        .to(Processor('FetchFile', { 'File to Fetch': '/tmp/resources/text' }))
        .to(PutFile('/tmp/output'));
    await cluster.putTestResource('text', 'shared');
    await cluster.putTestData('', { name: 'b' });
    await cluster.deployFlow(fetching('a'), MANAGER);
    await cluster.deployFlow(fetching('.*'), WORKER);
    await cluster.putTestData('', { name: 'a' });
    await cluster.assertOutput(PATIENT);
  });

  test('a file can grow on another node, which no earlier test has left a trace on', async () => {
    await using cluster = onSwarm(new MultiFileOutputValidator(['one\n', 'two\n']));
    const path = await cluster.putTestData('one\n', { name: 'app.log' });
    await cluster.deployFlow(
      Processor('TailFile', { 'File to Tail': path }).schedule({ period: '50 ms' }).to(PutFile('/tmp/output')),
      WORKER,
    );
    await cluster.assertOutput(new SingleFileOutputValidator('one\n'), PATIENT);
    await cluster.appendFile(path, 'two\n');
    await cluster.assertOutput(PATIENT);
    expect(String(await cluster.readFile(path))).toBe('one\ntwo\n');
  });

  test('checks fail as on one host', async () => {
    await using cluster = onSwarm(new NoOutputValidator());
    const flow = await cluster.deployFlow(GetFile('/tmp/resources').to(PutFile('/tmp/output')), WORKER);
    await cluster.putTestData('unread');
    expect(await failureOf(cluster.assertOutput({ timeoutMs: 3 * BRIEF.timeoutMs }))).toContain('assertOutput failed');
    await flow.kill();
    expect(await failureOf(cluster.assertOutput(PATIENT))).toContain('exited with code 137');
  });

  test('what cannot work is refused with its reason', async () => {
    await using cluster = onSwarm();
    expect(await failureOf(cluster.deployFlow(copy, { placement: 'node.hostname==nowhere' }))).toMatch(
      /nowhere.*no suitable node/,
    );
    const flow = await cluster.deployFlow(copy, WORKER);
    expect(await failureOf(flow.pause())).toContain('cannot be paused on a Swarm');
    const next = GetFile('/tmp/output').to(LogAttribute());
    expect(await failureOf(cluster.deployFlow(next, MANAGER))).toContain('which GetFile reads on another Swarm node');

    await using astray = onSwarm(undefined, 'worker');
    expect(await failureOf(astray.putTestData(''))).toContain('is not a Swarm manager');
  });
});
