import {
  DockerTestCluster,
  GetFile,
  InputPort,
  InvokeHTTP,
  ListenHTTP,
  LocalTestCluster,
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
import { BRIEF, failureOf, onEach, PATIENT } from '../support/targets';
import { docker } from './daemons';

// Each restart of NiFi is a boot, and a test has several.
jest.setTimeout(600_000);

const copy = GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output'));
const files = (...contents) => new MultiFileOutputValidator(contents);

/** Keeps what it cannot deliver, and tries again. */
function poster(url) {
  const post = InvokeHTTP(url, { method: 'POST' });
  return GetFile('/tmp/input').to(post.route({ Failure: post }));
}

onEach(
  (target) => {
    test('a deployment takes up its flow after each fault, and no fault hides a loss', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(copy);
      const container = await flow.containerId();
      await cluster.putTestData('one', { name: 'same' });
      await cluster.assertOutput(files('one'), PATIENT);
      expect(await flow.receive('PutFile', PATIENT)).toHaveLength(1);

      await flow.pause();
      await cluster.putTestData('two');
      expect(await cluster.checkOutput(files('one', 'two'), BRIEF)).toBe(false);
      await flow.unpause();
      expect((await flow.receive('PutFile', PATIENT)).map(({ text }) => text)).toEqual(['two']);

      await flow.kill();
      expect(await failureOf(cluster.assertOutput(files('one', 'two'), PATIENT))).toContain('exited with code 137');
      await cluster.putTestData('three');
      await flow.start();
      await cluster.assertOutput(files('one', 'two', 'three'), PATIENT);
      expect((await flow.receive('PutFile', PATIENT)).map(({ text }) => text)).toEqual(['three']);
      expect(await flow.containerId()).toBe(container);

      await cluster.putTestData('lost', { name: 'same' });
      const loss = async () => failureOf(cluster.assertOutput(files('one', 'two', 'three'), PATIENT));
      expect(await loss()).toContain('1 FlowFile lost on "failure" of PutFile');
      await flow.restart();
      expect(await loss()).toContain('1 FlowFile lost on "failure" of PutFile');
    });

    needs.suite('with ListenHTTP', [target.lackOf('ListenHTTP')], () => {
      test('one that is cut off runs on in view of the test, and delivers once it is back', async () => {
        await using cluster = target.cluster(new SingleFileOutputValidator('late'));
        const receiver = ListenHTTP(8081).to(PutFile('/tmp/output'));
        await cluster.deployFlow(receiver, { name: 'centre', engine: 'embedded' });
        const edge = await cluster.deployFlow(poster('http://centre:8081/contentListener'));
        await edge.disconnect();
        await cluster.putTestData('late');
        await edge.receive('InvokeHTTP', { relationship: 'Failure', atLeast: 1, ...PATIENT });
        expect(await cluster.readOutput()).toEqual([]);
        await edge.reconnect();
        await cluster.assertOutput(PATIENT);
      });
    });
  },
  ['embedded', 'nifi', 'minifi-cpp'],
);

needs.suite('faults', [needs.docker], () => {
  const embedded = (validator?) => new DockerTestCluster(validator, { engine: 'embedded' });

  test('a stopped deployment is no dead container, and proves no absence', async () => {
    await using cluster = embedded();
    const flow = await cluster.deployFlow(copy);
    await cluster.putTestData('one');
    await cluster.assertOutput(files('one'), PATIENT);
    await flow.stop();
    await flow.stop();
    await cluster.assertOutput(files('one'), PATIENT);
    expect((await flow.logs()).length).toBeGreaterThan(0);
    expect(await failureOf(flow.send('PutFile', { content: 'x' }))).toMatch(
      /cannot take FlowFiles while it is stopped/,
    );
    expect(await failureOf(flow.pause())).toMatch(/cannot be paused while it is stopped/);

    await using other = embedded(new NoOutputValidator());
    await (await other.deployFlow(copy)).stop();
    await other.putTestData('unread');
    expect(await failureOf(other.assertOutput(BRIEF))).toContain('no flow read');
  });

  test.each([false, true])('with allowLoss: %s, queued FlowFiles go down with the engine', async (allowLoss) => {
    await using cluster = embedded(new NoOutputValidator());
    const flow = await cluster.deployFlow(poster('http://nobody:8081'));
    await cluster.putTestData('stuck');
    await flow.receive('GetFile', { atLeast: 1, ...PATIENT });
    await flow.restart({ allowLoss });
    const verdict = await cluster.assertOutput(PATIENT).then(() => 'passed', String);
    expect(verdict).toMatch(allowLoss ? 'passed' : /had 1 FlowFile queued when it was stopped.*durable: true/);
  });

  test('a restart does not hide a crash', async () => {
    await using cluster = embedded(new NoOutputValidator());
    const flow = await cluster.deployFlow(copy);
    const crash = `for p in /proc/[0-9]*; do read -r line <$p/cmdline; case $line in node*embedded.js) kill -9 \${p#/proc/};; esac; done`;
    await flow.exec(['sh', '-c', crash]).catch(() => {});
    expect(await failureOf(cluster.eventually(() => expect(1).toBe(2), PATIENT))).toContain('exited with code 137');
    expect(await failureOf(flow.restart())).toContain('exited with code 137');
  });

  test('an engine that has had a fault serves no other test', async () => {
    const cluster = embedded();
    const flow = await cluster.deployFlow(copy);
    const container = await flow.containerId();
    await flow.disconnect();
    await flow.reconnect();
    await cluster.dispose();
    expect(await docker(undefined, 'ps', '-aq', `--filter=id=${container}`)).toBe('');
  });

  test('what needs a real engine or a container says so', async () => {
    await using cluster = embedded();
    expect(await failureOf(cluster.deployFlow(copy, { durable: true }))).toMatch(/durable.*nifi/s);
    await using local = new LocalTestCluster();
    expect(await failureOf((await local.deployFlow(copy)).pause())).toContain('Use a DockerTestCluster');
  });
});

onEach(
  (target) => {
    needs.suite('into NiFi', [needs.nifi], () => {
      needs.suite('with RocksDB', [target.lackOf('RocksDbStateStorage')], () => {
        test('1,000 files arrive although the receiver goes away and the sender is killed', async () => {
          const expected = Object.fromEntries(
            Array.from({ length: 1000 }, (_, index) => [`file-${index}`, `${index}`]),
          );
          await using cluster = new DockerTestCluster(new NamedFilesOutputValidator(expected));
          const put = (entries) =>
            Promise.all(entries.map(([name, content]) => cluster.putTestData(content, { name })));
          const port = InputPort('from-edge', RemoteProcessGroup('http://centre:8080/nifi'));
          // Site-to-site may deliver a file twice.
          const store = Processor('PutFile', { Directory: '/tmp/output', 'Conflict Resolution Strategy': 'replace' });
          const [centre, edge] = await Promise.all([
            cluster.deployFlow(port.to(store), { name: 'centre', engine: 'nifi', durable: true }),
            cluster.deployFlow(GetFile('/tmp/input').to(port), { engine: target.engine, durable: true }),
          ]);

          await put(Object.entries(expected).slice(0, 500));
          await cluster.assertOutput(new MultiFileOutputValidator([/\d/], { atLeast: true }), PATIENT);
          await Promise.all([centre.stop(), put(Object.entries(expected).slice(500, 750))]);
          await put(Object.entries(expected).slice(750));
          await edge.receive('GetFile', { atLeast: 1000, ...PATIENT });
          await edge.kill();
          expect((await cluster.readOutput()).length).toBeLessThanOrEqual(750);

          await Promise.all([centre.start(), edge.start()]);
          await cluster.assertOutput({ timeoutMs: 120_000 });
        }, 400_000);
      });
    });
  },
  ['nifi', 'minifi-cpp'],
);
