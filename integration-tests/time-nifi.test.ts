import { once } from 'node:events';
import { buffer } from 'node:stream/consumers';
import {
  ControlRate,
  CSVReader,
  CSVRecordSetWriter,
  DockerTestCluster,
  GenerateFlowFile,
  InputPort,
  InvokeHTTP,
  ListFile,
  MapCacheClientService,
  MapCacheServer,
  merge,
  MergeRecord,
  MonitorActivity,
  Notify,
  PutFile,
  RemoteProcessGroup,
  RetryFlowFile,
  RouteOnAttribute,
  UpdateAttribute,
  Wait,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { PATIENT } from './support/targets';

const NOW = '2026-03-28T23:00:00Z';
const AGENT_PORT = 64_999;

const stamp = () => UpdateAttribute({ at: "${now():format('HH:mm')}" }).named('Stamp');
const times = (flowFiles) => flowFiles.map(({ attributes }) => attributes.at);
const nifi = () => new DockerTestCluster({ engine: 'nifi', now: NOW });

needs.suite("waits that only NiFi's own processors have", [needs.nifi], () => {
  test('ControlRate lets one FlowFile through in each period', async () => {
    await using cluster = nifi();
    const limit = ControlRate({ rateControlCriteria: 'flowfile count', maximumRate: '1', timeDuration: '20 min' });
    const flow = await cluster.deployFlow(limit.to(stamp()));
    await flow.send('ControlRate', [{}, {}, {}]);
    expect(times(await flow.receive('Stamp', PATIENT))).toEqual(['23:00', '23:20', '23:40']);
  });

  test("a file that the flow writes has the cluster's time", async () => {
    await using cluster = nifi();
    const lists = ListFile({ inputDirectory: '/tmp/input', minimumFileAge: '10 min' }).schedule({ period: '1 min' });
    await cluster.putTestData('hidden', { name: '.keep' });
    const flow = await cluster.deployFlow(merge(PutFile('/tmp/input'), lists.to(stamp())));
    await cluster.clock.advance('30 min');
    await flow.send('PutFile', { content: 'x' });
    await flow.receive('PutFile', { count: 1, waiting: ['ListFile'], ...PATIENT });
    await cluster.clock.advance('15 min');
    const [{ attributes }] = await flow.receive('Stamp', { count: 1, waiting: ['ListFile'], ...PATIENT });
    expect(attributes['file.lastModifiedTime']).toMatch(/^2026-03-28T23:3[01]/);
    expect(attributes.at).toMatch(/^23:4[0-2]$/);
  });

  test('a processor on a timer takes its first FlowFile at once, in real time too', async () => {
    await using cluster = new DockerTestCluster({ engine: 'nifi' });
    let chain = UpdateAttribute().named('First');
    for (let step = 0; step < 30; step++) chain = chain.to(UpdateAttribute().schedule({ period: '1 hour' }));
    const flow = await cluster.deployFlow(chain.to(stamp()), { timings: 'as-written' });
    await flow.send('First', {});
    expect(await flow.receive('Stamp', { atLeast: 1, ...PATIENT })).toHaveLength(1);
  });

  test('MonitorActivity reports at each threshold', async () => {
    await using cluster = nifi();
    const monitor = MonitorActivity({ thresholdDuration: '30 min', continuallySendMessages: true });
    const flow = await cluster.deployFlow(monitor.route({ inactive: stamp() }));
    await cluster.clock.advance('70 min');
    expect(times(await flow.receive('Stamp', PATIENT))).toEqual(['23:30', '00:00']);
  });

  test('a wait of unknown length ends at most a tenth too late', async () => {
    await using cluster = nifi();
    const gate = RouteOnAttribute({ open: `\${now():toNumber():gt(${Date.parse(NOW) + 20 * 60_000})}` }).named('Gate');
    const flow = await cluster.deployFlow(gate.route({ unmatched: gate, open: stamp() }));
    await flow.send('Gate', {});
    expect(times(await flow.receive('Stamp', PATIENT))).toEqual([expect.stringMatching(/^23:2[0-2]$/)]);
  });

  test('a source that the test has sent to does not keep the clock from moving', async () => {
    await using cluster = nifi();
    await cluster.stub('api.example.com', 80);
    const call = InvokeHTTP('http://api.example.com/', { method: 'POST' });
    const flow = await cluster.deployFlow(call.route({ Original: RetryFlowFile().route({ retry: stamp() }) }));
    await flow.send('InvokeHTTP', {});
    await cluster.clock.advance('10 min');
    expect(times(await flow.receive('Stamp', PATIENT))).toEqual(['23:00']);
  });

  test('the agent runs nothing for a caller without its token', async () => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(stamp());
    const socket = await cluster.connect(flow.name, AGENT_PORT);
    socket.write(`${'0'.repeat(64)}1 SetClock 0 UTC\n`);
    expect(
      String(await Promise.race([buffer(socket), once(socket, 'error')].map((each) => each.catch(String)))),
    ).not.toContain('result');
    await flow.send('Stamp', {});
    expect(await flow.receive('Stamp', PATIENT)).toMatchObject([{ attributes: { at: '23:00' } }]);
  });

  test('secured site-to-site works in another decade, and between jumps', async () => {
    await using cluster = new DockerTestCluster({ engine: 'nifi', now: '2061-01-01T00:00:00Z' });
    const port = InputPort('in', RemoteProcessGroup('https://centre:8443/nifi'));
    const centre = await cluster.deployFlow(port.to(stamp()), { name: 'centre', tls: true });
    await cluster.deployFlow(GenerateFlowFile().schedule({ cron: '0 0 1-3 * * ?' }).to(port), { engine: 'embedded' });
    await cluster.clock.advance('4 hours');
    expect(times(await centre.receive('Stamp', PATIENT))).toEqual(['01:00', '02:00', '03:00']);
  });

  test('Wait expires, MergeRecord closes its bin, and a restart keeps the time', async () => {
    await using cluster = nifi();
    const signal = {
      releaseSignalIdentifier: '${order}',
      distributedCacheService: MapCacheClientService({ serverHostname: 'localhost' }),
    };
    const merge = MergeRecord({
      recordReader: CSVReader(),
      recordWriter: CSVRecordSetWriter(),
      minimumNumberOfRecords: 10,
      maxBinAge: '7 min',
    });
    const wait = Wait({ ...signal, expirationDuration: '10 min', waitMode: 'wait' });
    const flow = await cluster.deployFlow([
      wait
        .route({ wait }, { prioritizers: ['FirstInFirstOutPrioritizer'] })
        .route({ expired: merge.to(stamp()) })
        .withServices(MapCacheServer()),
      Notify(signal),
      GenerateFlowFile().schedule({ cron: '0 0 2 * * ?' }).to(stamp().named('Nightly')),
    ]);
    await flow.send(
      'Wait',
      ['1', '2'].map((order) => ({ content: `id\n${order}\n`, attributes: { order } })),
    );
    await flow.send('Notify', { attributes: { order: '2' } });
    await flow.receive('Wait', { count: 1, waiting: ['Wait'], ...PATIENT });
    expect(times(await flow.receive('Stamp', PATIENT))).toEqual(['23:17']);

    await flow.stop();
    await cluster.clock.advance('2 hours');
    await flow.start();
    await cluster.clock.advance('1 hour');
    expect(times(await flow.receive('Nightly', PATIENT))).toEqual(['02:00']);
  });
});
