const { ControllerService, DockerTestCluster, loadFlow } = require('nifi-testkit');

const ids = Array.from({ length: Number(process.env.BENCH_TESTS) }, (_, index) => index);

test.each(ids)('order %i is merged for its topic', async (id) => {
  await using cluster = new DockerTestCluster({ engine: 'nifi', version: '2.3.0' });
  const exported = await loadFlow(process.env.BENCH_FLOW);
  const flow = await cluster.deployFlow(exported.withParameters({ 'Target Object Size': '0 B' }), {
    without: ['ConsumeKafka', 'PutS3Object'],
    properties: { MergeRecord: { 'min-records': 2, 'max-records': 2 } },
    replace: {
      'Merge JSON Reader': ControllerService('JsonTreeReader'),
      JsonRecordSetWriter: ControllerService('JsonRecordSetWriter'),
    },
  });
  const message = { content: `{"id":${id}}`, attributes: { 'kafka.topic': `topic-${id}` } };
  await flow.send('MergeRecord', [message, message]);
  const [merged] = await flow.receive('PutS3Object', { count: 1, timeoutMs: 60_000 });
  expect(JSON.parse(merged.text)).toEqual([{ id }, { id }]);
});
