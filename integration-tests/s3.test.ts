import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Client } from 'minio';
import { GetFile, PutFile, toFlowDefinition } from 'nifi-testkit';
import { clusterWithIdleFlow } from './support/idle-flow';
import * as needs from './support/needs';
import { project } from './support/project';
import { failureOf } from './support/targets';

// The assembled NiFi has no AWS bundle. src/cluster/systems/s3-input.test.ts has the rules for ListS3.

needs.suite('S3', [needs.image('nifi-testkit/s3:latest')], () => {
  test('objects keep their bytes and metadata, and the next test finds none', async () => {
    for (const _ of ['first', 'second']) {
      await using cluster = await clusterWithIdleFlow();
      const s3 = await cluster.s3({ buckets: ['empty'] });
      expect(await failureOf(s3.list('inbox'))).toContain('The specified bucket does not exist');
      const large = Buffer.alloc(9 * 2 ** 20, Buffer.from([0xff, 0, 1]));
      await s3.put('inbox', 'in/a b+é&<%20.csv', 'id\n1\n', { contentType: 'text/csv', metadata: { Owner: 'hr' } });
      await s3.put('inbox', 'large', 'replaced');
      await s3.put('inbox', 'large', large);
      await s3.put('inbox', 'nothing', '');
      expect(await s3.list('inbox')).toEqual(['in/a b+é&<%20.csv', 'large', 'nothing']);
      expect((await s3.get('inbox', 'large')).content.equals(large)).toBe(true);
      expect((await s3.get('inbox', 'nothing')).text).toBe('');
      const equal = [{ records: [{ id: 1 }], contentType: 'text/csv', metadata: { owner: 'hr' } }];
      await s3.objects('inbox', { prefix: 'in/', equal });
      await s3.objects('empty', { count: 0 });
    }
  });

  test("another client sees an object with the cluster's time, and the test sees what that client writes", async () => {
    await using cluster = await clusterWithIdleFlow({ now: '2020-03-28T23:00:00Z' });
    const s3 = await cluster.s3();
    const { host, port } = await cluster.forward('s3', Number(new URL(s3.endpoint).port));
    const client = new Client({ ...s3.login, endPoint: host, port, useSSL: false, region: 'eu-west-1' });
    await s3.put('inbox', 'now', '1');
    await s3.put('inbox', 'old', '2', { modifiedAt: '2019-01-01T00:00:00Z' });
    expect((await client.statObject('inbox', 'now')).lastModified.toISOString()).toMatch(/^2020-03-28T23:0/);
    expect((await client.statObject('inbox', 'old')).lastModified.toISOString()).toBe('2019-01-01T00:00:00.000Z');

    await client.putObject('inbox', 'out/a', 'written');
    const wrong = await failureOf(s3.objects('inbox', { prefix: 'out/', equal: [{ text: 'other' }], timeoutMs: 300 }));
    expect(wrong).toContain('Expected: exactly 1 object in s3:inbox/out/');
    expect(wrong).toContain('text: expected "other", received "written"');
  });

  test('bad input is refused by name, and objects last through an outage', async () => {
    await using cluster = await clusterWithIdleFlow();
    const s3 = await cluster.s3();
    await s3.put('inbox', 'a/b', 'kept');
    expect(await failureOf(s3.put('In Box', 'a', ''))).toContain('The bucket must be a name');
    expect(await failureOf(s3.put('inbox', '../other/a', ''))).toContain('The key must be');
    expect(await failureOf(s3.put('inbox', 'a', ''))).toMatch(/Could not put inbox\/a: .*directory/);
    expect(await failureOf(s3.get('inbox', 'c'))).toContain('Could not get inbox/c: The specified key does not exist');
    await s3.stop();
    await s3.start();
    await s3.put('inbox', 'c', 'new');
    await s3.objects('inbox', { equal: [{ text: 'kept' }, { text: 'new' }] });
  });

  needs.suite('in a YAML test', [needs.nifi, needs.image('nifi-testkit/kafka:latest')], () => {
    const user = project();

    test('with Kafka, it has steps to write and to check', () => {
      writeFileSync(
        join(user.folder, 'copy.json'),
        JSON.stringify(toFlowDefinition(GetFile('/tmp/input').to(PutFile('/tmp/output')))),
      );
      writeFileSync(
        join(user.folder, 'copy.flowtest.yaml'),
        `flow: copy.json
engine: nifi
kafka: { topics: { orders: 2 } }
s3: { buckets: inbox }
tests:
  - name: reads back
    steps:
      - { putObject: inbox/in/a.csv, content: "id\\n1\\n" }
      - { expectObjects: inbox/in/, files: [{ name: in/a.csv, records: [{ id: 1 }] }] }
      - { produce: orders, key: 1, headers: { trace: a }, partition: 1, content: '{"id":1}' }
      - { expectMessages: orders, messages: [{ key: 1, headers: { trace: a }, partition: 1, records: [{ id: 1 }] }] }
      - { produce: orders, key: 2, content: b }
      - { expectMessages: orders, messages: [{ key: 3 }], timeoutMs: 1500 }
`,
      );
      const { output } = user.node([resolve('dist/cli/main.js'), 'test', 'copy.flowtest.yaml'], process.env);
      expect(output).toContain('copy.flowtest.yaml:13');
      expect(output).toContain('expectMessages failed');
      expect(output).toContain('message 1, key: expected "3", received "2"');
    });
  });
});
