import { ConsumeKafka, Kafka3ConnectionService } from '../../catalog/generated/nifi';
import { graphOf } from '../../flow/flow';
import { KafkaInput } from './kafka-input';
import { KafkaTopics } from './kafka-topics';

/** A ConsumeKafka of the topic "in", and a broker that is plain data. No image that tests can build has the processor. */
function consumer(options = {}) {
  const kafkaConnectionService = Kafka3ConnectionService({ bootstrapServers: 'kafka:9092' });
  const graph = graphOf(ConsumeKafka({ kafkaConnectionService, groupId: 'etl', topics: 'in', ...options }), 'test');
  const topic = { offsets: [] as number[], end: 0, isPending: false, committed: [] as number[] };
  const flowFiles: object[] = [];
  const client = {
    topics: async () => [['in', 1]],
    ensureTopic: async () => 1,
    fetch: async (_: string, [from]: number[]) => ({
      messages: topic.offsets.filter((offset) => offset >= from!).map((offset) => ({ partition: 0, offset })),
      ends: [topic.end],
      isPending: topic.isPending,
    }),
    committed: async () => topic.committed.map((offset) => ({ topic: 'in', partition: 0, offset })),
    commit: async (_group: string, _topic: string, offsets: number[]) => void (topic.committed = offsets),
  };
  const deployed = {
    name: 'flow',
    isRunning: true,
    index: { graph },
    countAt: ({ relationship }: { relationship: string }) => (relationship === 'success' ? flowFiles.length : 0),
    engine: { flowFiles: async (_: unknown, from: number) => flowFiles.slice(from) },
  };
  const server = { name: 'kafka', client, served: new Map([['flow', new Set([graph.services[0]!.id])]]) } as never;
  const input = new KafkaInput(server, new KafkaTopics(server));
  return {
    topic,
    start: () => input.beforeStart(deployed as never),
    produce: () => {
      topic.offsets.push(topic.end);
      input.add('in', [{ partition: 0, first: topic.end, end: ++topic.end }]);
    },
    emit: (attributes: object) =>
      flowFiles.push({ attributes: { 'kafka.topic': 'in', 'kafka.partition': '0', ...attributes } }),
    unread: async () => (await input.unread()).map(({ text, mayYetBeRead }) => [text, mayYetBeRead]),
  };
}

test('a message is unread until its offset is committed, and the end of a transaction is no message', async () => {
  const { topic, start, produce, unread } = consumer();
  await start();
  expect(topic.committed).toEqual([0]);
  produce();
  topic.offsets.push(topic.end);
  topic.end += 2;
  expect(await unread()).toEqual([['2 messages in kafka:in', true]]);
  topic.committed = [1];
  expect(await unread()).toEqual([['1 message in kafka:in', true]]);
  topic.committed = [2];
  expect(await unread()).toEqual([]);
  topic.isPending = true;
  expect(await unread()).toEqual([['an open transaction in kafka:in', true]]);
});

test('a consumer of the latest offsets never reads what came before it, though its commits pass it', async () => {
  const { topic, start, produce, unread } = consumer();
  produce();
  await start();
  produce();
  topic.committed = [2];
  expect(await unread()).toEqual([[expect.stringMatching(/^1 message in kafka:in \(from before the flow/), false]]);
});

test.each([{ topics: 'other, in' }, { topics: 'i.', topicFormat: 'pattern' }])(
  'a consumer of the earliest offsets of %j has yet to read what came before it',
  async (options) => {
    const { topic, start, produce, unread } = consumer({ autoOffsetReset: 'earliest', ...options });
    produce();
    await start();
    expect([topic.committed, await unread()]).toEqual([[], [['1 message in kafka:in', true]]]);
  },
);

test.each([
  [{}, { 'kafka.offset': '0', 'kafka.max.offset': '1' }, '1 message'],
  [{}, { 'record.count': '2' }, '3 messages'],
  [{ commitOffsets: false }, { 'kafka.offset': '0' }, '2 messages'],
  [{ commitOffsets: false }, { 'record.count': '2' }, '1 message'],
])('with %j, a FlowFile with %j leaves %s of three', async (options, attributes, left) => {
  const { start, produce, emit, unread } = consumer(options);
  await start();
  [1, 2, 3].forEach(produce);
  emit(attributes);
  expect(await unread()).toEqual([[`${left} in kafka:in`, true]]);
});
