import { setTimeout as sleep } from 'node:timers/promises';
import {
  defineProcessor,
  defineService,
  Funnel,
  GenerateFlowFile,
  GetFile,
  JsonRecordSetWriter,
  ListenHTTP,
  LocalTestCluster,
  MultiFileOutputValidator,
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

const out = () => PutFile('/tmp/output');
const missing = () => Processor('FetchFile', { 'File to Fetch': '/tmp/nope' });
const complain = Processor('LogMessage', { 'log-level': 'error', 'log-message': '${say}' }).named('Complain');
const say = (text) => ({ attributes: { say: text } });
const STRAY = 'logged an error that no failed FlowFile accounts for';

onEach(
  (target) => {
    describe('an error that no failed FlowFile accounts for', () => {
      test('fails exact and at-least checks, and the message says what to write', async () => {
        await using cluster = target.cluster();
        const flow = await cluster.deployFlow(complain);
        await flow.send('Complain', say('disk is full'));
        for (const wanted of [{ count: 1 }, { atLeast: 1 }]) {
          const message = await failureOf(flow.receive('Complain', { ...wanted, ...PATIENT }));
          expect(message).toMatch(new RegExp(`^receive failed: Complain ${STRAY}\nError: .*disk is full`));
          expect(message).toContain('deploy with { allowErrors: ["Complain"] }');
        }
      });

      test.each([['Complain'], [{ message: /is full/ }]])('is excused by allowErrors: [%p]', async (allowed) => {
        await using cluster = target.cluster();
        const flow = await cluster.deployFlow(complain, { allowErrors: [allowed] });
        await flow.send('Complain', say('disk is full'));
        expect(await flow.receive('Complain', PATIENT)).toHaveLength(1);
      });

      test('is excused by toHaveLogged, and a different one after it is not', async () => {
        await using cluster = target.cluster();
        const flow = await cluster.deployFlow(complain);
        await flow.send('Complain', say('disk is full'));
        await expect(flow).toHaveLogged('disk is full', PATIENT);
        await flow.receive('Complain', { count: 1, ...PATIENT });
        await flow.send('Complain', say('roof is gone'));
        expect(await failureOf(flow.receive('Complain', PATIENT))).toMatch(/Error: .*roof is gone/);
      });

      test('is one of a logger that no failure leads to', async () => {
        await using cluster = target.cluster();
        const fetch = missing()
          .named('Fetch')
          .route({
            'not.found': Processor('LogMessage', { 'log-level': 'error', 'log-message': 'No file' })
              .named('Report')
              .to(out()),
          });
        const flow = await cluster.deployFlow([fetch, complain]);
        await flow.send('Fetch', {});
        await flow.receive('Report', { count: 1, ...PATIENT });
        await flow.send('Complain', say('disk is full'));
        expect(await failureOf(flow.receive('Complain', PATIENT))).toContain(`Complain ${STRAY}`);
      });

      test('is accounted for by a FlowFile that the engine takes back to retry it', async () => {
        await using cluster = target.cluster();
        const retry = {
          relationships: ['not.found'],
          count: 1,
          backoff: 'PENALIZE_FLOWFILE',
          maxBackoffPeriod: '1 min',
        };
        const fetch = Processor('FetchFile', { 'File to Fetch': '/tmp/resources/late' }).configure({ retry });
        const flow = await cluster.deployFlow(fetch);
        await flow.send('FetchFile', {});
        await flow.receive('FetchFile', { count: 0, waiting: ['FetchFile'], ...PATIENT });
        await cluster.putTestResource('late', 'here');
        expect(await flow.receive('FetchFile', PATIENT)).toMatchObject([{ text: 'here' }]);
      });

      test('may be a client that a listener forbids', async () => {
        await using cluster = target.cluster(new NoOutputValidator());
        const [server, client] = [await cluster.certificate('gate'), await cluster.certificate('stranger')];
        const listener = Processor('ListenHTTP', {
          'Listening Port': '8443',
          'SSL Context Service': SSLContextService(server.files),
          'client-authentication': 'REQUIRED',
          'Authorized DN Pattern': 'CN=friend',
        });
        await cluster.deployFlow(listener.to(out()), { name: 'gate' });
        const { status } = await cluster.fetch('https://gate:8443/contentListener', {
          method: 'POST',
          body: 'no',
          tls: client,
        });
        expect(status).toBe(403);
        expect(await failureOf(cluster.assertOutput(PATIENT))).toMatch(
          new RegExp(`ListenHTTP ${STRAY}\nError: .*forbidden`, 'i'),
        );
      });

      test('may be a request that a listener refused', async () => {
        await using cluster = target.cluster(new NoOutputValidator());
        await cluster.deployFlow(ListenHTTP(8081).to(out()), { name: 'gate' });
        const headers = { 'Content-Encoding': 'gzip' };
        const { status } = await cluster.fetch('http://gate:8081/contentListener', {
          method: 'POST',
          body: 'no',
          headers,
        });
        expect(status).toBe(500);
        expect(await failureOf(cluster.assertOutput(PATIENT))).toContain(`ListenHTTP ${STRAY}`);
      });
    });

    test('no output passes after a refused upload whose status the test has read', async () => {
      await using cluster = target.cluster(new NoOutputValidator());
      await cluster.deployFlow(ListenHTTP(8081).to(out()), { name: 'gate' });
      const response = await cluster.fetch('http://gate:8081/elsewhere', { method: 'POST', body: 'a' });
      expect(await failureOf(cluster.assertOutput(BRIEF))).toContain('gate:8081/elsewhere answered 40');
      expect(response.ok).toBe(false);
      await cluster.assertOutput(PATIENT);
    });

    describe('unread input', () => {
      test('fails an exact check that has its output, unless it may wait', async () => {
        await using cluster = target.cluster(new SingleFileOutputValidator('a'));
        await cluster.putTestData('a', { name: 'a.csv' });
        await cluster.putTestData('b', { name: 'b.txt' });
        await cluster.deployFlow(GetFile('/tmp/input', { fileFilter: '.*\\.csv' }).to(out()));
        const message = await failureOf(cluster.assertOutput(PATIENT));
        expect(message).toMatch(/^assertOutput failed: no flow read \/tmp\/input\/b\.txt/);
        expect(message).toContain('check with { waiting: ["GetFile"] }');
        await cluster.assertOutput({ ...PATIENT, waiting: ['GetFile'] });
        await cluster.assertOutput({ ...PATIENT, waiting: ['/tmp/input/b.txt'] });
        expect(await cluster.unreadInput()).toEqual(['/tmp/input/b.txt']);
      });

      test('may be the end of a tailed file, in any folder', async () => {
        await using cluster = target.cluster();
        const path = await cluster.putTestResource('app.log', 'one\n');
        await cluster.putTestResource('other.txt', 'no input');
        const flow = await cluster.deployFlow(Processor('TailFile', { 'File to Tail': path }));
        await flow.receive('TailFile', { count: 1, ...PATIENT });
        await cluster.appendFile(path, 'two');
        expect(await failureOf(flow.receive('TailFile', { timeoutMs: 1500 }))).toContain(`no flow read ${path}`);
        expect(await cluster.unreadInput()).toEqual([path]);
        await cluster.appendFile(path, '\n');
        expect(await flow.receive('TailFile', PATIENT)).toMatchObject([{ text: 'two\n' }]);
        expect(await cluster.unreadInput()).toEqual([]);
      });

      test('may be a file that was renamed into a folder that a flow reads', async () => {
        await using cluster = target.cluster(new SingleFileOutputValidator('a'));
        await cluster.renameFile(await cluster.putTestData('a'), '/tmp/stage/a');
        await cluster.deployFlow(GetFile('/tmp/stage').to(out()));
        await cluster.assertOutput(PATIENT);
        await cluster.renameFile(await cluster.putTestData('b'), '/tmp/stage/.b');
        expect(await failureOf(cluster.assertOutput(PATIENT))).toContain('no flow read /tmp/stage/.b');
      });

      test('is not a file that FetchFile has read, or has moved', async () => {
        await using cluster = target.cluster();
        const [kept, moved] = [await cluster.putTestData('a'), await cluster.putTestData('b')];
        const move = { 'Completion Strategy': 'Move File', 'Move Destination Directory': '/tmp/input/done' };
        const fetch = (path, more = {}) => Processor('FetchFile', { 'File to Fetch': path, ...more });
        const flow = await cluster.deployFlow(fetch(kept).named('Keep').to(fetch(moved, move).named('Move')));
        await flow.send('Keep', {});
        expect(await flow.receive('Move', PATIENT)).toMatchObject([{ text: 'b' }]);
      });
    });

    test('an at-least check serves a penalized FlowFile before it passes', async () => {
      await using cluster = target.cluster(new MultiFileOutputValidator(['a'], { atLeast: true }));
      await cluster.putTestData('a');
      await cluster.deployFlow(
        GetFile('/tmp/input').to([out(), Processor('RetryFlowFile').route({ retry: missing() })]),
      );
      expect(await failureOf(cluster.assertOutput(PATIENT))).toContain('lost on "not.found" of FetchFile');
    });

    test('a wrong count fails as soon as nothing more can come', async () => {
      await using cluster = target.cluster();
      await cluster.putTestData('a');
      const flow = await cluster.deployFlow(GetFile('/tmp/input').to(out()));
      expect(await failureOf(flow.receive('PutFile', { count: 2, ...PATIENT }))).toContain('nothing more can come');
    });

    test('a file that PutFile ignores is not called written', async () => {
      await using cluster = target.cluster(new NoOutputValidator());
      const flow = await cluster.deployFlow(PutFile('/tmp/output', { conflictResolutionStrategy: 'ignore' }));
      await flow.send('PutFile', Array(2).fill({ attributes: { filename: 'day' } }));
      expect(await failureOf(cluster.assertOutput(PATIENT))).toContain(
        '1 FlowFile written by PutFile: /tmp/output/day; it dropped 1 more unwritten: day',
      );
    });

    test('like-named components have their paths in problems, which `without` takes', async () => {
      const tag = () => UpdateAttribute({ a: '#{absent}' }).named('Tag');
      const flow = ['A', 'B'].map((name) => ProcessGroup(name, Funnel().to(tag())));
      await using cluster = target.cluster();
      const without = (await cluster.validateFlow(flow)).map(({ component }) => component);
      expect(without).toEqual(['A/Tag', 'B/Tag']);
      expect(await cluster.validateFlow(flow, { without })).toEqual([]);
    });
  },
  ['local', 'nifi'],
);

onEach(
  (target) => {
    test('an error that names no FlowFile is not accounted for by the failure of a later one', async () => {
      await using cluster = target.cluster();
      // NiFi logs that it could not write to the program, and goes by the exit code alone.
      const program = Processor('ExecuteStreamCommand', {
        'Command Path': 'sh',
        'Command Arguments': '-c|exec <&-; sleep 0.2; exit ${code}',
        'Argument Delimiter': '|',
      });
      const flow = await cluster.deployFlow(program.named('Run').terminate('nonzero status'));
      await flow.send('Run', [
        { content: Buffer.alloc(200_000), attributes: { code: '0' } },
        { attributes: { code: '1' } },
      ]);
      const message = await failureOf(flow.receive('Run', { relationship: 'nonzero status', count: 1, ...PATIENT }));
      expect(message).toMatch(new RegExp(`Run ${STRAY}\\nError: Failed to write`));
    });

    test('a file is not listed because its name is part of a listed one', async () => {
      await using cluster = target.cluster();
      for (const name of ['a.csv', 'data.csv']) await cluster.putTestData('1', { name });
      const properties = { 'Input Directory': '/tmp/input', 'File Filter': 'data.*' };
      const flow = await cluster.deployFlow(
        Processor('ListFile', { ...properties, 'record-writer': JsonRecordSetWriter() }),
      );
      expect(await failureOf(flow.receive('ListFile', PATIENT))).toContain('no flow read /tmp/input/a.csv');
    });

    test('a program that exits with an error fails a check, unless its source is excused', async () => {
      const program = Processor('ExecuteProcess', { Command: 'false' }).schedule({ period: '1 day' });
      await using cluster = target.cluster(new NoOutputValidator());
      await cluster.deployFlow(program.terminate('success'));
      await cluster.assertOutput(PATIENT);
      await cluster.deployFlow(program);
      expect(await failureOf(cluster.assertOutput(PATIENT))).toMatch(/ExecuteProcess logged an error.*\n.*exit code 1/);
    });
  },
  ['nifi'],
);

test("a controller service's error fails a check, unless the test allows it", async () => {
  const Cache = defineService({ name: 'Cache', onEnabled: ({ log }) => ({ get: () => log.error('no entry') }) });
  const Look = defineProcessor({
    name: 'Look',
    properties: { cache: { required: true, service: Cache } },
    relationships: { success: 'All' },
    onTrigger(context, session) {
      for (const flowFile of session.getBatch(1)) {
        context.service('cache').get();
        session.transfer(flowFile, 'success');
      }
    },
  });
  const look = async (allowErrors) => {
    await using cluster = new LocalTestCluster();
    const flow = await cluster.deployFlow(Look({ cache: Cache() }), { allowErrors });
    await flow.send('Look', {});
    return await flow.receive('Look');
  };
  expect(await failureOf(look([]))).toContain(`Cache ${STRAY}`);
  expect(await look(['Cache'])).toHaveLength(1);
});

describe('a check that begins before its input', () => {
  test('waits for it, when it is awaited beside the input', async () => {
    await using cluster = new LocalTestCluster();
    const flow = await cluster.deployFlow(UpdateAttribute({}).named('Tag'));
    const feed = async () => {
      for (const content of ['a', 'b']) await sleep(50).then(() => flow.send('Tag', { content }));
    };
    const [received] = await Promise.all([flow.receive('Tag', { count: 2, ...PATIENT }), feed()]);
    expect(received).toHaveLength(2);
  });

  test('waits for the rest of it, when it is awaited later', async () => {
    await using cluster = new LocalTestCluster();
    const flow = await cluster.deployFlow(UpdateAttribute({}).named('Tag'));
    await flow.send('Tag', {});
    const receiving = flow.receive('Tag', { count: 2, ...PATIENT });
    await sleep(100);
    await flow.send('Tag', {});
    expect(await receiving).toHaveLength(2);
  });
});

describe('an explanation', () => {
  test('says that a processor is disabled, and that a cron has not fired', async () => {
    await using cluster = new LocalTestCluster(new SingleFileOutputValidator('a'), { now: '2026-01-01T12:00:00Z' });
    const flow = await cluster.deployFlow([
      Funnel()
        .named('In')
        .to(UpdateAttribute({}).named('Tag').configure({ disabled: true })),
      GenerateFlowFile().named('Nightly').schedule({ cron: '0 0 2 * * ?' }),
    ]);
    await flow.send('In', {});
    const message = await failureOf(cluster.assertOutput(BRIEF));
    expect(message).toContain('Tag is disabled.');
    expect(message).toContain('Nightly runs on the cron schedule "0 0 2 * * ?", which has not fired.');
  });

  test('gives like-named components names that the advice can use', async () => {
    const definition = toFlowDefinition([missing().named('One'), missing().named('Two')]);
    const flow = parseFlow(JSON.stringify(definition).replace(/"(One|Two)"/g, '"Fetch"'));
    await using cluster = new LocalTestCluster(new NoOutputValidator());
    const [problem] = await cluster.validateFlow(flow);
    expect(problem!.component).toMatch(/^Fetch \([\w-]+\)$/);
    expect(await cluster.validateFlow(flow, { without: [problem!.component] })).toHaveLength(1);
    expect(await failureOf(cluster.deployFlow(flow))).toMatch(/^The flow(,| cannot)/);
  });

  test('gives a lost FlowFile the path of its component', async () => {
    await using cluster = new LocalTestCluster(new NoOutputValidator());
    const flow = await cluster.deployFlow(['A', 'B'].map((name) => ProcessGroup(name, missing().named('Fetch'))));
    await flow.send('B/Fetch', {});
    const message = await failureOf(cluster.assertOutput());
    expect(message).toContain('lost on "not.found" of B/Fetch');
    expect(message).toContain('{ terminate: { "B/Fetch": "not.found" } }');
  });
});
