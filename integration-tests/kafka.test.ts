import { readFileSync } from 'node:fs';
import { ConsumeKafka, Kafka3ConnectionService } from 'nifi-testkit';
import { clusterWithIdleFlow } from './support/idle-flow';
import * as needs from './support/needs';
import { failureOf, PATIENT } from './support/targets';

// The assembled NiFi has no Kafka bundle. src/cluster/systems/kafka-input.test.ts has the rules for ConsumeKafka.

needs.suite('Kafka', [needs.image('nifi-testkit/kafka:latest')], () => {
  test('messages keep their keys, headers and bytes, and have the time of the cluster', async () => {
    await using cluster = await clusterWithIdleFlow({ now: '2040-01-01T00:00:00Z' });
    const kafka = await cluster.kafka({ topics: { orders: 2 } });
    const binary = Buffer.from([0xff, 0, 0xfe]);
    await kafka.produce('orders', [
      { key: 'é', value: '{"id":1}', headers: { trace: 'a', raw: binary }, partition: 1 },
      { key: binary, value: binary, partition: 1 },
      { key: '', value: null, partition: 0 },
    ]);
    const [tombstone, order, raw] = await kafka.consume('orders', { count: 3 });
    expect(tombstone).toMatchObject({ key: '', value: null, headers: {}, partition: 0, offset: 0 });
    expect(order).toMatchObject({ key: 'é', headers: { trace: 'a' }, partition: 1, offset: 0 });
    expect(order!.bytes.headers[1]).toEqual(['raw', binary]);
    expect(order!.timestamp.toISOString()).toMatch(/^2040-01-01T00:0/);
    expect(await order!.records()).toEqual([{ id: 1 }]);
    expect(raw!.bytes).toMatchObject({ key: binary, value: binary });

    await kafka.produce('orders', { value: '{"id":2}' });
    const wrong = await failureOf(kafka.consume('orders', { equal: [{ records: [{ id: 3 }] }], timeoutMs: 300 }));
    expect(wrong).toContain('Expected: exactly 1 message in kafka:orders');
    expect(wrong).toMatch(/id: expected 3, received 2/);
    await kafka.consume('orders', { equal: [{ key: null, value: /"id":2/ }] });

    const many = Array.from({ length: 1200 }, (_, index) => ({ value: String(index).padEnd(10_000) }));
    await kafka.produce('large', many);
    const values = (await kafka.consume('large', PATIENT)).map(({ value }) => Number(value));
    expect(values).toEqual([...many.keys()]);
  });

  test('bad input is refused by name', async () => {
    await using cluster = await clusterWithIdleFlow();
    const kafka = await cluster.kafka({ topics: { orders: 2 } });
    expect(await failureOf(kafka.produce('a b', { value: '' }))).toContain('The topic must be a name');
    expect(await failureOf(kafka.produce('orders', { value: {} as never }))).toContain('use JSON.stringify');
    expect(await failureOf(kafka.produce('orders', { valeu: '' } as never))).toContain('Did you mean "value"');
    expect(await failureOf(kafka.produce('orders', { value: '', partition: 2 }))).toContain('no partition 2');
    expect(await failureOf(kafka.produce('orders', { value: 'x'.repeat(2 ** 21) }))).toContain('Kafka refused');
    expect(await failureOf(kafka.createTopic('orders', { partitions: 3 }))).toContain('exists with 2 partitions');
    await kafka.consume('orders', { count: 0 });
  });

  test("Kafka's own client reads under a production name, and the next test finds nothing of it", async () => {
    const keys = ['a', 'b', 'c', 'order-17', 'é', '12345'];
    for (const _ of ['first', 'second']) {
      await using cluster = await clusterWithIdleFlow();
      const kafka = await cluster.kafka({ aliases: ['broker-1.prod.example.com:9093'] });
      expect(await kafka.topics()).toEqual([]);
      await Promise.all(['in', 'out'].map((topic) => kafka.createTopic(topic, { partitions: 3 })));
      await kafka.produce(
        'in',
        keys.map((key) => ({ key, value: key, headers: { key } })),
      );
      const unread = await failureOf(kafka.consume('out', { count: 0, timeoutMs: 300 }));
      expect(unread).toContain('no flow read 6 messages in kafka:in');
      await kafka.consume('out', { count: 0, waiting: ['kafka'] });

      const peer = await cluster.addService({
        name: 'peer',
        image: 'nifi-testkit/kafka',
        entrypoint: ['sleep', 'infinity'],
        files: { '/tmp/Peer.java': readFileSync('fixtures/kafka/Peer.java') },
        ready: { command: ['true'] },
      });
      const java = ['java', '-XX:TieredStopAtLevel=1', '-cp', '/opt/kafka/libs/*', '/tmp/Peer.java'];
      expect(await peer.exec([...java, 'broker-1.prod.example.com:9092'])).toMatchObject({ exitCode: 0 });
      const copies = await kafka.consume('out', { count: keys.length, ...PATIENT });
      for (const { key, value, headers, partition } of copies)
        expect([value, headers]).toEqual([`${key} from ${partition}`, { key }]);
    }
  });

  test('a connection service that uses SASL is refused, with its remedy', async () => {
    await using cluster = await clusterWithIdleFlow();
    await cluster.kafka({ aliases: ['broker'] });
    const service = Kafka3ConnectionService({ bootstrapServers: 'broker:9093', securityProtocol: 'SASL_SSL' });
    const secured = ConsumeKafka({ kafkaConnectionService: service, groupId: 'etl', topics: 'orders' });
    expect(await failureOf(cluster.deployFlow(secured))).toMatch(/SASL_SSL.*components: \["Kafka3ConnectionService"\]/);
  });

  test('a broker keeps its messages through an outage', async () => {
    await using cluster = await clusterWithIdleFlow();
    const kafka = await cluster.kafka();
    await kafka.produce('orders', { value: 'kept' });
    await kafka.stop();
    expect(await failureOf(kafka.topics())).toContain('"kafka" is stopped');
    await kafka.start();
    await kafka.consume('orders', { equal: [{ value: 'kept' }] });
  });
});
