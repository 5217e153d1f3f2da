import {
  DockerTestCluster,
  Funnel,
  InvokeHTTP,
  loadFlow,
  LocalTestCluster,
  LogAttribute,
  MergeContent,
  Processor,
  RouteOnAttribute,
  UpdateAttribute,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { failureOf, onEach, PATIENT } from './support/targets';

const sink = (name = 'Store') => Processor('PutS3Object').named(name);
const tag = () => UpdateAttribute({ old: 'x' }).named('Tag');

onEach(
  (target) => {
    test('a mock chooses relationship, attributes and content, and may make several FlowFiles', async () => {
      await using cluster = target.cluster();
      const bytes = Buffer.from([0, 255, 10, 200]);
      const flow = await cluster.deployFlow(tag().to(InvokeHTTP('http://prices/').named('Ask')).to(sink()), {
        mock: {
          Ask: ({ content }) => [
            { to: 'Original' },
            { content: Buffer.concat([content, bytes]), attributes: { größe: 4, old: null } },
          ],
          'type:PutS3Object': () => {},
        },
      });
      await flow.send('Tag', { content: bytes });

      const [stored] = await flow.receive({ type: /S3/ }, { ...PATIENT, count: 1 });
      expect(stored.content).toEqual(Buffer.concat([bytes, bytes]));
      expect([stored.attributes['größe'], stored.attributes.old]).toEqual(['4', undefined]);
      expect(await flow.receive('Ask', { ...PATIENT, relationship: 'Original' })).toMatchObject([{ content: bytes }]);
    });

    test('a failure at a mock is penalized, and is lost unless a mocked sink takes it', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(
        Funnel()
          .named('In')
          .to(sink().route({ failure: sink('Spare') })),
        {
          mock: {
            Store: () => ({ to: 'failure' }),
            Spare: ({ text }) => ({ to: text === 'kept' ? 'success' : 'failure' }),
          },
        },
      );
      const start = Number(cluster.clock.now());
      await flow.send('In', { content: 'kept' });
      expect(await flow.receive('Spare', PATIENT)).toHaveLength(1);
      expect(Number(cluster.clock.now()) - start).toBeGreaterThanOrEqual(30_000);

      await flow.send('In', { content: 'other' });
      expect(await failureOf(flow.receive('Spare', PATIENT))).toMatch(/lost[^]*Spare/);
    });

    test('no check passes, and no time is skipped, while a call is open', async () => {
      await using cluster = target.cluster();
      const merge = MergeContent({ minimumNumberOfEntries: 9, maxBinAge: '10 min' }).named('Merge');
      let openMs = NaN;
      const flow = await cluster.deployFlow(tag().to([sink(), merge]), {
        mock: {
          Store: async () => {
            const start = Number(cluster.clock.now());
            await new Promise((resolve) => setTimeout(resolve, 400));
            openMs = Number(cluster.clock.now()) - start;
          },
        },
      });
      await flow.send('Tag', { content: 'a' });
      expect(await flow.receive('Merge', PATIENT)).toHaveLength(1);
      expect(openMs).toBeLessThan(60_000);
    });

    test.each([
      [() => Promise.reject(new Error('no luck')), 'no luck'],
      [() => ({ to: 'sucess' }), 'It has no relationship "sucess". Did you mean "success"?'],
    ])('a mock that throws, or names no relationship, fails the check (%#)', async (Store, message) => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(tag().to(sink()), { mock: { Store } });
      await flow.send('Tag', { attributes: { filename: 'a.txt' } });
      expect(await failureOf(flow.receive('Tag', PATIENT))).toContain(`The mock "Store" failed on a.txt: ${message}`);
    });

    test('an export runs with a mock in the place of a type that no engine here has', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(
        (await loadFlow('fixtures/flows/orders.json')).withParameters({ region: 'eu' }),
        {
          without: [{ type: /Kafka/ }],
          mock: { 'Look up price': () => ({ attributes: { price: '9' } }), 'Write to S3': () => {}, Convert: () => {} },
        },
      );
      await flow.send('Validate', { content: '{"id":1}' });
      expect(await flow.receive('Write to S3', PATIENT)).toMatchObject([{ attributes: { region: 'eu', price: '9' } }]);
    });

    test('an override takes the names that the canvas shows', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(
        Funnel()
          .to(Processor('LogMessage').named('Log'))
          .to(RouteOnAttribute({ any: '${filename:isEmpty():not()}' }).named('Route')),
        {
          properties: {
            Log: { 'Log message': 'seen' },
            Route: { 'Routing Strategy': "Route to 'matched' if any matches" },
          },
        },
      );
      await flow.send('Log', { content: 'a' });
      expect(await flow.receive('Route', { ...PATIENT, relationship: 'matched' })).toHaveLength(1);
      await expect(flow).toHaveLogged('seen');
    });
  },
  ['local', 'embedded', 'nifi'],
);

test('a mock that has thrown fails the next check, although the flow is at rest', async () => {
  await using cluster = new LocalTestCluster();
  const flow = await cluster.deployFlow(tag().to(LogAttribute().named('Log')), { mock: { Log: () => [] } });
  await flow.send('Tag', {});
  expect(await failureOf(flow.receive('Tag', { waiting: [{ type: 'LogAttribute' }] }))).toContain('an empty array');
});

needs.suite('on minifi-cpp', [needs.docker], () => {
  test('a mock is refused by name', async () => {
    await using cluster = new DockerTestCluster({ engine: 'minifi-cpp' });
    expect(await failureOf(cluster.deployFlow(tag().to(sink()), { mock: { Store: () => {} } }))).toContain(
      'The engine "minifi-cpp" cannot mock "Store".',
    );
  });
});
