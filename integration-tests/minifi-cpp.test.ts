import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  DockerTestCluster,
  Funnel,
  GenerateFlowFile,
  GetFile,
  InputPort,
  InvokeHTTP,
  ListenHTTP,
  ListFile,
  LocalTestCluster,
  LogAttribute,
  minifiCpp,
  MultiFileOutputValidator,
  NoOutputValidator,
  parseFlow,
  Processor,
  PutFile,
  RemoteProcessGroup,
  ReplaceText,
  RouteOnAttribute,
  Secret,
  SingleFileOutputValidator,
  SSLContextService,
  toMinifiCppConfig,
  UpdateAttribute,
  type AnyFlow,
  type Deployment,
  type DeployOptions,
  type OutputValidator,
  type TestCluster,
} from 'nifi-testkit';
import { poll } from '../src/common/poll';
import * as needs from './support/needs';
import { BRIEF, failureOf, PATIENT } from './support/targets';

const agentCluster = (validator?: OutputValidator) => new DockerTestCluster(validator, { engine: 'minifi-cpp' });
const input = GetFile('/tmp/input');
const output = PutFile('/tmp/output');

async function expectOutput(flow: AnyFlow, validator: OutputValidator, name = 'in', options: DeployOptions = {}) {
  await using cluster = agentCluster(validator);
  await cluster.putTestData('data', { name });
  const deployment = await cluster.deployFlow(flow, options);
  await cluster.assertOutput(PATIENT);
  return await deployment.containerId();
}

needs.suite('deploying to MiNiFi C++', [needs.minifiCpp], () => {
  test.each<[string, AnyFlow, RegExp]>([
    [
      'a setting that it lacks',
      GetFile('/tmp/input', { pathFilter: 'a' }),
      /GetFile: "Path Filter" = "a": MiNiFi C\+\+ has no such setting/,
    ],
    ['a processor that it lacks', Processor('PutDatabaseRecord'), /PutDatabaseRecord: "type".*no such processor/],
    [
      'a value that only the agent checks',
      GetFile('/tmp/input', { batchSize: 'ten' }),
      /GetFile: "Batch Size" = "ten": is not a valid value/,
    ],
    [
      'a processor that fails to start',
      GetFile('/tmp/absent').named('Read'),
      /Read: failed to start: Input Directory "\/tmp\/absent" is not a directory/,
    ],
    [
      'a certificate that is not there',
      input.to(
        InvokeHTTP('https://peer', {
          method: 'POST',
          sslContextService: SSLContextService({ caCert: '/tmp/resources/ca.pem' }),
        }),
      ),
      /cannot open the CA certificate file \/tmp\/resources\/ca.pem/,
    ],
  ])('refuses %s, and takes the next flow', async (_, flow, message) => {
    await using cluster = agentCluster(new SingleFileOutputValidator('data'));
    await expect(cluster.deployFlow(flow)).rejects.toMatchObject({
      code: 'INVALID_FLOW',
      message: expect.stringMatching(message),
    });

    await cluster.putTestData('data');
    await cluster.deployFlow(input.to(output));
    await cluster.assertOutput(PATIENT);
  });

  test("runs the agent's own types beside NiFi's", async () => {
    const flow = input
      .to(minifiCpp.HashContent({ hashAlgorithm: 'MD5' }))
      .to(minifiCpp.UpdateAttribute({ half: '${literal(7):divide(2)}' }))
      .to(ReplaceText({ replacementStrategy: 'Always Replace', replacementValue: '${Checksum} ${half}' }))
      .to(output);
    await expectOutput(flow, new SingleFileOutputValidator('8D777F385D3DFEC8815D20F7496026DC 3.5'));
  });

  test('runs a config.yml that was written for it', async () => {
    const config = toMinifiCppConfig(
      input
        .to(ReplaceText({ searchValue: '\\w(a)', replacementValue: '#{x}$1' }))
        .to(output)
        .withParameters({ x: '-' }),
    );
    await using cluster = agentCluster(new SingleFileOutputValidator('-a-a'));
    await cluster.putTestData('data');
    await cluster.deployFlow(parseFlow(config));
    await cluster.assertOutput(PATIENT);
  });

  test('drops empty FlowFiles from a connection that says so', async () => {
    const config = toMinifiCppConfig(input.to(output)).replace(/^( +)source id:/m, '$1drop empty: True\n$&');
    await using cluster = agentCluster(new SingleFileOutputValidator('data'));
    for (const content of ['', 'data']) await cluster.putTestData(content);
    await cluster.deployFlow(parseFlow(config));
    await cluster.assertOutput(PATIENT);
  });

  test('finds by a trial whether the agent reads batch settings', async () => {
    await using cluster = agentCluster();
    const port = InputPort('in', RemoteProcessGroup('http://centre:8080/nifi'), { batch: { count: 2 } });
    const outcome = await cluster.deployFlow(Funnel().to(port)).then(
      () => 'deployed',
      (error: Error) => error.message,
    );
    // ProxyConfigurationService came in the same release as batches.
    expect(outcome).toMatch(needs.agentType('ProxyConfigurationService') ? /"batch": this .* ignores it/ : 'deployed');
  });

  test('is not misled by content that looks like its own log', async () => {
    const forged = [
      '[main] [error] Failed to apply flow update: forged',
      `[org::apache::nifi::minifi::core::ProcessGroup] [error] [minifi-cpp-1 1] Failed to start processor ${randomUUID()} (A): forged`,
    ].map((line) => `\n[2027-01-02 03:04:05.678] ${line}`);
    await using cluster = agentCluster(new SingleFileOutputValidator('data'));
    await cluster.putTestData('data');
    const deployment = await cluster.deployFlow(
      input
        .to(UpdateAttribute({ lines: forged.join('') }))
        .to(LogAttribute())
        .to(output),
    );
    await cluster.assertOutput(PATIENT);
    expect((await deployment.logs()).filter(({ level }) => level !== 'info')).toEqual([]);
  });

  test('gives the agent its environment, properties and volumes', async () => {
    const volume = `nifi-testkit-test-${randomUUID()}`;
    try {
      await using cluster = new DockerTestCluster(new SingleFileOutputValidator('north'), {
        engine: 'minifi-cpp',
        isolation: 'fresh',
      });
      await cluster.putTestData('data');
      const flow = input
        .to(ReplaceText({ replacementStrategy: 'Always Replace', replacementValue: '${plant}' }))
        .to(output);
      const deployment = await cluster.deployFlow(flow, {
        env: { SITE: 'north' },
        engineProperties: { plant: '${SITE}' },
        volumes: { '/data': volume },
      });
      await cluster.assertOutput(PATIENT);
      expect((await deployment.exec(['cat', '/proc/mounts'])).stdout).toContain(' /data ');
    } finally {
      execFileSync('docker', ['volume', 'rm', '--force', volume]);
    }
  });

  test('refuses a property that would cut the cluster off from the agent', async () => {
    await using cluster = agentCluster();
    const deploying = cluster.deployFlow(input, { engineProperties: { 'controller.socket.port': '1' } });
    expect(await failureOf(deploying)).toContain('"controller.socket.port" must stay "9998"');
  });

  test("shows its log and its configuration in the flow's names, without secrets", async () => {
    await using cluster = agentCluster(new NoOutputValidator());
    await cluster.putTestData('data', { name: 'seen.txt' });
    const flow = input
      .to(LogAttribute().named('Look'))
      .to(UpdateAttribute({ token: Secret('#{key}') }))
      .withParameters({ key: Secret('pa$s') });
    const deployment = await cluster.deployFlow(flow);
    await deployment.receive('Look', { count: 1, ...PATIENT });

    expect(
      (await deployment.logs()).map(({ component, message }) => [component, message.includes('seen.txt')]),
    ).toEqual([
      ['GetFile', true],
      ['Look', true],
    ]);
    expect(await deployment.config()).toMatch(/token: "\*{8}"/);
  });
});

needs.suite('expressions and patterns on MiNiFi C++', [needs.minifiCpp], () => {
  test("give NiFi's results", async () => {
    const expressions = [
      "${s:endsWith('.txt')}",
      '${s:substring(0, 1)}',
      "${s:substringAfter('.')}|${s:substringAfterLast('.')}|${s:substringBefore('.')}|${s:substringBeforeLast('.')}",
      "${s:substringAfter('.txt')}|${s:substringAfterLast('xx')}|${s:substringBeforeLast('.txt'):substringBeforeLast('b')}",
      "${s:substringAfter('é')}|${s:substringAfter('__')}|${s:substringAfterLast('')}|${s:matches('x{300,600}.*')}",
      String.raw`${'$'}{s:matches('\d+|d')}${'$'}{s:matches('(?i)A\W.*')}${'$'}{s:find('[\]^-]')}${'$'}{s:find('[^\w.]')}${'$'}{s:matches('é+')}`,
      String.raw`${'$'}{s:replaceAll('(\w)\.', '\$$1')} ${'$'}{s:replaceFirst('\d+?', '<$0>')}`,
      `costs 5$ or $\${s}: \${s:append('"'):prepend("'")}`,
      "${#{word}:toUpper():append(${s:isEmpty():ifElse('?', #{word})})}",
      "${s:in('d', '12'):or(${absent:notNull()})} ${n:toNumber():plus(1):gt(4)}",
    ];
    const flow = UpdateAttribute(Object.fromEntries(expressions.map((text, index) => [`result.${index}`, text])))
      .named('Evaluate')
      .withParameters({ word: "it's" });
    const subjects = [
      'a.b.txt',
      'd',
      '12',
      '12x',
      'x]',
      'a-b',
      'éé',
      'b.txt.gz',
      '_',
      '.txt',
      `${'x'.repeat(200_000)}.txt`,
    ];
    const resultsOn = async (cluster: TestCluster) => {
      await using _ = cluster;
      const deployment = await cluster.deployFlow(Funnel().named('In').to(flow));
      await deployment.send(
        'In',
        subjects.map((s, n) => ({ attributes: { s, n: `${n}` } })),
      );
      const received = await deployment.receive('Evaluate', { count: subjects.length, ...PATIENT });
      const results = received.map(({ attributes }) => [
        attributes['s'],
        expressions.map((_text, index) => attributes[`result.${index}`]),
      ]);
      return Object.fromEntries(results) as Record<string, string[]>;
    };
    const [onAgent, onEmbedded] = [await resultsOn(agentCluster()), await resultsOn(new LocalTestCluster())];
    // The agent counts bytes where NiFi counts characters.
    for (const results of [onAgent, onEmbedded]) results['éé']!.splice(1, 1);
    expect(onAgent).toEqual(onEmbedded);
  });

  test('route when all conditions match', async () => {
    const route = RouteOnAttribute({
      routingStrategy: "Route to 'match' if all match",
      a: "${filename:startsWith('i')}",
      b: "${filename:endsWith('.txt')}",
    });
    await expectOutput(input.to(route.route({ matched: output })), new SingleFileOutputValidator('data'), 'in.txt');
  });
});

needs.suite('the proof of quiet on MiNiFi C++', [needs.minifiCpp], () => {
  needs.suite('with ListenHTTP', [needs.agentType('ListenHTTP')], () => {
    test('waits for a FlowFile that a processor holds, although no queue shows it', async () => {
      await using cluster = agentCluster(new NoOutputValidator());
      // It takes requests, and gets round to none until tomorrow.
      await cluster.deployFlow(ListenHTTP(8081).schedule({ period: '1 day' }).configure({ concurrentTasks: 1 }), {
        name: 'slow',
      });
      await cluster.putTestData('data');
      const post = InvokeHTTP('http://slow:8081/contentListener', { method: 'POST', socketReadTimeout: '5 min' });
      const sender = await cluster.deployFlow(input.to(post.named('Post')).to(output));
      await sender.receive('GetFile', { atLeast: 1, ...PATIENT });

      // InvokeHTTP rests for a second if its first run finds no FlowFile.
      expect(await failureOf(cluster.assertOutput({ timeoutMs: 2500 }))).toMatch(/held by Post|Post.*held/);
    });
  });

  test('waits for a FlowFile that a processor keeps between its runs', async () => {
    await using cluster = agentCluster(new NoOutputValidator());
    const flow = minifiCpp.DefragmentText({ pattern: '<' }).named('Join');
    const deployment = await cluster.deployFlow(Funnel().named('In').to(flow).to(output));
    await deployment.send('In', { content: 'no end', attributes: { 'TextFragmentAttribute.offset': '0' } });

    expect(await failureOf(cluster.assertOutput(BRIEF))).toContain('Join');
  });

  test('sees a FlowFile that expired in a queue', async () => {
    await using cluster = agentCluster(new NoOutputValidator());
    await cluster.putTestData('data');
    await cluster.deployFlow(
      input.to(LogAttribute().schedule({ cron: '* * * * * ?' }), { flowFileExpiration: '1 ms' }).to(output),
    );

    expect(await failureOf(cluster.assertOutput(PATIENT))).toMatch(/expired/);
  });

  test('keeps the penalty of a FlowFile on a failure branch', async () => {
    await using cluster = agentCluster(new SingleFileOutputValidator('data'));
    await cluster.putTestData('data');
    const post = InvokeHTTP('http://localhost:9/', { method: 'POST' }).configure({ penaltyDuration: '1 hour' });
    const deployment = await cluster.deployFlow(input.to(post.route({ Failure: output })));
    await deployment.receive('GetFile', { atLeast: 1, ...PATIENT });

    expect(await failureOf(cluster.assertOutput({ timeoutMs: 1500 }))).toMatch(/penalized/);
    expect(await cluster.readOutput()).toEqual([]);
  });
});

needs.suite('input on MiNiFi C++', [needs.minifiCpp], () => {
  test('is waited for while a listener holds it until its next run', async () => {
    await using cluster = agentCluster();
    const listener = minifiCpp.ListenTCP({ listeningPort: 7000 }).schedule({ period: '1 sec' });
    const deployment = await cluster.deployFlow(listener.to(output), { name: 'edge' });
    (await cluster.connect('edge', 7000)).end('one\n');
    expect((await deployment.receive('PutFile', PATIENT)).map(({ text }) => text)).toEqual(['one']);
  });

  test('is unread while a listener has half a message, on an open connection and a closed one', async () => {
    await using cluster = agentCluster();
    const listener = minifiCpp.ListenTCP({ listeningPort: 7000, messageDelimiter: '\\r\\n' });
    const deployment = await cluster.deployFlow(listener.to(output), { name: 'edge' });
    const socket = await cluster.connect('edge', 7000);
    socket.write('one\n');
    expect(await failureOf(deployment.receive('PutFile', BRIEF))).toContain(
      'ListenTCP was sent data with no delimiter',
    );
    socket.write('two\r\n');
    expect(await deployment.receive('PutFile', PATIENT)).toMatchObject([{ text: 'one\ntwo' }]);
    await once(socket.end('three').resume(), 'close');
    expect(await failureOf(deployment.receive('PutFile', BRIEF))).toContain(
      'ListenTCP was sent data with no delimiter',
    );
    expect(await deployment.receive('PutFile', { waiting: ['ListenTCP'], ...PATIENT })).toEqual([]);
  });

  needs.suite('with ListenHTTP', [needs.agentType('ListenHTTP')], () => {
    test('fails an exact check while half an upload is open', async () => {
      await using cluster = agentCluster();
      await cluster.deployFlow(ListenHTTP(8081).to(output), { name: 'edge' });
      const socket = await cluster.connect('edge', 8081);
      socket.write('POST /contentListener HTTP/1.1\r\nHost: edge\r\nConnection: close\r\nContent-Length: 4\r\n\r\nda');
      // The agent answers "100 Continue" just before it reads the body.
      await once(socket, 'data');
      expect(await failureOf(cluster.assertOutput(new NoOutputValidator(), BRIEF))).toMatch(
        /held by ListenHTTP|ListenHTTP.*held/,
      );

      socket.write('ta');
      await cluster.assertOutput(new SingleFileOutputValidator('data'), PATIENT);
    });
  });

  test('is read when a tailed file has grown', async () => {
    await using cluster = agentCluster();
    await cluster.putTestData('one\n', { name: 'app.log' });
    const tail = minifiCpp.TailFile({ fileToTail: '/tmp/input/app.log' }).schedule({ period: '1 sec' });
    const deployment = await cluster.deployFlow(tail.to(output));
    await deployment.receive('PutFile', { count: 1, ...PATIENT });
    await cluster.appendFile('/tmp/input/app.log', 'two\n');
    expect((await deployment.receive('PutFile', PATIENT)).map(({ text }) => text)).toEqual(['two\n']);
  });

  test('counts as read once TailFile has read it', async () => {
    await using cluster = agentCluster(new NoOutputValidator());
    await cluster.putTestData('one\n', { name: 'app.log' });
    await cluster.deployFlow(minifiCpp.TailFile({ fileToTail: '/tmp/input/app.log' }).to(LogAttribute()));
    await cluster.assertOutput(PATIENT);
  });
});

needs.suite('taps on MiNiFi C++', [needs.minifiCpp], () => {
  test('leave a FlowFile its age, so that it expires in a later queue', async () => {
    await using cluster = agentCluster();
    const steps = ['a', 'b', 'c', 'd', 'e'].map((name) => UpdateAttribute({ [name]: '1' }).named(name));
    const wait = minifiCpp.RetryFlowFile().configure({ penaltyDuration: '1200 ms' }).named('Wait');
    const after = steps.reduceRight<AnyFlow>(
      (rest, step) => step.to(rest),
      LogAttribute().named('Last').to(output, { flowFileExpiration: '1 sec' }),
    );
    const deployment = await cluster.deployFlow(
      Funnel()
        .named('In')
        .to(wait.route({ retry: after })),
    );
    await deployment.send('In', { attributes: { filename: 'old' } });

    expect(await failureOf(cluster.assertOutput(new NoOutputValidator(), PATIENT))).toMatch(/expired/);
  });

  test('let a funnel with no way out drop what it gets, as the agent does', async () => {
    await using cluster = agentCluster();
    const source = GenerateFlowFile().schedule({ period: '1 ms' });
    const deployment = await cluster.deployFlow(source.to(Funnel().named('End'), { backPressureObjectThreshold: 3 }));
    expect((await deployment.receive('End', { atLeast: 10, ...PATIENT })).length).toBeGreaterThan(9);
  });

  test('so a failure that leads there is lost, whatever may wait', async () => {
    await using cluster = agentCluster(new NoOutputValidator());
    const fetch = minifiCpp.FetchFile({ fileToFetch: '/tmp/nope' }).route({ 'not.found': Funnel().named('Errors') });
    await (await cluster.deployFlow(fetch)).send('FetchFile', {});
    expect(await failureOf(cluster.assertOutput({ waiting: ['Errors'], ...PATIENT }))).toContain('led only to Errors');
  });

  test('fail a check while a failure loop is at its back pressure threshold, and not below it', async () => {
    await using cluster = agentCluster(new NoOutputValidator());
    const again = minifiCpp.RetryFlowFile().configure({ penaltyDuration: '1 hour' });
    const deployment = await cluster.deployFlow(again.route({ retry: again }, { backPressureObjectThreshold: 3 }));
    await deployment.send('RetryFlowFile', [{}, {}]);
    await cluster.assertOutput({ waiting: ['RetryFlowFile'], ...PATIENT });
    await deployment.send('RetryFlowFile', {});
    expect(await failureOf(cluster.assertOutput({ waiting: ['RetryFlowFile'], timeoutMs: 1500 }))).toContain(
      'the queue from RetryFlowFile to RetryFlowFile has reached its back pressure threshold',
    );
  });

  test('give whole copies of FlowFiles that could expire', async () => {
    await using cluster = agentCluster();
    const deployment = await cluster.deployFlow(LogAttribute().to(output, { flowFileExpiration: '1 hour' }));
    const contents = [randomBytes(100_000), Buffer.alloc(0), Buffer.from(' a\r\n')];
    await deployment.send(
      'LogAttribute',
      contents.map((content, n) => ({ content, attributes: { filename: `${n}` } })),
    );

    const received = await deployment.receive('LogAttribute', { count: 3, ...PATIENT });
    expect(received.map(({ content }, n) => content.equals(contents[n]!))).toEqual([true, true, true]);
    expect(received.map(({ attributes: { 'flow.id': _, ...rest } }) => rest)).toEqual(
      ['0', '1', '2'].map((filename) => ({ filename })),
    );
    await cluster.assertOutput(new MultiFileOutputValidator(contents), PATIENT);
  });

  test.each([{}, { flowFileExpiration: '1 hour' }])(
    'let back pressure stop a source at the threshold, with %j',
    async (settings) => {
      await using cluster = agentCluster();
      const never = LogAttribute().schedule({ cron: '0 0 0 1 1 ? 2099' });
      const source = GenerateFlowFile().schedule({ period: '1 ms' });
      const deployment = await cluster.deployFlow(source.to(never, { backPressureObjectThreshold: 5, ...settings }));
      await deployment.receive('GenerateFlowFile', { atLeast: 4, ...PATIENT });

      expect(await failureOf(cluster.assertOutput(new NoOutputValidator(), BRIEF))).toMatch(
        '5 FlowFiles queued before LogAttribute',
      );
    },
  );
});

needs.suite('an error on MiNiFi C++', [needs.minifiCpp], () => {
  const errorsOf = (deployment: Deployment) =>
    poll(
      async () => {
        const errors = (await deployment.logs()).filter(({ level }) => level === 'error');
        return (
          errors.some(({ component }) => component) &&
          errors.map(({ component, message }) => `${component}: ${message}`)
        );
      },
      PATIENT.timeoutMs,
      () => 'No component logged an error.',
    );

  test.each<[string, AnyFlow, RegExp]>([
    [
      'its HTTP client',
      InvokeHTTP('http://localhost:9/', { method: 'POST' }).named('Step'),
      /^Step: curl_easy_perform/,
    ],
    [
      'an exception',
      minifiCpp.PutFile({ directory: '${filename:substring(99)}' }).named('Step'),
      /^Step: Caught Exception/,
    ],
  ])('from %s names the processor', async (_, flow, message) => {
    await using cluster = agentCluster();
    await cluster.putTestData('data', { name: 'in' });
    const deployment = await cluster.deployFlow(input.to(flow));
    expect(await errorsOf(deployment)).toContainEqual(expect.stringMatching(message));
    expect(await failureOf(cluster.assertOutput(new NoOutputValidator(), BRIEF))).toContain('Step');
  });

  test('is accounted for by a failure in its own run, and by no other', async () => {
    await using cluster = agentCluster();
    const fetch = minifiCpp.FetchFile({ fileToFetch: '${to:substring(1)}' }).terminate('not.found');
    const deployment = await cluster.deployFlow(fetch);
    await deployment.send('FetchFile', { attributes: { to: '-/tmp/nope' } });
    await deployment.receive('FetchFile', { relationship: 'not.found', count: 1, ...PATIENT });
    expect(await errorsOf(deployment)).not.toEqual([]);

    await deployment.send('FetchFile', { attributes: { to: '' } });
    expect(await failureOf(deployment.receive('FetchFile', { waiting: ['FetchFile'], timeoutMs: 1500 }))).toMatch(
      /FetchFile logged an error that no failed FlowFile accounts for\nError: Caught Exception/,
    );
  });

  test('is logged for a message that a listener drops', async () => {
    await using cluster = agentCluster();
    const listener = minifiCpp
      .ListenTCP({ listeningPort: 7000, maxSizeOfMessageQueue: 1 })
      .schedule({ period: '1 day' });
    const deployment = await cluster.deployFlow(listener.to(output), { name: 'edge', allowErrors: ['ListenTCP'] });
    (await cluster.connect('edge', 7000)).end('a\nb\nc\n');
    expect(await errorsOf(deployment)).toEqual(['ListenTCP: Queue is full. TCP message ignored.']);
  });
});

needs.suite('probes on MiNiFi C++', [needs.minifiCpp], () => {
  test('carry any content and attributes in order, and leave the FlowFiles on their way', async () => {
    await using cluster = agentCluster();
    const deployment = await cluster.deployFlow(UpdateAttribute({ seen: 'yes' }).named('Mark').to(output));
    const flowFiles = [
      { content: randomBytes(2_000_000), attributes: { filename: 'big', 'a b': 'two\r\nlines', path: 'x/y' } },
      { content: Buffer.alloc(0), attributes: { filename: 'empty', 'naïve.😀': '${filename} #{p} "\\', blank: '' } },
      {
        content: Buffer.from('x'),
        attributes: { filename: 'long', long: 'y'.repeat(100_000), JSONAttributes: 'mine' },
      },
    ];
    await deployment.send('Mark', flowFiles);

    const received = await deployment.receive('Mark', { count: 3, ...PATIENT });
    expect(received.map(({ attributes: { 'flow.id': _, ...rest } }) => rest)).toEqual(
      flowFiles.map(({ attributes }) => ({ ...attributes, seen: 'yes' })),
    );
    expect(received.map(({ content }, index) => content.equals(flowFiles[index]!.content))).toEqual([true, true, true]);
    await cluster.assertOutput(new MultiFileOutputValidator(flowFiles.map(({ content }) => content)), PATIENT);
  });

  test('keep counts, copies and state when further attribute names reload the flow', async () => {
    await using cluster = agentCluster();
    await cluster.putTestData('data');
    const deployment = await cluster.deployFlow(
      ListFile({ inputDirectory: '/tmp/input' })
        .schedule({ period: '0 sec' })
        .to(Funnel().named('All').to(LogAttribute())),
    );
    await deployment.receive('ListFile', { count: 1, ...PATIENT });
    for (const name of ['a', 'a', 'b']) await deployment.send('All', { content: name, attributes: { [name]: '1' } });

    expect((await deployment.receive('All', { count: 4, ...PATIENT })).map(({ text }) => text)).toEqual([
      '',
      'a',
      'a',
      'b',
    ]);
  });

  test('refuse a reload that would run a daily source again', async () => {
    await using cluster = agentCluster();
    const deployment = await cluster.deployFlow(GenerateFlowFile().schedule({ period: '1 day' }).to(output));
    expect(await failureOf(deployment.send('PutFile', {}))).toContain('"GenerateFlowFile" would then run again');
  });
});

needs.suite('a restarted MiNiFi C++', [needs.minifiCpp], () => {
  test('goes on with its flow, its probes and its state', async () => {
    await using cluster = agentCluster();
    await cluster.putTestData('one\n', { name: 'log' });
    const deployment = await cluster.deployFlow(
      minifiCpp.TailFile({ fileToTail: '/tmp/input/log' }).to(Funnel().named('All').to(LogAttribute())),
    );
    await deployment.send('All', { content: 'sent' });
    await deployment.receive('All', { count: 2, ...PATIENT });

    await deployment.restart();
    await cluster.appendFile('/tmp/input/log', 'two\n');
    expect((await deployment.receive('All', { count: 1, ...PATIENT }))[0]!.text).toBe('two\n');
    await deployment.send('All', { content: 'again' });
    expect((await deployment.receive('All', { count: 1, ...PATIENT }))[0]!.text).toBe('again');
  });

  needs.suite('with RocksDB', [needs.agentType('RocksDbStateStorage')], () => {
    test('still has its queues after a kill, if it is durable', async () => {
      await using cluster = agentCluster(new MultiFileOutputValidator(['a', 'b']));
      const gate = minifiCpp
        .FetchFile({ fileToFetch: '/tmp/resources/${filename}', logLevelWhenFileNotFound: 'OFF' })
        .schedule({ period: '20 ms' });
      for (const name of ['a', 'b']) await cluster.putTestData('', { name });
      const deployment = await cluster.deployFlow(input.to(gate.route({ 'not.found': gate })).to(output), {
        durable: true,
      });
      await deployment.receive('GetFile', { atLeast: 2, ...PATIENT });

      await deployment.kill();
      for (const name of ['a', 'b']) await cluster.putTestResource(name, name);
      await deployment.start();
      await cluster.assertOutput(PATIENT);
      expect(await deployment.receive('PutFile', PATIENT)).toHaveLength(2);
    });
  });
});

needs.suite('a reused MiNiFi C++', [needs.minifiCpp], () => {
  const one = new SingleFileOutputValidator('data');

  test('has no FlowFile, state or log line of the flow before', async () => {
    const tail = minifiCpp.TailFile({ fileToTail: '/tmp/input/in', inputDelimiter: 'a' }).to(output);
    const tailed = new MultiFileOutputValidator(['da', 'ta']);
    const first = await expectOutput(tail, tailed);
    {
      await using cluster = agentCluster();
      await cluster.putTestData('stale', { name: 'stale' });
      const deployment = await cluster.deployFlow(input.to(output.schedule({ cron: '0 0 0 1 1 ? 2099' })));
      await deployment.receive('GetFile', { atLeast: 1, ...PATIENT });
    }
    await using cluster = agentCluster(tailed);
    await cluster.putTestData('data', { name: 'in' });
    const deployment = await cluster.deployFlow(tail);
    await cluster.assertOutput(PATIENT);
    expect(await deployment.containerId()).toBe(first);
    expect(JSON.stringify(await deployment.logs())).not.toContain('stale');
  });

  test('has its ports free again', async () => {
    const flow = minifiCpp.ListenTCP({ listeningPort: 8081 });
    const listen = async () => {
      await using cluster = agentCluster();
      return await (await cluster.deployFlow(flow)).containerId();
    };
    expect(await listen()).toBe(await listen());
  });

  test.each<[string, AnyFlow]>([
    [
      'left /tmp by a file name',
      input.to([output, UpdateAttribute({ filename: '../../var/tmp/left' }).to(PutFile('/tmp/output'))]),
    ],
    ['counted with nextInt', input.to(UpdateAttribute({ number: '${nextInt()}' })).to(output)],
  ])('is retired after a flow that %s', async (_, flow) => {
    expect(await expectOutput(flow, one)).not.toBe(await expectOutput(input.to(output), one));
  });
});
