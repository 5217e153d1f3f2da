import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import Dockerode from 'dockerode';
import { ConsumeKafka, DockerTestCluster, Kafka3ConnectionService, PublishKafka, type FlowSource } from 'nifi-testkit';
import { GenericContainer, Wait, type StartedTestContainer } from 'testcontainers';
import { messageOf } from '../../src/common/errors';
import { kafka as driver } from '../../src/keeper/server/systems/kafka';
import type { KafkaClient } from '../../src/sandbox/kafka-client';
import { deploy, POLL_MS } from './baseline';
import { printComparison, printRow, timed } from './samples';

const LABEL = 'nifi, Kafka to Kafka';
const TESTS = 10;
const BASELINES = 2;
const PATIENCE_MS = 120_000;

function flow(): FlowSource {
  const service = Kafka3ConnectionService({ bootstrapServers: 'broker:9092', securityProtocol: 'PLAINTEXT' });
  return ConsumeKafka({
    kafkaConnectionService: service,
    groupId: 'etl',
    topics: 'in',
    autoOffsetReset: 'earliest',
  }).to(PublishKafka({ kafkaConnectionService: service, topicName: 'out' }));
}

async function ours(values: readonly string[]): Promise<void> {
  await using cluster = new DockerTestCluster();
  const kafka = await cluster.kafka({ aliases: ['broker'] });
  const messages = values.map((value) => ({ value }));
  await kafka.produce('in', messages);
  await cluster.deployFlow(flow());
  await kafka.consume('out', { equal: messages, timeoutMs: PATIENCE_MS });
}

/** The broker has our settings and our client. It takes no login, so its network is internal and no port is published. */
async function baseline(values: readonly string[]): Promise<void> {
  const network = `bench-${randomUUID()}`;
  const made = await new Dockerode().createNetwork({ Name: network, Internal: true });
  await using _removal = { [Symbol.asyncDispose]: () => made.remove() };
  const container = (image: string, name: string): GenericContainer =>
    new GenericContainer(image).withNetworkMode(network).withHostname(name).withNetworkAliases(name);
  const startingNifi = container(process.env['NIFI_TESTKIT_NIFI_IMAGE'] || 'apache/nifi:2.3.0', 'nifi')
    .withEnvironment({ NIFI_WEB_HTTP_HOST: '0.0.0.0' })
    .withWaitStrategy(Wait.forLogMessage('Started Application'))
    .withStartupTimeout(PATIENCE_MS)
    .start();
  await using broker = await container(process.env['NIFI_TESTKIT_KAFKA_IMAGE'] || 'nifi-testkit/kafka', 'broker')
    .withEnvironment({ ...driver.plan({ kind: 'kafka' }).env })
    .withWaitStrategy(Wait.forLogMessage('Kafka Server started'))
    .withStartupTimeout(PATIENCE_MS)
    .start();
  await using nifi = await startingNifi;

  const dial = async (port: number): Promise<Socket> => {
    const socket = connect({ host: broker.getIpAddress(network), port, noDelay: true }).on('error', () => {});
    return once(socket, 'connect').then(() => socket);
  };
  const client = (await driver.attach({ hostname: 'broker', connect: dial }, { kind: 'kafka' })).client as KafkaClient;
  await Promise.all(['in', 'out'].map((topic) => client.ensureTopic(topic, 1)));
  const messages = values.map((value) => ({ key: null, value: Buffer.from(value), headers: [] }));
  await client.produce('in', 1, messages, Date.now());
  const address = { getHost: () => nifi.getIpAddress(network), getMappedPort: (port: number) => port };
  await deploy(address as StartedTestContainer, flow());
  const isCopied = async (): Promise<boolean> =>
    String((await client.fetch('out', [0])).messages.map(({ value }) => String(value)).sort()) ===
    String(values.toSorted());
  for (const deadline = Date.now() + PATIENCE_MS; !(await isCopied()); await sleep(POLL_MS))
    if (Date.now() > deadline) throw new Error('The baseline copied no messages.');
}

/** The first half of our tests is not timed. */
export async function kafkaRow(pattern: RegExp): Promise<void> {
  if (!pattern.test(LABEL)) return;
  const samples = async (count: number, test: typeof ours): Promise<number[]> => {
    const times: number[] = [];
    while (times.length < count) times.push(await timed(() => test(Array.from({ length: 10 }, () => randomUUID()))));
    return times;
  };
  try {
    const own = await samples(2 * TESTS, ours);
    printComparison(LABEL, own.slice(TESTS), await samples(BASELINES, baseline));
  } catch (error) {
    if (!/ConsumeKafka.*no such processor/is.test(messageOf(error))) throw error;
    printRow(LABEL, 'Not run: the image has no Kafka bundle. Set NIFI_TESTKIT_NIFI_IMAGE.', '', '');
  }
}
