import { execFileSync } from 'node:child_process';
import {
  defineProcessor,
  EvaluateJsonPath,
  GenerateFlowFile,
  GetFile,
  InvokeHTTP,
  ListFile,
  LocalTestCluster,
  LogAttribute,
  MultiFileOutputValidator,
  NoOutputValidator,
  Processor,
  PutFile,
  RouteOnAttribute,
  SingleFileOutputValidator,
  UpdateAttribute,
} from 'nifi-testkit';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';

const passThrough = GetFile('/tmp/input').to(PutFile('/tmp/output'));
const anything = (count) => new MultiFileOutputValidator(Array(count).fill(/^/));

onEach((target) => {
  test.each([
    ['two output files', ['test', 'test'], 'Received: 2 files'],
    ['content that merely contains the text', ['a test file'], '"a test file"'],
    ['a trailing newline', ['test\n'], '"test\\n"'],
  ])('%s', async (_, inputs, told) => {
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    for (const input of inputs) await cluster.putTestData(input);
    await cluster.deployFlow(passThrough);
    await cluster.assertOutput(anything(inputs.length), PATIENT);

    expect(await cluster.checkOutput({ timeoutMs: 0 })).toBe(false);
    expect(await failureOf(cluster.assertOutput({ timeoutMs: 0 }))).toContain(told);
  });

  test('a late second file fails a check for one file', async () => {
    const late = UpdateAttribute({ filename: 'late' }).to(PutFile('/tmp/output'));
    const conflict = PutFile('/tmp/output').configure({ penaltyDuration: '1 sec' }).route({ failure: late });
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    await cluster.putTestData('test', { name: 'early' });
    await cluster.deployFlow(passThrough.to(conflict));

    expect(await cluster.checkOutput({ timeoutMs: 1500 })).toBe(false);
    await cluster.assertOutput(anything(2), PATIENT);
  });

  test('a hidden second file fails a check for one file', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    await cluster.putTestData('test');
    await cluster.deployFlow(passThrough.to(UpdateAttribute({ filename: '.hidden' })).to(PutFile('/tmp/output')));
    await cluster.assertOutput(anything(2), PATIENT);
    expect(await failureOf(cluster.assertOutput({ timeoutMs: 0 }))).toContain('not expected');
  });

  test('a check for no output fails while no flow was deployed', async () => {
    await using cluster = target.cluster(new NoOutputValidator());
    expect(await failureOf(cluster.assertOutput({ timeoutMs: 0 }))).toContain('no flow has been deployed');
  });

  test('a check for no output fails while the flow never ran', async () => {
    await using cluster = target.cluster(new NoOutputValidator());
    await cluster.deployFlow(GenerateFlowFile().schedule({ cron: '1 1 1 29 2 ?' }).to(PutFile('/tmp/output')));
    expect(await failureOf(cluster.assertOutput(BRIEF))).toContain('GenerateFlowFile never ran');
  });

  test('a check for no output fails while the flow never read its input', async () => {
    await using cluster = target.cluster(new NoOutputValidator());
    await cluster.putTestData('test', { name: 'elsewhere/a.txt' });
    await cluster.putTestResource('empty/.keep', '');
    await cluster.deployFlow(GetFile('/tmp/resources/empty').to(PutFile('/tmp/output')));
    expect(await failureOf(cluster.assertOutput(BRIEF))).toContain('/tmp/input/elsewhere/a.txt');
  });

  test('no output passes once the input was read and filtered out', async () => {
    const filter = RouteOnAttribute({ wanted: "${filename:equals('b')}" }).route({ wanted: PutFile('/tmp/output') });
    await using cluster = target.cluster(new NoOutputValidator());
    await cluster.putTestData('test', { name: 'a' });
    await cluster.deployFlow(GetFile('/tmp/input').to(filter));
    await cluster.assertOutput(PATIENT);
  });

  const renamed = GetFile('/tmp/input')
    .to(UpdateAttribute({ filename: 'same' }))
    .to(PutFile('/tmp/output'));

  test.each([false, true])('a second input under one name is lost (at least: %s)', async (atLeast) => {
    await using cluster = target.cluster(new MultiFileOutputValidator(['test'], { atLeast }));
    await cluster.putTestData('test');
    await cluster.putTestData('test');
    await cluster.deployFlow(renamed);
    const explanation = await failureOf(cluster.assertOutput(PATIENT));
    expect(explanation.split('\n')[0]).toContain('1 FlowFile lost on "failure" of PutFile');
    expect(explanation).toContain('.terminate');
  });

  test('the test may say that it expects the loss', async () => {
    await using cluster = target.cluster(new SingleFileOutputValidator('test'));
    await cluster.putTestData('test');
    await cluster.putTestData('test');
    await cluster.deployFlow(renamed.terminate('failure'));
    await cluster.assertOutput(PATIENT);
  });

  test('an agent that dies ends the check, with its exit code and last lines', async () => {
    await using cluster = target.cluster(anything(2));
    await cluster.putTestData('test', { name: 'last-words' });
    const agent = await cluster.deployFlow(GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output')), {
      name: 'agent',
    });
    await cluster.assertOutput(anything(1), PATIENT);

    // Longer than the test may take, so only the death can end it.
    const checking = cluster.assertOutput({ timeoutMs: 3_600_000 }).catch((error) => error);
    const container = await agent.containerId();
    if (container) execFileSync('docker', ['kill', container]);
    else await agent.kill();

    const { message, details } = await checking;
    expect(message).toContain('"agent" exited with code 137');
    expect(details.lastLines.length).toBeGreaterThan(0);
    expect(message).toContain(details.lastLines.at(-1));
  });

  test('an exact check of a flow that never rests fails, and says why', async () => {
    const flow = GenerateFlowFile({ customText: 'x' })
      .schedule({ period: '5 millis' })
      .to(UpdateAttribute({ filename: 'same' }))
      .to(PutFile('/tmp/output', { conflictResolutionStrategy: 'ignore' }));
    await using cluster = target.cluster(new SingleFileOutputValidator('x'));
    await cluster.deployFlow(flow);
    await cluster.assertOutput(new MultiFileOutputValidator(['x'], { atLeast: true }), PATIENT);
    expect(await failureOf(cluster.assertOutput(BRIEF))).toContain('did not go quiet');
  });
});

onEach(
  (target) => {
    test('a FlowFile that expires in a queue is a loss', async () => {
      const conflict = PutFile('/tmp/output').configure({ penaltyDuration: '300 millis' });
      const flow = passThrough.to(conflict.route({ failure: LogAttribute() }, { flowFileExpiration: '250 millis' }));
      await using cluster = target.cluster(new SingleFileOutputValidator('test'));
      await cluster.deployFlow(flow);
      await cluster.putTestData('test');
      expect(await failureOf(cluster.assertOutput(PATIENT))).toContain(
        '1 FlowFile expired in the queue before LogAttribute',
      );
    });

    test('a source that polls rarely is waited for while it has input to read', async () => {
      await using cluster = target.cluster(new SingleFileOutputValidator('one'));
      await cluster.putTestData('one');
      await cluster.deployFlow(GetFile('/tmp/input', { pollingInterval: '500 millis' }).to(PutFile('/tmp/output')));
      await cluster.assertOutput(PATIENT);
      await cluster.putTestData('two');
      expect(await cluster.checkOutput({ timeoutMs: 1000 })).toBe(false);
    });

    test.each([
      ['cron', GetFile('/tmp/input').schedule({ cron: '* * * * * ?' })],
      ['a parameter', GetFile('/tmp/input').schedule({ period: '#{often}' }).withParameters({ often: '500 millis' })],
    ])('so is a source that is scheduled by %s', async (_, source) => {
      await using cluster = target.cluster();
      await cluster.putTestData('one');
      const flow = await cluster.deployFlow(source.to(PutFile('/tmp/output')));
      await flow.receive('PutFile', { count: 1, ...PATIENT });
      await cluster.putTestData('two');
      expect(await flow.receive('PutFile', PATIENT)).toHaveLength(1);
    });

    test('so is a source whose folder another part of the flow fills', async () => {
      const stage = '/tmp/resources/stage';
      await using cluster = target.cluster();
      await cluster.putTestResource('stage/.keep', '');
      const late = GetFile(stage, { pollingInterval: '700 millis' }).to(LogAttribute());
      const flow = await cluster.deployFlow([GetFile('/tmp/input').to(PutFile(stage)), late]);
      await cluster.putTestData('test');
      expect(await flow.receive('LogAttribute', PATIENT)).toHaveLength(1);
    });

    test('the one run of a ListFile finds what was put just before', async () => {
      await using cluster = target.cluster();
      await cluster.putTestData('test');
      const flow = await cluster.deployFlow(ListFile({ inputDirectory: '/tmp/input' }).schedule({ period: '1 day' }));
      expect(await flow.receive('ListFile', PATIENT)).toHaveLength(1);
    });

    test('no output proves nothing of a source that only fails, unless the test expects that', async () => {
      const source = InvokeHTTP('http://localhost:1/').schedule({ period: '1 day' });
      {
        await using cluster = target.cluster(new NoOutputValidator());
        await cluster.deployFlow(source.terminate('Failure').to(PutFile('/tmp/output')));
        await cluster.assertOutput(PATIENT);
      }
      await using other = target.cluster(new NoOutputValidator());
      await other.deployFlow(source.to(PutFile('/tmp/output')));
      expect(await failureOf(other.assertOutput(PATIENT))).toContain('InvokeHTTP logged an error');
    });

    test('no output proves nothing of a flow that nothing enters', async () => {
      await using cluster = target.cluster(new NoOutputValidator());
      await cluster.deployFlow(passThrough, { without: ['GetFile'] });
      expect(await failureOf(cluster.assertOutput({ timeoutMs: 1000 }))).toContain('no flow has a source that runs');
    });

    test('a property named "failure" does not excuse that relationship', async () => {
      const extract = EvaluateJsonPath({ destination: 'flowfile-attribute', failure: '$.failure' });
      await using cluster = target.cluster(new NoOutputValidator());
      await cluster.putTestData('no JSON');
      await cluster.deployFlow(GetFile('/tmp/input').to(extract).to(PutFile('/tmp/output')));
      expect(await failureOf(cluster.assertOutput(PATIENT))).toContain('lost on "failure" of EvaluateJsonPath');
    });

    test('a route that the flow names "errors" is an ordinary end', async () => {
      await using cluster = target.cluster(new NoOutputValidator());
      await cluster.putTestData('test');
      await cluster.deployFlow(GetFile('/tmp/input').to(RouteOnAttribute({ errors: '${filename:notNull()}' })));
      await cluster.assertOutput(PATIENT);
    });
  },
  ['local', 'nifi'],
);

onEach(
  (target) => {
    test('a source that is still at work keeps the cluster from being quiet', async () => {
      const slow = Processor('ExecuteProcess', {
        Command: 'sh',
        'Command Arguments': '-c|sleep 1; printf late',
        'Argument Delimiter': '|',
      });
      await using cluster = target.cluster(new NoOutputValidator());
      await cluster.deployFlow(slow.schedule({ period: '1 day' }).to(PutFile('/tmp/output')));
      expect(await cluster.checkOutput({ timeoutMs: 1500 })).toBe(false);
      await cluster.assertOutput(new SingleFileOutputValidator('late'), PATIENT);
    });
  },
  ['nifi'],
);

test('a FlowFile that a source keeps between its runs keeps the cluster from being quiet', async () => {
  const Hoard = defineProcessor({
    name: 'Hoard',
    relationships: { success: 'Never reached' },
    onScheduled: (context) => context.newSession().create(),
    onTrigger() {},
  });
  await using cluster = new LocalTestCluster(new NoOutputValidator());
  await cluster.deployFlow(Hoard().to(PutFile('/tmp/output')));
  expect(await failureOf(cluster.assertOutput(BRIEF))).toContain('1 FlowFile held by Hoard');
});
