import { propertyValue } from '../../catalog/property-history';
import { KAFKA_SECURITY, KAFKA_SERVERS, type SystemUser } from '../../catalog/systems';
import { TestkitError } from '../../common/errors';
import { checkKind, checkOptions, COUNT, RECORD, TEXT, type Kind } from '../../common/options';
import { poll } from '../../common/poll';
import { counted } from '../../common/text';
import type { FlowGraph } from '../../flow/graph';
import { readTable, withRecords, type HasRecords } from '../../records/read';
import { plainRows } from '../../records/values';
import { KAFKA_PORT, type KafkaClient, type MessageData, type StoredMessage } from '../../sandbox/kafka-client';
import { bytesOf } from '../state/cluster-files';
import type { ClusterState } from '../state/cluster-state';
import { historyOf } from '../state/history';
import type { ClusterDefaults } from '../state/options';
import { KafkaInput } from './kafka-input';
import { KafkaTopics } from './kafka-topics';
import { startSystem, type Server, type System, type SystemOptions } from './system';
import { waitFor, type SystemCheckOptions } from './wait-for';

/** The options of `cluster.kafka`. */
export interface KafkaOptions extends SystemOptions {
  /** Topics to make, each with its number of partitions. Any other topic is made on first use, with one. */
  readonly topics?: Readonly<Record<string, number>>;
}

/** A message to produce. It gets the cluster's time. */
export interface NewKafkaMessage {
  /** It chooses the partition as in Kafka's Java client. Messages with no key take the partitions in turn. */
  readonly key?: string | Uint8Array | null;
  /** Null makes a tombstone. */
  readonly value: string | Uint8Array | null;
  /** By name. */
  readonly headers?: Readonly<Record<string, string | Uint8Array>>;
  /** In place of the one that the key chooses. */
  readonly partition?: number;
}

/** A message in a topic. `records` reads its value. */
export interface KafkaMessage extends HasRecords {
  /** Read as UTF-8. Null if it has none. */
  readonly key: string | null;
  /** Read as UTF-8. Null for a tombstone. */
  readonly value: string | null;
  /** Read as UTF-8. Of several with one name, the last. */
  readonly headers: Readonly<Record<string, string>>;
  /** The first is 0. */
  readonly partition: number;
  /** Its place in its partition. */
  readonly offset: number;
  /** The time that its producer gave it. */
  readonly timestamp: Date;
  /** The key, the value and every header, as bytes. */
  readonly bytes: {
    /** Null if it has none. */
    readonly key: Buffer | null;
    /** Null for a tombstone. */
    readonly value: Buffer | null;
    /** In their order. */
    readonly headers: readonly (readonly [name: string, value: Buffer])[];
  };
}

/** An Apache Kafka broker of one node, with no TLS and no login. */
export interface Kafka extends System {
  /** Its host and port, for a connection service that is written in the DSL. */
  readonly bootstrapServers: string;
  /** Makes a topic. A flow makes the topics that it names when it is deployed, so call this before. */
  createTopic(
    name: string,
    options?: {
      /** Default 1. */
      readonly partitions?: number;
    },
  ): Promise<void>;
  /** The names of the topics, sorted. */
  topics(): Promise<string[]>;
  /** Writes messages. They are input: an exact check fails while one has not been consumed. */
  produce(topic: string, messages: NewKafkaMessage | readonly NewKafkaMessage[]): Promise<void>;
  /**
   * Waits as a check for the committed messages that no earlier call has given, and gives them by partition and offset.
   * Each of `equal` may have `key`, `value`, `records`, `headers`, `partition` and `offset`. The default `order` is `any`.
   */
  consume(topic: string, options?: SystemCheckOptions): Promise<KafkaMessage[]>;
}

const OPEN_TRANSACTION_MS = 10_000;
const PARTITIONS: Kind = {
  noun: 'a number of partitions from 1 to 1000',
  fits: (value) => COUNT.fits(value) && Number(value) >= 1 && Number(value) <= 1000,
};
const TOPIC: Kind = {
  noun: 'a name of up to 249 letters, digits, dots, dashes and underscores',
  fits: (value) => TEXT.fits(value) && /^(?!\.\.?$)[\w.-]{1,249}$/.test(value as string),
};

export function startKafka(state: ClusterState, defaults: ClusterDefaults, options: KafkaOptions): Promise<Kafka> {
  return startSystem<KafkaClient, Omit<Kafka, keyof System>>(state, defaults, options, {
    kind: 'kafka',
    options: { topics: RECORD },
    async setUp(server) {
      const topics = new KafkaTopics(server);
      const input = new KafkaInput(server, topics);
      const broker = new Broker(server, topics, input);
      await Promise.all(Object.entries(options.topics ?? {}).map(([name, count]) => broker.createTopic(name, count)));
      const calls: Omit<Kafka, keyof System> = {
        bootstrapServers: `${server.name}:${KAFKA_PORT}`,
        createTopic: (name, settings = {}) =>
          server.read('createTopic', async () => {
            checkOptions('createTopic', settings, ['partitions']);
            await broker.createTopic(name, settings.partitions ?? 1);
          }),
        topics: () => server.read('topics', async (client) => (await client.topics()).map(([name]) => name).sort()),
        produce: (topic, messages) => server.write('produce', () => broker.produce(topic, [messages].flat())),
        consume: (topic, wait = {}) => broker.consume(topic, wait),
      };
      return {
        calls,
        hooks: {
          serve: async (node, graph) => propertiesFor(server, node, graph),
          delivers: true,
          beforeStart: (deployed) => input.beforeStart(deployed),
          unread: () => input.unread(),
        },
      };
    },
  });
}

class Broker {
  readonly #server: Server<KafkaClient>;
  readonly #topics: KafkaTopics;
  readonly #input: KafkaInput;
  /** How many messages of each topic `consume` has given. */
  readonly #consumed = new Map<string, number>();

  constructor(server: Server<KafkaClient>, topics: KafkaTopics, input: KafkaInput) {
    this.#server = server;
    this.#topics = topics;
    this.#input = input;
  }

  async createTopic(topic: string, partitions: number): Promise<void> {
    checkKind(`The size of the topic "${topic}"`, partitions, PARTITIONS);
    const actual = await this.#ensureTopic(topic, partitions);
    if (actual === partitions) return;
    throw new TestkitError(
      'BAD_ARGUMENT',
      `The topic "${topic}" exists with ${counted(actual, 'partition')}. Make it before it is used, and before a flow that names it is deployed.`,
    );
  }

  async produce(topic: string, messages: readonly NewKafkaMessage[]): Promise<void> {
    const { state, client } = this.#server;
    const data = messages.map(dataOf);
    const partitions = await this.#ensureTopic(topic, 1);
    const stray = data.find(({ partition = 0 }) => partition >= partitions);
    if (stray)
      throw new TestkitError(
        'BAD_ARGUMENT',
        `The topic "${topic}" has ${counted(partitions, 'partition')}, so there is no partition ${stray.partition}. The option "topics" gives a topic more.`,
      );
    const { given } = historyOf(state);
    for (const { key, value, headers } of data)
      for (const piece of [key, value, ...headers.map(([, bytes]) => bytes)]) given.note(piece);
    this.#input.add(topic, await client.produce(topic, partitions, data, state.time.nowMs));
  }

  consume(topic: string, options: SystemCheckOptions): Promise<KafkaMessage[]> {
    const server = this.#server;
    const from = this.#consumed.get(topic) ?? 0;
    const fresh: KafkaMessage[] = [];
    const look = async (isQuiet: boolean): Promise<KafkaMessage[] | undefined> => {
      const log = (await this.#topics.read((each) => each === topic)).get(topic);
      for (const stored of log?.messages.slice(from + fresh.length) ?? []) fresh.push(messageOf(topic, stored));
      // Kafka tells a producer that its transaction is committed a moment before it shows the messages.
      return isQuiet && log?.isPending ? undefined : fresh.toSorted((one, other) => one.partition - other.partition);
    };
    const read = (_: KafkaClient, isQuiet: boolean): Promise<KafkaMessage[]> =>
      poll(
        () => look(isQuiet),
        OPEN_TRANSACTION_MS,
        () => `The flows are quiet, but one has left a transaction open in the topic "${topic}".`,
      );
    return this.#input.whileAwaiting(topic, async () => {
      const messages = await waitFor(server, 'consume', options, () => {
        checkKind('The topic', topic, TOPIC);
        return { noun: 'message', place: `in ${server.name}:${topic}`, order: 'any', read, recordOf };
      });
      this.#consumed.set(topic, from + messages.length);
      return messages;
    });
  }

  async #ensureTopic(topic: string, partitions: number): Promise<number> {
    checkKind('The topic', topic, TOPIC);
    const { client } = this.#server;
    const existing = new Map(await client.topics()).get(topic);
    if (existing !== undefined) return existing;
    const consumer = this.#input.consumerOf(topic);
    if (consumer === undefined) return client.ensureTopic(topic, partitions);
    throw new TestkitError(
      'BAD_ARGUMENT',
      `${consumer} looks for new topics that fit its pattern only every five minutes of real time. Make "${topic}" before the flow is deployed, as with the option "topics".`,
    );
  }
}

function dataOf(message: NewKafkaMessage): MessageData {
  checkOptions('A message', message, ['key', 'value', 'headers', 'partition']);
  const { key = null, value, headers = {}, partition } = message;
  checkKind("A message's headers", headers, RECORD);
  checkKind("A message's partition", partition ?? 0, COUNT);
  return {
    key: key === null ? null : bytesOf(key),
    value: value === null ? null : bytesOf(value),
    headers: Object.entries(headers).map(([name, content]) => [name, bytesOf(content)]),
    partition,
  };
}

function messageOf(topic: string, stored: StoredMessage): KafkaMessage {
  const { partition, offset } = stored;
  const bytes = {
    key: stored.key && Buffer.from(stored.key),
    value: stored.value && Buffer.from(stored.value),
    headers: stored.headers.map(([name, content]) => [name, Buffer.from(content)] as const),
  };
  const message = {
    key: bytes.key?.toString() ?? null,
    value: bytes.value?.toString() ?? null,
    headers: Object.fromEntries(bytes.headers.map(([name, content]) => [name, content.toString()])),
    partition,
    offset,
    timestamp: new Date(stored.timestampMs),
    bytes,
  };
  // The bytes would only say the text again in a failed comparison.
  Object.defineProperty(message, 'bytes', { enumerable: false });
  return withRecords(message, `message ${offset} of ${topic}`, () => bytes.value ?? Buffer.alloc(0));
}

function recordOf(message: KafkaMessage, named: ReadonlySet<string>): object {
  const { key, value, headers, partition, offset, bytes } = message;
  if (named.size === 0) return { key, value, headers };
  const content = bytes.value ?? Buffer.alloc(0);
  const records = named.has('records') && plainRows(readTable(content, `message ${offset}`), true);
  const fields = Object.entries({ key, value, records, headers, partition, offset });
  return Object.fromEntries(fields.filter(([name]) => named.has(name)));
}

function propertiesFor(
  { names, name }: Server<KafkaClient>,
  node: SystemUser,
  graph: FlowGraph,
): Record<string, string | null> {
  const hosts = propertyValue(node, graph, KAFKA_SERVERS)
    .split(',')
    .map((address) => address.trim().replace(/^\w+:\/\/|:\d+$/g, ''))
    .filter((host) => names.includes(host.toLowerCase()));
  const secured = Object.keys(node.properties).filter((property) => KAFKA_SECURITY.test(property));
  return {
    ...Object.fromEntries(secured.map((property) => [property, null])),
    [KAFKA_SERVERS]: (hosts.length > 0 ? hosts : [name]).map((host) => `${host}:${KAFKA_PORT}`).join(),
    'security.protocol': 'PLAINTEXT',
  };
}
