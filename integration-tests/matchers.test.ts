import { join } from 'node:path';
import {
  GenerateFlowFile,
  GetFile,
  LocalTestCluster,
  LogAttribute,
  NoOutputValidator,
  PutFile,
  Secret,
  SingleFileOutputValidator,
  UpdateAttribute,
} from 'nifi-testkit';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';
import { typeCheck } from './support/type-check';

const NOW = { timeoutMs: 0 };
const tagged = GetFile('/tmp/input')
  .to(UpdateAttribute({ region: 'eu' }).named('Tag'))
  .to(LogAttribute())
  .to(PutFile('/tmp/output'));

onEach((target) => {
  test('each matcher waits, passes and fails, and so does its negation', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    const flow = await cluster.deployFlow(tagged);
    await cluster.putTestData('test', { name: 'order-7' });

    await expect(flow).toHaveFlowFile('Tag', {
      content: 'test',
      attributes: { region: 'eu', filename: /^order/ },
      ...PATIENT,
    });
    await expect(flow).toHaveLogged('order-7', PATIENT);
    await expect(cluster).toHaveOutput(undefined, PATIENT);
    await expect(cluster).toHaveOutput([/es/], PATIENT);
    await expect(flow).toHaveFlowFile('Tag', { count: 1, ...PATIENT });
    await expect(cluster).not.toHaveOutput('other', PATIENT);
    await expect(flow).not.toHaveFlowFile('Tag', { attributes: { region: 'us' }, ...PATIENT });
    await expect(flow).not.toHaveFlowFile('PutFile', { relationship: 'failure', ...PATIENT });
    await expect(cluster).not.toHaveLogged(/order-7/, { level: 'error', ...PATIENT });

    expect(await failureOf(expect(cluster).toHaveOutput('text', NOW))).toContain('- text\n  + test');
    expect(await failureOf(expect(cluster).not.toHaveOutput('test', NOW))).toContain('Expected: any other output');
    expect(await failureOf(expect(flow).toHaveFlowFile('Tag', { attributes: { region: 'us' }, ...NOW }))).toContain(
      'Expected: a FlowFile from "success" of Tag with region = "us"\nReceived: 1 FlowFile, 0 matching: "test" and region = "eu"',
    );
    expect(await failureOf(expect(flow).toHaveFlowFile('Tag', { count: 2, ...NOW }))).toContain('exactly 2 FlowFiles');
    expect(await failureOf(expect(flow).not.toHaveFlowFile('Tag', NOW))).toContain('Expected: no FlowFile');
    expect(await failureOf(expect(flow).toHaveLogged('order-8', NOW))).toContain('a log line with "order-8"');
    expect(await failureOf(expect(flow).not.toHaveLogged('order-7', NOW))).toMatch(/Received: \d such line/);
  });
});

const NEGATIONS = {
  toHaveOutput: (cluster, _flow, options) => expect(cluster).not.toHaveOutput('never', options),
  toHaveFlowFile: (_cluster, flow, options) =>
    expect(flow).not.toHaveFlowFile('PutFile', { content: 'never', ...options }),
  toHaveLogged: (cluster, _flow, options) => expect(cluster).not.toHaveLogged('never', options),
};

describe.each(Object.entries(NEGATIONS))('not.%s does not pass', (_, negation) => {
  test('on a dead engine', async () => {
    await using cluster = new LocalTestCluster();
    const flow = await cluster.deployFlow(tagged);
    await flow.kill();
    expect(await failureOf(negation(cluster, flow, PATIENT))).toContain('exited with code 137');
  });

  test('on a busy flow', async () => {
    await using cluster = new LocalTestCluster();
    const put = PutFile('/tmp/output').configure({ penaltyDuration: '1 hour' });
    const same = GenerateFlowFile({ batchSize: 2 })
      .schedule({ period: '1 day' })
      .to(UpdateAttribute({ filename: 'same' }));
    const flow = await cluster.deployFlow(same.to(put).route({ failure: put }));
    await expect(flow).toHaveFlowFile('PutFile', { relationship: 'failure', ...PATIENT });
    expect(await failureOf(negation(cluster, flow, { timeoutMs: 100 }))).toContain(
      '1 FlowFile penalized before PutFile',
    );
  });

  test('after a loss', async () => {
    await using cluster = new LocalTestCluster();
    const flow = await cluster.deployFlow(tagged);
    await flow.send('PutFile', [{ attributes: { filename: 'same' } }, { attributes: { filename: 'same' } }]);
    expect(await failureOf(negation(cluster, flow, PATIENT))).toContain('lost on "failure" of PutFile');
  });

  test('while input is unread', async () => {
    await using cluster = new LocalTestCluster();
    await cluster.putTestData('test', { name: '.hidden' });
    const flow = await cluster.deployFlow(tagged);
    expect(await failureOf(negation(cluster, flow, BRIEF))).toContain('/tmp/input/.hidden');
  });
});

test('a FlowFile on a failure relationship can be matched, and other checks still see the loss', async () => {
  await using cluster = new LocalTestCluster();
  const flow = await cluster.deployFlow(tagged);
  await flow.send(
    'PutFile',
    ['one', 'two'].map((content) => ({ content, attributes: { filename: 'same' } })),
  );
  await expect(flow).toHaveFlowFile('PutFile', { relationship: 'failure', content: 'two', count: 1, ...PATIENT });
  expect(await failureOf(expect(cluster).toHaveOutput('one'))).toContain('lost on "failure"');
});

test('a secret in the log is found, and not shown', async () => {
  await using cluster = new LocalTestCluster();
  const flow = await cluster.deployFlow(tagged.withParameters({ password: Secret('hunter2') }));
  await flow.send('Tag', { attributes: { filename: 'hunter2' } });
  await expect(flow).toHaveLogged('hunter2', { component: 'LogAttribute', ...PATIENT });
  const explanation = await failureOf(expect(flow).not.toHaveLogged('hunter2', NOW));
  expect(explanation).toContain('no log line with "********"');
  expect(explanation).not.toContain('hunter2');
});

test('a secret is not shown in part where a long content is cut short', async () => {
  await using cluster = new LocalTestCluster();
  await cluster.putTestData(`${'x'.repeat(74)}hunter2 and more`);
  await cluster.deployFlow(tagged.withParameters({ password: Secret('hunter2') }));
  await expect(cluster).toHaveOutput(/x/, PATIENT);
  const explanation = await failureOf(expect(cluster).toHaveOutput('other', NOW));
  expect(explanation).toContain('x********"... (90 bytes)');
  expect(explanation).not.toContain('hunt');
});

test.each([
  [(_, flow) => expect(flow).not.toHaveOutput(new NoOutputValidator()), 'needs expect() to be given a cluster'],
  [(_, flow) => expect(Promise.resolve(flow)).not.toHaveFlowFile('Tag'), 'await it first'],
  [(cluster) => expect(cluster).not.toHaveOutput(), 'the cluster has no validator'],
  [(cluster) => expect(cluster).not.toHaveOutput({ timeoutMs: 1 } as any), 'Expected content must be'],
  [(_, flow) => expect(flow).not.toHaveFlowFile('Tagg'), 'Did you mean "Tag"?'],
  [(_, flow) => expect(flow).not.toHaveFlowFile('Tag', { relationship: 'sucess' }), 'Did you mean "success"?'],
  [(_, flow) => expect(flow).not.toHaveFlowFile('Tag', { atributes: {} } as any), 'Did you mean "attributes"?'],
  [
    (_, flow) => expect(flow).not.toHaveFlowFile('Tag', { attributes: { size: 4 as any } }),
    '"size" must be given as text',
  ],
  [(_, flow) => expect(flow).not.toHaveFlowFile('Tag', { count: '1' as any }), 'must be a whole number'],
  [(_, flow) => expect(flow).toHaveFlowFile('Tag', { attributes: new Map() as any }), 'must be an object'],
  [(_, flow) => expect(flow).not.toHaveLogged(undefined as any), 'must be given as text'],
  [(_, flow) => expect(flow).not.toHaveLogged('x', { level: 'debug' as any }), 'There is no level "debug"'],
])('a wrong argument is refused, and does not pass a negation (%#)', async (match, told) => {
  await using cluster = new LocalTestCluster();
  const flow = await cluster.deployFlow(tagged);
  await expect(async () => match(cluster, flow)).rejects.toThrow(told);
});

test('the matchers are typed', () => {
  expect(typeCheck(join(__dirname, '../fixtures/runners/typed.ts'))).toEqual({ status: 0, output: '' });
});
