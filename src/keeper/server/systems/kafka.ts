import type { MessageRecord } from '@platformatic/kafka';
import type { TestkitError } from '../../../common/errors';
import { poll } from '../../../common/poll';
import {
  KAFKA_PORT,
  type Fetched,
  type KafkaClient,
  type MessageData,
  type OffsetRange,
} from '../../../sandbox/kafka-client';
import type { ServerControl, ServerDriver, ServerLink } from './driver';
import { BrokerConnection, PATIENCE_MS, type KafkaLibrary } from './kafka-connection';
import { batchesOf, committedIn } from './kafka-records';

const CONTROLLER = '127.0.0.1:9093';
const READ_COMMITTED = 1;
const FETCH_BYTES = 2 ** 23;

/** A broker that is its own controller. With no host in its listener, it advertises its container's lasting name. */
const SETTINGS = {
  'node.id': 1,
  'process.roles': 'broker,controller',
  listeners: `PLAINTEXT://:${KAFKA_PORT},CONTROLLER://${CONTROLLER}`,
  'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT',
  'controller.listener.names': 'CONTROLLER',
  'controller.quorum.voters': `1@${CONTROLLER}`,
  'offsets.topic.replication.factor': 1,
  'offsets.topic.num.partitions': 1,
  'transaction.state.log.replication.factor': 1,
  'transaction.state.log.min.isr': 1,
  'transaction.state.log.num.partitions': 1,
  'group.initial.rebalance.delay.ms': 0,
  'group.coordinator.append.linger.ms': 0,
  'log.segment.delete.delay.ms': 0,
  'log.cleaner.dedupe.buffer.size': 2 ** 21,
  // Messages carry the cluster's time, which may be years from the broker's.
  'log.retention.ms': -1,
  'log.message.timestamp.after.max.ms': Number.MAX_SAFE_INTEGER,
  // The test's client then needs no codec, whichever a flow compresses with.
  'compression.type': 'uncompressed',
};

/** The variable KAFKA_LOG4J_ROOT_LOGLEVEL would leave the broker with nowhere to log. */
const LOGGING = {
  Configuration: {
    Appenders: { Console: { name: 'STDOUT', PatternLayout: { pattern: '%p %m%n' } } },
    Loggers: { Root: { level: 'WARN', AppenderRef: [{ ref: 'STDOUT' }] } },
  },
};

export const kafka: ServerDriver = {
  image: 'apache/kafka:4.3.1',
  libraries: ['@platformatic/kafka'],
  plan: () => ({
    env: {
      ...Object.fromEntries(
        Object.entries(SETTINGS).map(([key, value]) => [`KAFKA_${key.toUpperCase().replaceAll('.', '_')}`, `${value}`]),
      ),
      KAFKA_HEAP_OPTS: '-Xms256m -Xmx512m',
      KAFKA_JVM_PERFORMANCE_OPTS: '-XX:TieredStopAtLevel=1',
    },
    files: [{ path: '/mnt/shared/config/log4j2.yaml', content: JSON.stringify(LOGGING) }],
  }),
  ports: () => [KAFKA_PORT],
  attach: async (link) => new KafkaControl(await import('@platformatic/kafka'), link),
};

class KafkaControl implements ServerControl {
  readonly client: KafkaClient = {
    topics: () => this.#topics(),
    ensureTopic: (name, partitions) => this.#ensureTopic(name, partitions),
    produce: (...args) => this.#produce(...args),
    fetch: (topic, offsets) => this.#fetch(topic, offsets),
    groups: async () =>
      (await this.#broker.ask(this.#library.listGroupsV4.api, [], [])).groups.map(({ groupId }) => groupId),
    committed: (group) => this.#committed(group),
    commit: (group, topic, offsets) => this.#commit(group, topic, offsets),
  };
  readonly #library: KafkaLibrary;
  readonly #broker: BrokerConnection;
  #unkeyed = 0;

  constructor(library: KafkaLibrary, link: ServerLink) {
    this.#library = library;
    this.#broker = new BrokerConnection(library, () => link.connect(KAFKA_PORT));
  }

  /** Kafka makes a topic for groups and one for transactions when it is first asked who keeps them. */
  async ping(): Promise<unknown> {
    const { api } = this.#library.findCoordinatorV4;
    for (const keyType of [0, 1]) await this.#broker.ask(api, keyType, ['nifi-testkit']);
    return this.#committed('nifi-testkit');
  }

  async reset(): Promise<string> {
    const { deleteTopicsV6, describeConfigsV4, listTransactionsV0 } = this.#library;
    this.#unkeyed = 0;
    await this.#removeGroups();
    const topics = (await this.#topics()).map(([name]) => ({ name }));
    if (topics.length > 0) await this.#broker.ask(deleteTopicsV6.api, topics, PATIENCE_MS);
    await poll(
      async () => (await this.#topics()).length === 0,
      PATIENCE_MS,
      () => 'its topics stayed',
    );
    const broker = {
      resourceType: this.#library.ConfigResourceTypes.BROKER,
      resourceName: '1',
      configurationKeys: null!,
    };
    const { results } = await this.#broker.ask(describeConfigsV4.api, [broker], false, false);
    const open = await this.#broker.ask(listTransactionsV0.api, ['Ongoing' as never], [], -1n, null);
    const settings = results[0]!.configs.map(({ name, value }) => `${name}=${value}`).sort();
    return JSON.stringify([settings, open.transactionStates.length, await this.client.groups()]);
  }

  /** A consumer that was killed stays a member for 45 s, and would hold up the next test's group of that name. */
  async #removeGroups(): Promise<void> {
    const { describeGroupsV5, leaveGroupV4, deleteGroupsV2 } = this.#library;
    const ids = await this.client.groups();
    if (ids.length === 0) return;
    for (const { groupId, members } of (await this.#broker.ask(describeGroupsV5.api, ids, false)).groups)
      if (members.length > 0) await this.#broker.ask(leaveGroupV4.api, groupId, members);
    await this.#broker.ask(deleteGroupsV2.api, ids);
  }

  async #topics(): Promise<[string, number][]> {
    const { topics } = await this.#broker.ask(this.#library.metadataV12.api, null, false, false);
    return topics.filter(({ isInternal }) => !isInternal).map(({ name, partitions }) => [name!, partitions.length]);
  }

  async #ensureTopic(name: string, numPartitions: number): Promise<number> {
    const find = async (): Promise<number | undefined> => new Map(await this.#topics()).get(name);
    const existing = await find();
    if (existing !== undefined) return existing;
    const topic = { name, numPartitions, replicationFactor: 1, assignments: [], configs: [] };
    await this.#broker
      .ask(this.#library.createTopicsV7.api, [topic], PATIENCE_MS, false)
      .catch(ignoring('TOPIC_ALREADY_EXISTS'));
    const partitions = await poll(find, PATIENCE_MS, () => `Kafka did not make the topic "${name}".`);
    // A flow that came before the partitions have their leader would rest before it asked again.
    await this.#fetch(name, Array<number>(partitions).fill(0));
    return partitions;
  }

  async #produce(
    topic: string,
    partitions: number,
    messages: readonly MessageData[],
    timestampMs: number,
  ): Promise<OffsetRange[]> {
    const { murmur2, produceV9 } = this.#library;
    const records = messages.map(({ key, value, headers, partition }): MessageRecord => ({
      topic,
      partition: partition ?? (key ? murmur2(Buffer.from(key)) & 0x7fffffff : this.#unkeyed++) % partitions,
      key: key ? Buffer.from(key) : undefined,
      value: value ? Buffer.from(value) : undefined!,
      headers: new Map(headers.map(([name, bytes]) => [Buffer.from(name), Buffer.from(bytes)])),
      timestamp: BigInt(Math.floor(timestampMs)),
    }));
    const ranges: OffsetRange[] = [];
    for (const batch of batchesOf(records)) {
      const answer = await this.#broker.ask(produceV9.api, -1, PATIENCE_MS, batch, {});
      const { index, baseOffset } = (answer as Exclude<typeof answer, boolean>).responses[0]!.partitionResponses[0]!;
      ranges.push({ partition: index, first: Number(baseOffset), end: Number(baseOffset) + batch.length });
    }
    return ranges;
  }

  async #fetch(topic: string, offsets: readonly number[]): Promise<Fetched> {
    const partitions = offsets.map((offset, partition) => ({
      partition,
      fetchOffset: BigInt(offset),
      currentLeaderEpoch: -1,
      lastFetchedEpoch: -1,
      partitionMaxBytes: FETCH_BYTES,
    }));
    const { api } = this.#library.fetchV12;
    const topics = [{ topicId: topic, partitions }];
    const { responses } = await this.#broker.ask(api, 0, 0, FETCH_BYTES, READ_COMMITTED, 0, -1, topics, [], '');
    return committedIn(responses[0]!.partitions, offsets);
  }

  async #committed(groupId: string): ReturnType<KafkaClient['committed']> {
    const group = { groupId, memberEpoch: -1, topics: null };
    const { groups } = await this.#broker.ask(this.#library.offsetFetchV8.api, [group], false);
    return groups[0]!.topics.flatMap(({ name: topic, partitions }) =>
      partitions.map((each) => ({ topic, partition: each.partitionIndex, offset: Number(each.committedOffset) })),
    );
  }

  async #commit(group: string, name: string, offsets: readonly number[]): Promise<void> {
    const partitions = offsets.map((offset, partitionIndex) => ({
      partitionIndex,
      committedOffset: BigInt(offset),
      committedLeaderEpoch: -1,
    }));
    await this.#broker
      .ask(this.#library.offsetCommitV8.api, group, -1, '', null, [{ name, partitions }])
      .catch(ignoring('UNKNOWN_MEMBER_ID'));
  }
}

function ignoring(kafkaError: string): (error: TestkitError) => void {
  return (error) => {
    if (error.details !== kafkaError) throw error;
  };
}
