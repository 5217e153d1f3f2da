import { createHash, randomBytes } from 'node:crypto';
import { connect as connectTls } from 'node:tls';
import {
  Funnel,
  GetFile,
  ListenHTTP,
  LogAttribute,
  NoOutputValidator,
  parseFlow,
  ProcessGroup,
  Processor,
  PutFile,
  SingleFileOutputValidator,
  SSLContextService,
  toFlowDefinition,
  UpdateAttribute,
} from 'nifi-testkit';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

// Watching a flow changes nothing in it, and misses nothing of it.
onEach(
  (target) => {
    test('send adds no attribute, and receive gives the FlowFile that goes on', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(UpdateAttribute({ a: '1' }).to(LogAttribute()));
      const attributes = { filename: 'f', 'ü &=+%': ' 😀\n', empty: '' };
      await flow.send('UpdateAttribute', { content: 'x', attributes });
      const [first] = await flow.receive('UpdateAttribute', { count: 1, ...PATIENT });
      const [second] = await flow.receive('LogAttribute', { count: 1, ...PATIENT });
      expect(first.attributes).toEqual({ ...attributes, a: '1', path: './', uuid: second.attributes.uuid });
      expect(await flow.provenance()).toMatchObject([
        { type: 'ATTRIBUTES_MODIFIED', component: 'UpdateAttribute' },
        { type: 'DROP', component: 'LogAttribute', terminatedOn: 'success' },
      ]);
    });

    test('attributes come back with every code unit', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(UpdateAttribute({ half: '${pair:substring(0, 301)}' }));
      const long = 'a'.repeat(300);
      const attributes = { pair: `${long}😀`, marked: `\ufeff${long}`, controls: '\0\r\n\u007f\u2028"\\' };
      await flow.send('UpdateAttribute', { attributes });
      const [received] = await flow.receive('UpdateAttribute', { count: 1, ...PATIENT });
      expect(received.attributes).toMatchObject({ ...attributes, half: `${long}\ud83d` });
    });

    test('a content of several megabytes comes back whole, between small ones', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(UpdateAttribute({ a: '1' }));
      const contents = [Buffer.from('a'), randomBytes(3_500_001), Buffer.alloc(0), Buffer.from('b')];
      await flow.send(
        'UpdateAttribute',
        contents.map((content) => ({ content })),
      );
      const received = await flow.receive('UpdateAttribute', { count: 4, ...PATIENT });
      expect(received.map(({ content }) => sha256(content))).toEqual(contents.map(sha256));
    });

    test('provenance has more events than NiFi itself keeps', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(UpdateAttribute({ a: '1' }));
      await flow.send(
        'UpdateAttribute',
        Array.from({ length: 5100 }, () => ({})),
      );
      await flow.receive('UpdateAttribute', { count: 5100, ...PATIENT });
      expect(await flow.provenance()).toHaveLength(10_200);
    });

    test('a dead-end funnel keeps its queue, whose back pressure stops the flow', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(
        LogAttribute().route({ success: Funnel().named('Parked') }, { backPressureObjectThreshold: 1 }),
      );
      await flow.send('LogAttribute', [{ content: 'a' }, { content: 'b' }, { content: 'c' }]);
      const received = await flow.receive('LogAttribute', {
        count: 1,
        waiting: ['Parked', 'LogAttribute'],
        ...PATIENT,
      });
      expect(received.map(({ text }) => text)).toEqual(['a']);
      expect(await failureOf(flow.receive('LogAttribute', BRIEF))).toContain('2 FlowFiles queued before LogAttribute');
    });

    test('half an upload keeps the cluster from being quiet', async () => {
      await using cluster = target.cluster();
      await cluster.deployFlow(ListenHTTP(8081).to(PutFile('/tmp/output')), { name: 'gate' });
      const socket = await cluster.connect('gate', 8081);
      socket.write('POST /contentListener HTTP/1.1\r\nHost: gate\r\nContent-Length: 4\r\nExpect: 100-continue\r\n\r\n');
      await new Promise((resolve) => socket.once('data', resolve));
      socket.write('12');
      expect(await failureOf(cluster.assertOutput(new NoOutputValidator(), BRIEF))).toContain('held by ListenHTTP');
      socket.write('34');
      await cluster.assertOutput(new SingleFileOutputValidator('1234'), PATIENT);
      socket.destroy();
    });
  },
  ['local', 'nifi'],
);

onEach(
  (target) => {
    test('a message that waits in a listener for its next run is not passed over', async () => {
      await using cluster = target.cluster();
      const listener = Processor('ListenTCP', { Port: '8081' }).schedule({ period: '1 day' });
      await cluster.deployFlow(listener.to(PutFile('/tmp/output')), { name: 'gate' });
      const socket = await cluster.connect('gate', 8081);
      await new Promise((resolve) => socket.end('hello\n').once('close', resolve).resume());
      expect(await failureOf(cluster.assertOutput(new NoOutputValidator(), BRIEF))).toContain('ListenTCP');
    });

    const closed = (socket, text) => new Promise((resolve) => socket.end(text).once('close', resolve).resume());

    test.each([
      ['ListenTCP', { Port: '8081' }],
      ['ListenSyslog', { Port: '8081', Protocol: 'TCP', 'Parse Messages': 'false' }],
    ])('half a line to %s fails an exact check, on an open connection and a closed one', async (type, properties) => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(Processor(type, properties).to(LogAttribute()), { name: 'gate' });
      const socket = await cluster.connect('gate', 8081);
      socket.write('one\ntw');
      await flow.receive(type, { atLeast: 1, ...PATIENT });
      expect(await failureOf(flow.receive(type, BRIEF))).toContain(`${type} was sent 2 bytes with no delimiter`);
      socket.write('o\n');
      expect(await flow.receive(type, PATIENT)).toMatchObject([{ text: 'two' }]);
      await closed(socket, 'three');
      expect(await failureOf(flow.receive(type, BRIEF))).toContain(`check with { waiting: ["${type}"] }`);
      expect(await flow.receive(type, { waiting: [type], ...PATIENT })).toEqual([]);
    });

    test('so does half a line over TLS, through a forwarded port', async () => {
      await using cluster = target.cluster();
      const { files, ca } = await cluster.certificate('gate');
      const tls = { 'SSL Context Service': SSLContextService(files), 'Client Auth': 'NONE' };
      const flow = await cluster.deployFlow(Processor('ListenTCP', { Port: '8081', ...tls }), { name: 'gate' });
      await closed(connectTls({ ...(await cluster.forward('gate', 8081)), servername: 'gate', ca }), 'one\ntwo');
      await flow.receive('ListenTCP', { atLeast: 1, ...PATIENT });
      expect(await failureOf(flow.receive('ListenTCP', BRIEF))).toContain('ListenTCP was sent 3 bytes');
    });

    test('a line that a listener drops for its length is an error', async () => {
      await using cluster = target.cluster();
      const listener = Processor('ListenTCP', { Port: '8081', 'Receive Buffer Size': '100 B' });
      const flow = await cluster.deployFlow(listener, { name: 'gate' });
      await closed(await cluster.connect('gate', 8081), `${'x'.repeat(200)}\n`);
      expect(await failureOf(flow.receive('ListenTCP', PATIENT))).toContain('ListenTCP logged an error');
    });

    const batched = { flowFileConcurrency: 'SINGLE_FLOWFILE_PER_NODE', flowFileOutboundPolicy: 'BATCH_OUTPUT' };

    test('a group with batch output runs unwatched, and gets only the attributes that NiFi gives', async () => {
      await using cluster = target.cluster();
      const group = ProcessGroup('G', UpdateAttribute({ a: '1' }));
      const definition = toFlowDefinition(GetFile('/tmp/input').to(group).to(PutFile('/tmp/output')));
      Object.assign(definition.flowContents.processGroups[0], batched);
      await cluster.putTestData('a');
      await cluster.putTestData('b');
      const flow = await cluster.deployFlow(parseFlow(JSON.stringify(definition)));
      const received = await flow.receive('PutFile', { count: 2, ...PATIENT });
      for (const { attributes } of received)
        expect(Object.keys(attributes).filter((name) => name.startsWith('batch.output.'))).toHaveLength(1);
    });

    test('a flow whose own group works in batches keeps doing so, also with a component left out', async () => {
      await using cluster = target.cluster();
      const inner = UpdateAttribute({ a: '1' })
        .route({ success: LogAttribute() })
        .to(UpdateAttribute({ b: '1' }).named('B'));
      const definition = toFlowDefinition(Funnel().to(ProcessGroup('G', inner)).to(Funnel()));
      const group = { ...definition.flowContents.processGroups[0], ...batched };
      const flow = await cluster.deployFlow(parseFlow(JSON.stringify({ ...definition, flowContents: group })), {
        without: ['LogAttribute'],
      });
      await flow.send(group.inputPorts[0].name, [{ content: '1' }, { content: '2' }]);
      const received = await flow.receive(group.outputPorts[0].name, { count: 2, ...PATIENT });
      const counts = received.map(({ attributes }) => attributes[`batch.output.${group.outputPorts[0].name}`]);
      expect(counts).toEqual(['1', '1']);
    });
  },
  ['nifi'],
);
