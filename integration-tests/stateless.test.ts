import {
  DockerTestCluster,
  GenerateFlowFile,
  GetFile,
  InputPort,
  LocalTestCluster,
  LogAttribute,
  OutputPort,
  parseFlow,
  ProcessGroup,
  Processor,
  PutFile,
  SingleFileOutputValidator,
  toFlowDefinition,
  UpdateAttribute,
} from 'nifi-testkit';
import * as needs from './support/needs';
import { BRIEF, failureOf, PATIENT } from './support/targets';

const stateless = (contents, settings = {}) =>
  ProcessGroup('Load', contents, { executionEngine: 'STATELESS', ...settings });
const between = (inner, settings = {}) => stateless(InputPort('In').to(inner).to(OutputPort('Out')), settings);
const parse = () => Processor('EvaluateJsonPath', { Destination: 'flowfile-attribute', id: '$.id' }).named('Parse');
const merge = (age) =>
  Processor('MergeContent', { 'Minimum Number of Entries': '10', 'Max Bin Age': age }).named('Merge');
const throwing = () => UpdateAttribute({ n: '${n:toNumber():divide(0)}' }).named('Divide');
const GOOD = { content: '{"id":1}', attributes: { filename: 'good.json' } };
const BAD = { content: 'no JSON', attributes: { filename: 'bad.json' } };

/** Marks a FlowFile, and then parses it. */
function withFailurePort(after = (port) => port) {
  const [failed, parser] = [OutputPort('Failed', undefined, { failure: true }), parse()];
  const inner = InputPort('In')
    .to(UpdateAttribute({ marked: 'yes' }))
    .to(parser.route({ matched: OutputPort('Out'), failure: failed }));
  return [stateless(inner), after(failed)];
}

const nifi = (validator?) => new DockerTestCluster(validator, { engine: 'nifi' });

test('the embedded engine refuses a stateless group, and runs it on the standard engine', async () => {
  await using cluster = new LocalTestCluster();
  expect(await failureOf(cluster.deployFlow(withFailurePort()))).toContain(`deploy with { standardEngine: ["Load"] }`);
  const flow = await cluster.deployFlow(withFailurePort(), { standardEngine: ['Load'] });
  await flow.send('Parse', GOOD);
  expect((await flow.receive('Parse', { count: 1, ...PATIENT }))[0].attributes.id).toBe('1');
});

needs.suite('a stateless group', [needs.nifi], () => {
  test('is watched at its ports, and leaves an engine that the next test can have', async () => {
    const containers: unknown[] = [];
    for (const count of [1, 300]) {
      await using cluster = nifi();
      const flow = await cluster.deployFlow(
        between(parse().to(Processor('ReplaceText', { 'Replacement Value': 'is ${id}' }))),
      );
      const ids = Array.from({ length: count }, (_, id) => id);
      await flow.send(
        'In',
        ids.map((id) => ({ content: JSON.stringify({ id }) })),
      );
      expect((await flow.receive('Out', { count, ...PATIENT })).map(({ text }) => text)).toEqual(
        ids.map((id) => `is ${id}`),
      );
      expect((await flow.receive('In', { count, ...PATIENT }))[0].text).toBe('{"id":0}');
      containers.push(await flow.containerId());
    }
    expect(containers[1]).toBe(containers[0]);
  });

  test('cannot be looked into, except on the standard engine', async () => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(withFailurePort());
    for (const call of [
      () => flow.receive('Parse'),
      () => flow.send('Parse', GOOD),
      () => flow.queued('Parse'),
      () => flow.receive('Out', { waiting: ['Parse'] }),
    ])
      expect(await failureOf(call())).toMatch(
        /"Parse" is inside the stateless group "Load".*standardEngine: \["Load"\]/,
      );
  });

  test('on the standard engine it has no transactions', async () => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(withFailurePort(), { standardEngine: ['Load'] });
    await flow.send('In', BAD);
    const [failed] = await flow.receive('Parse', { relationship: 'failure', count: 1, ...PATIENT });
    expect(failed.attributes.marked).toBe('yes');
  });

  test('a failure port gets the input as it was, and the other transactions commit', async () => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(withFailurePort());
    await flow.send('In', [GOOD, BAD, GOOD]);
    const [failed] = await flow.receive('Failed', { count: 1, ...PATIENT });
    expect([failed.text, failed.attributes.marked]).toEqual(['no JSON', undefined]);
    expect(await flow.receive('Out', PATIENT)).toHaveLength(2);
    expect((await flow.provenance()).filter(({ attributes }) => attributes.filename === 'bad.json')).toEqual([]);
  });

  test.each([
    ['leads nowhere', (port) => port],
    ['leads only to a log', (port) => port.to(LogAttribute())],
  ])('a rollback to a failure port that %s is a loss', async (_, after) => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(withFailurePort(after));
    await flow.send('In', BAD);
    const failure = await failureOf(flow.receive('Out', { count: 0, ...PATIENT }));
    expect(failure).toContain('1 FlowFile lost after a rollback, at the failure port Failed');
    expect(failure).toContain('rolled back the transaction of bad.json, because Parse sent a FlowFile to "failure"');
  });

  test('a rollback is handled if any connection of the failure port writes the FlowFile', async () => {
    await using cluster = nifi(new SingleFileOutputValidator('no JSON'));
    const flow = await cluster.deployFlow(
      withFailurePort((port) => port.to([LogAttribute(), PutFile('/tmp/output'), LogAttribute()])),
    );
    await flow.send('In', BAD);
    await cluster.assertOutput(PATIENT);
    expect(await flow.receive('Failed', PATIENT)).toHaveLength(1);
  });

  test('a failure that is dropped inside a transaction that commits is a loss', async () => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(between(parse()));
    await flow.send('In', BAD);
    expect(await failureOf(flow.receive('Out', { count: 0, ...PATIENT }))).toContain(
      '1 FlowFile lost on "failure" of Parse: bad.json',
    );
  });

  test('an exception is reported as a rollback, and one that is allowed leaves the input queued', async () => {
    const input = { attributes: { n: '1', filename: 'one' } };
    {
      await using cluster = nifi();
      const flow = await cluster.deployFlow(between(throwing()));
      await flow.send('In', input);
      const failure = await failureOf(flow.receive('Out', { count: 0, waiting: ['In'], ...PATIENT }));
      expect(failure).toContain('the stateless group Load rolled back a transaction');
      expect(failure).toMatch(/Rolled back the transaction of one, because Divide threw .*by zero/);
    }
    await using cluster = nifi();
    const flow = await cluster.deployFlow(between(throwing()), { allowErrors: ['Load'] });
    await flow.send('In', input);
    expect(await flow.queued('In')).toMatchObject([input]);
    await flow.receive('Out', { count: 0, waiting: ['In'], ...PATIENT });
  });

  test('a bin ages inside a transaction on the moving clock', async () => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(between(merge('5 min'), { statelessFlowTimeout: '10 min' }));
    await flow.send('In', [{ content: 'a' }, { content: 'b' }]);
    await flow.receive('Out', { count: 0, waiting: ['In'], ...PATIENT });
    await cluster.clock.advance('4 min');
    expect(await flow.queued('In')).toHaveLength(2);
    await flow.receive('Out', { count: 0, waiting: ['In'], ...PATIENT });
    expect((await flow.receive('Out', { count: 1, ...PATIENT }))[0].text).toBe('ab');
  });

  test('a transaction that waits too long times out, and says where', async () => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(between(merge('5 min')));
    await flow.send('In', GOOD);
    const failure = await failureOf(flow.receive('Out', { count: 1, ...PATIENT }));
    expect(failure).toContain('the stateless group Load rolled back a transaction');
    expect(failure).toContain("longer than the group's timeout of 1 min, with FlowFiles at Merge");
  });

  test('a source inside reads its input, and a rollback leaves the file unread', async () => {
    const failed = OutputPort('Failed', undefined, { failure: true });
    await using cluster = nifi();
    const flow = await cluster.deployFlow(
      stateless(GetFile('/tmp/input').to(parse().route({ matched: OutputPort('Out'), failure: failed }))),
    );
    await cluster.putFile('/tmp/input/good.json', GOOD.content);
    expect((await flow.receive('Out', { count: 1, ...PATIENT }))[0].attributes.id).toBe('1');
    await cluster.putFile('/tmp/input/bad.json', BAD.content);
    const failure = await failureOf(flow.receive('Out', { count: 0, ...PATIENT }));
    expect(failure).toContain('Rolled back a transaction, because Parse sent a FlowFile to "failure"');
  });

  test('the next test of the same flow has none of its state', async () => {
    const counting = Processor('UpdateAttribute', {
      'Store State': 'Store state locally',
      'Stateful Variables Initial Value': '0',
      n: "${getStateValue('n'):replaceNull(0):plus(1)}",
    });
    for (let test = 0; test < 2; test++) {
      await using cluster = nifi();
      const flow = await cluster.deployFlow(between(counting));
      await flow.send('In', [{}, {}]);
      expect((await flow.receive('Out', PATIENT)).map(({ attributes }) => attributes.n)).toEqual(['1', '2']);
    }
  });

  test('its sources run on the longest of their periods, whatever their crons say', async () => {
    const every = (period) => GenerateFlowFile().schedule({ period });
    const out = OutputPort('Out');
    await using cluster = nifi();
    const flow = await cluster.deployFlow(
      stateless([every('1 hour').to(out), GenerateFlowFile().schedule({ cron: '0 0 3 * * ?' }).to(out)]),
    );
    await flow.receive('Out', { count: 2, ...PATIENT });
    await cluster.clock.advance('150 min');
    expect(await flow.receive('Out', PATIENT)).toHaveLength(4);
  });

  test('a generator with no period is never quiet, and is stopped with the test', async () => {
    await using cluster = nifi();
    const flow = await cluster.deployFlow(
      stateless(GenerateFlowFile().schedule({ period: '0 sec' }).to(OutputPort('Out'))),
    );
    await flow.receive('Out', { atLeast: 1, ...PATIENT });
    expect(await failureOf(flow.receive('Out', BRIEF))).toContain('the cluster did not go quiet');
  });

  test('what expires before its port is a loss', async () => {
    await using cluster = nifi();
    const stale = Processor('ControlRate', {
      'Rate Control Criteria': 'flowfile count',
      'Maximum Rate': '1',
      'Time Duration': '1 min',
    });
    const flow = await cluster.deployFlow(stale.named('Slow').to(between(parse()), { flowFileExpiration: '30 sec' }));
    await flow.send('Slow', [GOOD, GOOD]);
    expect(await failureOf(flow.receive('Out', { count: 1, ...PATIENT }))).toContain(
      '1 FlowFile expired in the queue before In',
    );
  });

  test('an export whose outermost group is stateless runs, with a mock and a part left out', async () => {
    const port = { public: false };
    const inner = InputPort('In', undefined, port)
      .to(parse())
      .to([OutputPort('Out', undefined, port), LogAttribute().named('Log')]);
    const exported: any = toFlowDefinition(inner);
    exported.flowContents.executionEngine = 'STATELESS';
    await using cluster = nifi();
    const mock = { Parse: () => ({ attributes: { id: 'mocked' } }) };
    const flow = await cluster.deployFlow(parseFlow(JSON.stringify(exported)), { mock, without: ['Log'] });
    await flow.send('In', GOOD);
    expect((await flow.receive('Out', { count: 1, ...PATIENT }))[0].attributes.id).toBe('mocked');
  });

  test('a processor inside that is disabled, or cannot start, fails the deployment', async () => {
    await using cluster = nifi();
    const disabled = cluster.deployFlow(between(parse()), { settings: { Parse: { disabled: true } } });
    expect(await failureOf(disabled)).toContain('Parse: is disabled, but a stateless group runs it');
    await cluster.putFile('/tmp/resources/bad.xsd', 'no schema');
    const broken = between(Processor('ValidateXml', { 'Schema File': '/tmp/resources/bad.xsd' }));
    expect(await failureOf(cluster.deployFlow(broken))).toMatch(/ValidateXml: failed to start: .*prolog/);
  });
});
