import {
  Funnel,
  GetFile,
  LogAttribute,
  MergeContent,
  MultiFileOutputValidator,
  Processor,
  PutFile,
  SingleFileOutputValidator,
  UpdateAttribute,
} from 'nifi-testkit';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';

const split = () => Processor('SplitJson', { 'JsonPath Expression': '$.*' });
const ONE = new SingleFileOutputValidator('1');

// A FlowFile that took a failure relationship is lost unless it is later written, sent, or received by the test.
onEach(
  (target) => {
    /** One input is split into the output `1`, and the other fails. */
    async function deployed(cluster, failure, options?) {
      await cluster.putTestData('[1]');
      await cluster.putTestData('{bad', { name: 'bad.json' });
      const flow = GetFile('/tmp/input').to(split().route({ failure })).to(PutFile('/tmp/output'));
      return cluster.deployFlow(flow, options);
    }

    test.each([
      ['a log line', () => LogAttribute(), 'LogAttribute'],
      ['a dead-end funnel', () => UpdateAttribute({ a: '1' }).to(Funnel().named('Errors')), 'Errors'],
      ['copies of which none is written', () => [LogAttribute(), Funnel().named('Errors')], 'LogAttribute, Errors'],
    ])('a failure that leads only to %s is a loss', async (_, failure, places) => {
      await using cluster = target.cluster();
      await deployed(cluster, failure());
      const message = await failureOf(cluster.assertOutput(ONE, PATIENT));
      expect(message).toContain(`1 FlowFile lost on "failure" of SplitJson, which led only to ${places}: bad.json`);
      expect(message).toContain('deploy with { terminate: { "SplitJson": "failure" } }');
    });

    test('the test can excuse it as the message says', async () => {
      await using cluster = target.cluster();
      await deployed(cluster, LogAttribute(), { terminate: { SplitJson: 'failure' } });
      await cluster.assertOutput(ONE, PATIENT);
    });

    test('the test can let it wait at the funnel', async () => {
      await using cluster = target.cluster();
      const flow = await deployed(cluster, Funnel().named('Errors'));
      await cluster.assertOutput(ONE, { waiting: ['Errors'], ...PATIENT });
      expect(await flow.receive('Errors', PATIENT)).toMatchObject([{ text: '{bad' }]);
    });

    test('it is no loss once received, but the next one is', async () => {
      await using cluster = target.cluster();
      const flow = await deployed(cluster, LogAttribute());
      await flow.receive('LogAttribute', { count: 1, ...PATIENT });
      await cluster.assertOutput(ONE, PATIENT);
      await flow.send('SplitJson', { content: '{worse' });
      expect(await failureOf(cluster.assertOutput(ONE, PATIENT))).toContain('lost on "failure" of SplitJson');
    });

    test('it is no loss if a copy is merged and written', async () => {
      await using cluster = target.cluster();
      await deployed(cluster, [LogAttribute(), MergeContent().to(PutFile('/tmp/output').named('Dead letters'))]);
      await cluster.assertOutput(new MultiFileOutputValidator(['1', '{bad']), PATIENT);
    });

    test('it is no loss if it is mended, and then succeeds at the same processor', async () => {
      await using cluster = target.cluster();
      const processor = split();
      const mend = Processor('ReplaceText', { 'Replacement Strategy': 'Always Replace', 'Replacement Value': '[1]' });
      const flow = await cluster.deployFlow(processor.route({ failure: mend.to(processor) }));
      await flow.send('SplitJson', { content: '{bad' });
      expect(await flow.receive('SplitJson', PATIENT)).toMatchObject([{ text: '1' }]);
    });

    test('other data before a dead-end funnel keeps the cluster from being quiet', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(LogAttribute().to(Funnel().named('Parked')));
      await flow.send('LogAttribute', {});
      const message = await failureOf(flow.receive('LogAttribute', { count: 1, ...BRIEF }));
      expect(message).toContain('1 FlowFile queued before Parked, a funnel with no way out');
      expect(message).toContain('check with { waiting: ["Parked"] }');
    });
  },
  ['local', 'nifi'],
);
