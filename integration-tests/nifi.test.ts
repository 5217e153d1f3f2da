import {
  ControllerService,
  Funnel,
  GetFile,
  InputPort,
  ListenHTTP,
  LogAttribute,
  merge,
  OutputPort,
  ProcessGroup,
  Processor,
  PutFile,
  ReplaceText,
  Secret,
  SingleFileOutputValidator,
  SSLContextService,
  UpdateAttribute,
} from 'nifi-testkit';
import { failureOf, onEach, PATIENT } from './support/targets';

// What watching a flow on NiFi must not change in it.
onEach(
  (target) => {
    test('a FlowFile keeps its uuid through ports and funnels', async () => {
      let flow = UpdateAttribute({ first: '${uuid}' }).named('First');
      for (let index = 0; index < 8; index++)
        flow = flow
          .to(ProcessGroup(`Group ${index}`, LogAttribute()))
          .to(Funnel())
          .to(UpdateAttribute({}));
      await using cluster = target.cluster();
      const deployment = await cluster.deployFlow(flow.named('Last'));
      await deployment.send('First', { content: 'x' });
      const [{ attributes }] = await deployment.receive('Last', { count: 1, ...PATIENT });
      expect(attributes.uuid).toBe(attributes.first);
      expect(Object.keys(attributes).sort()).toEqual(['filename', 'first', 'path', 'uuid']);
    });

    test('provenance shows the events of the flow alone', async () => {
      await using cluster = target.cluster(new SingleFileOutputValidator('b'));
      await cluster.putTestData('a');
      const deployment = await cluster.deployFlow(
        GetFile('/tmp/input')
          .to(ReplaceText({ searchValue: 'a', replacementValue: 'b' }))
          .to(PutFile('/tmp/output')),
      );
      await cluster.assertOutput(PATIENT);
      expect((await deployment.provenance()).map(({ type, component }) => `${type} ${component}`)).toEqual([
        'RECEIVE GetFile',
        'CONTENT_MODIFIED ReplaceText',
        'SEND PutFile',
        'DROP PutFile',
      ]);
    });

    test('few, many and penalized FlowFiles are all received, in order', async () => {
      const flow = PutFile('/tmp/output').configure({ penaltyDuration: '1 sec' });
      await using cluster = target.cluster();
      const deployment = await cluster.deployFlow(flow);
      for (const [batch, count] of [2, 250, 3].entries()) {
        const names = Array.from({ length: count }, (_, index) => `${batch}-${index}`);
        await deployment.send(
          'PutFile',
          names.map((filename) => ({ content: filename, attributes: { filename } })),
        );
        expect((await deployment.receive('PutFile', { count, ...PATIENT })).map(({ text }) => text)).toEqual(names);
      }
      await deployment.send('PutFile', Array(150).fill({ content: 'again', attributes: { filename: '0-0' } }));
      expect(await deployment.receive('PutFile', { relationship: 'failure', ...PATIENT })).toHaveLength(150);
    });

    test('what reaches a public output port can be received, although nobody pulls it', async () => {
      await using cluster = target.cluster();
      const deployment = await cluster.deployFlow(
        merge(LogAttribute().named('A'), LogAttribute().named('B')).to(OutputPort('out')),
      );
      for (const name of ['B', 'A', 'B']) {
        await deployment.send(name, { content: name });
        expect((await deployment.receive('out', PATIENT)).map(({ text }) => text)).toEqual([name]);
      }
      expect((await deployment.logs()).filter(({ component }) => component === 'B')).toHaveLength(2);
    });

    test('nothing can be sent to a source', async () => {
      await using cluster = target.cluster();
      const deployment = await cluster.deployFlow(GetFile('/tmp/input'));
      expect(await failureOf(deployment.send('GetFile', {}))).toContain('takes no input');
    });

    test('a port that is taken fails the deployment', async () => {
      await using cluster = target.cluster();
      expect(await failureOf(cluster.deployFlow(merge(ListenHTTP(9000), ListenHTTP(9000))))).toMatch(
        /ListenHTTP \d.*9000/s,
      );
    });

    test('a service that cannot start fails the deployment', async () => {
      await using cluster = target.cluster();
      const cert = await cluster.putTestResource('server.pem', 'not a certificate');
      const flow = ListenHTTP(4430, { sslContextService: SSLContextService({ cert }).named('Server TLS') });
      expect(await failureOf(cluster.deployFlow(flow))).toContain('Server TLS');
    });
  },
  ['local', 'nifi'],
);

onEach(
  (target) => {
    test('a group that takes one FlowFile at a time passes them all', async () => {
      const inside = InputPort('in')
        .to(UpdateAttribute({ seen: 'yes' }))
        .to(OutputPort('out'));
      const group = ProcessGroup('One by one', inside, { flowFileConcurrency: 'SINGLE_FLOWFILE_PER_NODE' });
      await using cluster = target.cluster();
      const deployment = await cluster.deployFlow(group.to(LogAttribute()));
      await deployment.send('in', [{}, {}, {}]);
      expect(await deployment.receive('LogAttribute', PATIENT)).toHaveLength(3);
    });

    test('relationships that only NiFi knows of are found, and chained services are enabled', async () => {
      const registry = ControllerService('VolatileSchemaCache');
      const reader = ControllerService('JsonTreeReader', { 'schema-inference-cache': registry });
      const convert = Processor('ConvertRecord', {
        'Record Reader': reader,
        'Record Writer': ControllerService('CSVRecordSetWriter'),
      });
      const command = Processor('ExecuteStreamCommand', {
        'Command Path': 'cat',
        'Output Destination Attribute': 'said',
      });
      await using cluster = target.cluster();
      const deployment = await cluster.deployFlow(convert.to(command));
      await deployment.send('ConvertRecord', { content: '{"a":1}' });
      const [{ attributes }] = await deployment.receive('ExecuteStreamCommand', {
        relationship: 'original',
        count: 1,
        ...PATIENT,
      });
      expect(attributes.said).toBe('a\n1\n');
    });

    test('a secret shows in no error', async () => {
      await using cluster = target.cluster();
      const flow = GetFile('#{folder}').withParameters({ folder: Secret('/tmp/hunter2') });
      const message = await failureOf(cluster.deployFlow(flow));
      expect(message).toContain('Input Directory');
      expect(message).not.toContain('hunter2');
    });
  },
  ['nifi'],
);
