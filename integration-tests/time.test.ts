import {
  DockerTestCluster,
  Funnel,
  GenerateFlowFile,
  GetFile,
  InvokeHTTP,
  ListFile,
  LocalTestCluster,
  MergeContent,
  PutFile,
  RetryFlowFile,
  SingleFileOutputValidator,
  UpdateAttribute,
  type ClockOptions,
} from 'nifi-testkit';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';

const NOW = '2026-03-28T23:00:00Z';
const MINUTE = 60_000;

const stamp = () => UpdateAttribute({ at: "${now():format('yyyy-MM-dd HH:mm')}" }).named('Stamp');
const times = (flowFiles) => flowFiles.map(({ attributes }) => attributes.at);
const minutesOn = (cluster) => Math.floor((cluster.clock.now().getTime() - Date.parse(NOW)) / MINUTE);
const merge = (maxBinAge = '5 min') => MergeContent({ minimumNumberOfEntries: 10, maxBinAge }).named('Merge');
const penalize = (penaltyDuration) =>
  RetryFlowFile({ maximumRetries: 1000 }).configure({ penaltyDuration }).named('Retry');

onEach(
  ({ name, engine }) => {
    const clusterAt = (options: ClockOptions = { now: NOW }) =>
      name === 'local' ? new LocalTestCluster(options) : new DockerTestCluster({ engine, ...options });

    test('a bin waits until the clock reaches its age', async () => {
      await using cluster = clusterAt();
      const flow = await cluster.deployFlow(UpdateAttribute().named('Tag').to(merge()).to(stamp()));
      await flow.send('Tag', [{ content: '1' }, { content: '2' }]);
      await flow.receive('Tag', { count: 2, waiting: ['Merge'], ...PATIENT });
      expect((await flow.queued('Merge')).map(({ text }) => text).sort()).toEqual(['1', '2']);

      await cluster.clock.advance('4 min');
      expect(await flow.queued('Merge')).toHaveLength(2);
      await cluster.clock.advance('30 min');
      expect(await flow.queued('Merge')).toEqual([]);
      expect(times(await flow.receive('Stamp', PATIENT))).toEqual(['2026-03-28 23:05']);
      expect(minutesOn(cluster)).toBe(34);
    });

    test('a check skips a penalty and then a bin, and a generator does not see the skipped time', async () => {
      await using cluster = clusterAt();
      const retry = penalize('10 min').route({ retry: merge().to(stamp()) });
      const flow = await cluster.deployFlow([
        GenerateFlowFile().schedule({ period: '3 min' }).to(retry),
        GenerateFlowFile().schedule({ cron: '0 7 23 * * ?' }).to(retry),
      ]);
      expect(times(await flow.receive('Stamp', PATIENT))).toEqual(['2026-03-28 23:15']);
      expect(minutesOn(cluster)).toBe(15);
    });

    test('an hourly source runs each hour, and a cron runs in the zone of the cluster', async () => {
      await using cluster = clusterAt({ now: NOW, timeZone: 'asia/tokyo' });
      const flow = await cluster.deployFlow([
        GenerateFlowFile().schedule({ period: '1 hour' }).to(stamp()),
        GenerateFlowFile().schedule({ cron: '0 30 9 * * ?' }).to(stamp().named('Nightly')),
      ]);
      await cluster.clock.advance('3 hours');
      const hours = ['08', '09', '10', '11'].map((hour) => `2026-03-29 ${hour}:00`);
      expect(times(await flow.receive('Stamp', PATIENT))).toEqual(hours);
      expect(times(await flow.receive('Nightly', PATIENT))).toEqual(['2026-03-29 09:30']);
    });

    test('the next test on the engine has the real time, in UTC', async () => {
      await using cluster = clusterAt({});
      const flow = await cluster.deployFlow(UpdateAttribute({ at: '${now():format("yyyy-MM-dd\'T\'HH:mm:ss")}' }));
      await flow.send('UpdateAttribute', {});
      const [at] = times(await flow.receive('UpdateAttribute', PATIENT));
      expect(Math.abs(Date.parse(`${at}Z`) - Date.now())).toBeLessThan(2 * MINUTE);
    });

    test('a flow retries through an outage of two minutes', async () => {
      await using cluster = clusterAt();
      const api = await cluster.stub(
        'api.example.com',
        80,
        () => new Response(null, { status: minutesOn(cluster) < 2 ? 503 : 200 }),
      );
      const call = InvokeHTTP('http://api.example.com/', { method: 'POST' }).named('Call');
      const retry = RetryFlowFile({ maximumRetries: 10 }).configure({ penaltyDuration: '50 sec' });
      const flow = await cluster.deployFlow([call.route({ Retry: retry }), retry.route({ retry: call })]);
      await flow.send('Call', { content: 'order' });
      await flow.receive('Call', { relationship: 'Original', count: 1, ...PATIENT });
      expect(api.requests.length).toBeGreaterThan(1);
      expect(minutesOn(cluster)).toBe(2);
    });

    test('a loop on a penalty fails before its time-out, and says what was skipped', async () => {
      await using cluster = clusterAt();
      const retry = penalize('7 min');
      const flow = await cluster.deployFlow(retry.route({ retry }));
      await flow.send('Retry', {});
      const message = await failureOf(
        flow.receive('Retry', { relationship: 'retries_exceeded', count: 1, timeoutMs: 300_000 }),
      );
      expect(message).toMatch(/data still waits for the penalty of a FlowFile before Retry, .* skips 1 h at most/);
      expect(message).toMatch(/Time skipped: 5[56] min( \d+ s)? for the penalty of a FlowFile before Retry/);
    });

    test('maxSkip lets a check skip further, or not at all', async () => {
      await using cluster = clusterAt();
      const flow = await cluster.deployFlow(merge('3 hours'));
      await flow.send('Merge', {});
      expect(await failureOf(flow.receive('Merge', { count: 1, maxSkip: 0, ...BRIEF }))).not.toContain('Time skipped');
      expect(await failureOf(flow.receive('Merge', { count: 1, ...PATIENT }))).toContain('waiting: ["Merge"]');
      await flow.receive('Merge', { count: 1, maxSkip: '1 day', ...PATIENT });
      expect(minutesOn(cluster)).toBe(180);
    });

    test('a FlowFile expires during the default penalty', async () => {
      await using cluster = clusterAt();
      await cluster.putTestData('a');
      const retry = RetryFlowFile().route({ retry: PutFile('/tmp/output') }, { flowFileExpiration: '10 sec' });
      await cluster.deployFlow(GetFile('/tmp/input').to(retry));
      const message = await failureOf(cluster.assertOutput(new SingleFileOutputValidator('a'), PATIENT));
      expect(message).toContain('1 FlowFile expired in the queue before PutFile');
      expect(message).toContain('for the expiration of the queue before PutFile');
    });

    test("files have the cluster's time, and are read when they are old enough", async () => {
      await using cluster = clusterAt();
      await cluster.putTestData('new');
      await cluster.putTestData('old', { modifiedAt: '2026-03-01T00:00:00Z' });
      const flow = await cluster.deployFlow(GetFile('/tmp/input', { minimumFileAge: '20 min' }).to(stamp()));
      const [old] = await flow.receive('Stamp', { count: 1, waiting: ['GetFile'], ...PATIENT });
      expect(old.attributes['file.lastModifiedTime']).toBe('2026-03-01T00:00:00+0000');
      expect(minutesOn(cluster)).toBe(0);
      expect(times(await flow.receive('Stamp', PATIENT))).toEqual(['2026-03-28 23:20']);
    });

    test('a source polls again when a check skips to it, or when the test asks', async () => {
      await using cluster = clusterAt();
      const flow = await cluster.deployFlow(
        ListFile({ inputDirectory: '/tmp/input' }).schedule({ period: '10 min' }).to(stamp()),
      );
      await flow.queued('Stamp');
      await cluster.putTestData('first');
      expect(times(await flow.receive('Stamp', PATIENT))).toEqual(['2026-03-28 23:10']);

      await cluster.clock.advance('2 min');
      await cluster.putTestData('second', { modifiedAt: '2026-03-28T23:11:00Z' });
      await flow.runOnce('ListFile');
      expect(times(await flow.receive('Stamp', PATIENT))).toEqual(['2026-03-28 23:12']);
      expect(minutesOn(cluster)).toBe(12);
    });

    test('one period serves many sources whose polls fall close together', async () => {
      await using cluster = clusterAt();
      const list = () => ListFile({ inputDirectory: '/tmp/input' }).schedule({ period: '10 min' });
      const last = stamp();
      const flow = await cluster.deployFlow(Array.from({ length: 20 }, () => list().to(last)));
      await flow.queued('Stamp');
      await cluster.putTestData('first');
      await flow.receive('Stamp', { count: 20, ...PATIENT });
      expect(minutesOn(cluster)).toBe(10);
    });

    test('a flow reads what it has written, although the clock is in the past', async () => {
      await using cluster = clusterAt({ now: '2001-01-01' });
      await cluster.putTestData('a');
      await cluster.putTestResource('stage/.keep', '');
      await cluster.deployFlow([
        GetFile('/tmp/input').to(PutFile('/tmp/resources/stage')),
        GetFile('/tmp/resources/stage').to(PutFile('/tmp/output')),
      ]);
      await cluster.assertOutput(new SingleFileOutputValidator('a'), PATIENT);
    });

    test('a source that produces several times a second is never quiet', async () => {
      await using cluster = clusterAt();
      const flow = await cluster.deployFlow(
        GenerateFlowFile().schedule({ period: '700 millis' }).to(Funnel()).to(stamp()),
      );
      expect(await failureOf(flow.receive('Stamp', BRIEF))).toContain('did not go quiet');
    });

    test('short waits end the same in real time as with skipping', async () => {
      const outcomeWith = async (options) => {
        await using cluster = clusterAt({});
        const retry = RetryFlowFile({ maximumRetries: 2 }).configure({ penaltyDuration: '200 millis' }).named('Retry');
        const flow = await cluster.deployFlow(retry.route({ retry, retries_exceeded: merge('1 sec') }), options);
        await flow.send('Retry', [{ content: 'x' }, { content: 'x' }]);
        const merged = await flow.receive('Merge', PATIENT);
        const retried = await flow.receive('Retry', { relationship: 'retry', ...PATIENT });
        return [merged.map(({ text, attributes }) => [text, attributes['merge.reason']]), retried.length];
      };
      const real = await outcomeWith({ timings: 'as-written' });
      expect(real).toEqual([[['xx', 'TIMEOUT']], 4]);
      expect(await outcomeWith({})).toEqual(real);
    });
  },
  ['local', 'embedded', 'nifi'],
);

describe('what the clock refuses', () => {
  test.each([
    [{ now: '2026-03-28T23:00:00' }, /"now" must be a time .* with a zone/],
    [{ now: '2026-02-30' }, /"now" must be a time/],
    [{ now: new Date(NaN) }, /"now" must be a time/],
    [{ timeZone: 'Berlin' }, /"timeZone" must name a zone/],
  ])('the options %j', (options, message) => {
    expect(() => new LocalTestCluster(options)).toThrow(message);
  });

  test('wrong calls', async () => {
    await using cluster = new LocalTestCluster();
    const flow = await cluster.deployFlow(GetFile('/tmp/input').to(merge()), { timings: 'as-written' });
    expect(await failureOf(cluster.clock.advance('soon'))).toContain('a time such as "5 min"');
    expect(await failureOf(cluster.clock.advance(-1))).toContain('from 0 up');
    expect(await failureOf(cluster.clock.advance('1 min'))).toContain("timings: 'as-written'");
    expect(await failureOf(flow.runOnce('Merge'))).toContain('is no source');
    expect(await failureOf(flow.receive('Merge', { waiting: ['Marge'] }))).toContain('Did you mean "Merge"?');
  });

  test('to advance while a source produces all the time', async () => {
    await using cluster = new LocalTestCluster();
    await cluster.deployFlow(GenerateFlowFile().schedule({ period: '0 sec' }).to(stamp()));
    expect(await failureOf(cluster.clock.advance('1 min', { timeoutMs: 100 }))).toContain('still at work after 100 ms');
  });
});
