import {
  DockerTestCluster,
  GetFile,
  InputPort,
  InvokeHTTP,
  ListenHTTP,
  ListFile,
  LogAttribute,
  merge,
  NamedFilesOutputValidator,
  NoOutputValidator,
  Processor,
  PutFile,
  RemoteProcessGroup,
  SingleFileOutputValidator,
  UpdateAttribute,
  type AnyFlow,
  type Deployment,
  type TestCluster,
} from 'nifi-testkit';
import { failureOf, onEach, PATIENT } from './support/targets';

type Test = (
  cluster: TestCluster,
  deploy: (flow: AnyFlow, options?: object) => Promise<Deployment>,
) => Promise<unknown>;

onEach(
  (target) => {
    // A keeper of its own, so that no other file's test can take the engine between two of ours.
    const docker = { keepWarmMs: 5000 + Math.random(), engine: target.engine };

    /** Runs two tests one after the other. Tells whether the second got the first one's container. */
    async function inTurn(first: Test, second: Test, options = {}) {
      const containers: unknown[] = [];
      for (const body of [first, second]) {
        await using cluster = new DockerTestCluster(undefined, { ...docker, ...options });
        let deployment: Deployment | undefined;
        await body(cluster, async (flow, more) => (deployment = await cluster.deployFlow(flow, more)));
        containers.push(await deployment!.containerId());
      }
      return containers[0] === containers[1] ? 'reused' : 'retired';
    }

    const passThrough = GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output'));
    const movesOnlyItsOwn: Test = async (cluster, deploy) => {
      await cluster.putTestData('second');
      await deploy(passThrough);
      await cluster.assertOutput(new SingleFileOutputValidator('second'), PATIENT);
    };

    test('queued FlowFiles, unread input and old output are gone', async () => {
      const stuck: Test = async (cluster, deploy) => {
        const conflict = PutFile('/tmp/output').configure({ penaltyDuration: '1 hour' });
        await cluster.putTestData('first');
        const flow = await deploy(
          GetFile('/tmp/input')
            .schedule({ period: '1 day' })
            .to(PutFile('/tmp/output'))
            .to(conflict.route({ failure: LogAttribute() })),
        );
        await flow.receive('PutFile 2', { relationship: 'failure', atLeast: 1, ...PATIENT });
        await cluster.putTestData('unread');
      };
      expect(await inTurn(stuck, movesOnlyItsOwn)).toBe('reused');
    });

    test('processor state is not inherited', async () => {
      const lists: Test = async (cluster, deploy) => {
        await cluster.putTestData('x', { name: 'same' });
        const flow = await deploy(ListFile({ inputDirectory: '/tmp/input' }).schedule({ period: '20 millis' }));
        expect(await flow.receive('ListFile', PATIENT)).toHaveLength(1);
      };
      expect(await inTurn(lists, lists)).toBe('reused');
    });

    test('resources, and files elsewhere under /tmp, are gone', async () => {
      const writes: Test = async (cluster, deploy) => {
        await cluster.putTestResource('key.pem', 'first');
        await cluster.putTestData('first');
        await deploy(GetFile('/tmp/input').to(PutFile('/tmp/elsewhere')));
        await cluster.assertOutput(new NoOutputValidator(), PATIENT);
      };
      const looks: Test = async (cluster, deploy) => {
        expect(await failureOf(cluster.readFile('/tmp/resources/key.pem'))).toContain('no such file');
        expect(await failureOf(deploy(GetFile('/tmp/elsewhere')))).toContain('/tmp/elsewhere');
        await movesOnlyItsOwn(cluster, deploy);
      };
      expect(await inTurn(writes, looks)).toBe('reused');
    });

    test('a file written outside /tmp is gone', async () => {
      const folder = '/dev/shm/kept';
      const writes: Test = async (cluster, deploy) => {
        await cluster.putTestData('first');
        await deploy(GetFile('/tmp/input').to(PutFile(folder)));
        await cluster.assertOutput(new SingleFileOutputValidator('first'), PATIENT);
      };
      const looks: Test = async (cluster, deploy) => {
        await deploy(GetFile(folder).to(PutFile('/tmp/output')));
        await cluster.assertOutput(new NoOutputValidator(), PATIENT);
      };
      await inTurn(writes, looks);
    });

    test('a bound port is free, and a name means the new deployment or nothing', async () => {
      const listens: Test = async (cluster, deploy) => {
        const flow = await deploy(
          merge(ListenHTTP(9000), InvokeHTTP('http://first:9000/contentListener', { method: 'POST' })),
          { name: 'first' },
        );
        await flow.send('InvokeHTTP', { content: 'x' });
        await flow.receive('ListenHTTP', { count: 1, ...PATIENT });
      };
      const callsTheOldName: Test = async (cluster, deploy) => {
        const flow = await deploy(
          merge(ListenHTTP(9000), InvokeHTTP('http://first:9000/contentListener', { method: 'POST' })),
          { name: 'second' },
        );
        await flow.send('InvokeHTTP', { content: 'x' });
        const [failed] = await flow.receive('InvokeHTTP', { relationship: 'Failure', count: 1, ...PATIENT });
        expect(failed.attributes['invokehttp.java.exception.class']).toContain('UnknownHost');
      };
      expect(await inTurn(listens, callsTheOldName)).toBe('reused');
    });

    test.each(['RAW', 'HTTP'] as const)(
      'public port names and site-to-site peers start anew (%s)',
      async (transport) => {
        const transfers =
          (content): Test =>
          async (cluster, deploy) => {
            const port = InputPort('same-name', RemoteProcessGroup('http://centre:8080/nifi', { transport }));
            await cluster.putTestData(content);
            await deploy(merge(GetFile('/tmp/input').to(port), port.to(PutFile('/tmp/output'))), { name: 'centre' });
            await cluster.assertOutput(new SingleFileOutputValidator(content), PATIENT);
          };
        expect(await inTurn(transfers('first'), transfers('second'))).toBe('reused');
      },
    );

    test('a parameter has its new value', async () => {
      const uses =
        (value): Test =>
        async (_, deploy) => {
          const flow = await deploy(UpdateAttribute({ value: '#{value}' }).withParameters({ value }));
          await flow.send('UpdateAttribute', {});
          expect((await flow.receive('UpdateAttribute', PATIENT))[0].attributes.value).toBe(value);
        };
      expect(await inTurn(uses('first'), uses('second'))).toBe('reused');
    });

    test("logs, bulletins, losses and provenance are the new flow's alone", async () => {
      const fails: Test = async (cluster, deploy) => {
        await cluster.putTestData('first', { name: 'first-file' });
        const flow = await deploy(passThrough.to(PutFile('/tmp/output')));
        expect(await cluster.checkOutput(new SingleFileOutputValidator('first'), PATIENT)).toBe(false);
        expect(JSON.stringify(await flow.provenance())).toContain('first-file');
      };
      const reads: Test = async (cluster, deploy) => {
        let flow;
        await movesOnlyItsOwn(cluster, async (each) => (flow = await deploy(each)));
        expect(JSON.stringify([await flow.logs(), await flow.provenance()])).not.toContain('first-file');
      };
      expect(await inTurn(fails, reads)).toBe('reused');
    });

    test("an expression's counter starts from zero", async () => {
      const counts: Test = async (_, deploy) => {
        const flow = await deploy(UpdateAttribute({ number: '${nextInt()}' }));
        await flow.send('UpdateAttribute', {});
        expect((await flow.receive('UpdateAttribute', PATIENT))[0].attributes.number).toBe('0');
      };
      await inTurn(counts, counts);
    });

    if (target.engine === 'embedded') {
      test('an engine in which the test ran a command is retired', async () => {
        const runs: Test = async (_, deploy) => (await deploy(passThrough)).exec(['node', '-e', '']);
        expect(await inTurn(runs, movesOnlyItsOwn)).toBe('retired');
      });

      test('a cluster that is disposed in the middle of a deployment leaves its sandbox to no other test', async () => {
        const cluster = new DockerTestCluster(undefined, docker);
        await cluster.putTestData('first');
        const deploying = cluster.deployFlow(passThrough).catch((error) => error.code);
        await cluster.dispose();
        expect(await deploying).toBe('DISPOSED');
        expect(await inTurn(movesOnlyItsOwn, movesOnlyItsOwn)).toBe('reused');
      });

      test('another environment means another engine', async () => {
        const reads =
          (env): Test =>
          async (_, deploy) => {
            const flow = await deploy(UpdateAttribute({ seen: '${STAGE}' }), { env });
            await flow.send('UpdateAttribute', {});
            expect((await flow.receive('UpdateAttribute', PATIENT))[0].attributes.seen).toBe(env?.STAGE ?? '');
          };
        expect(await inTurn(reads({ STAGE: 'first' }), reads(undefined))).toBe('retired');
      });

      test("isolation: 'fresh' gives a new container", async () => {
        expect(await inTurn(movesOnlyItsOwn, movesOnlyItsOwn, { isolation: 'fresh' })).toBe('retired');
      });

      test('clusters that run at once do not see each other', async () => {
        const contents = ['one', 'two', 'three'];
        await Promise.all(
          contents.map(async (content) => {
            await using cluster = new DockerTestCluster(new SingleFileOutputValidator(content), docker);
            await cluster.deployFlow(passThrough, { name: 'same' });
            await cluster.putTestData(content, { name: 'same' });
            await cluster.assertOutput(PATIENT);
          }),
        );
      });
    } else {
      test('a hung child process and a counter go with their flow', async () => {
        const hangs: Test = async (cluster, deploy) => {
          const command = Processor('ExecuteStreamCommand', {
            'Command Path': 'sh',
            'Command Arguments': '-c|while sleep 0.01; do echo first > /tmp/output/intruder; done',
            'Argument Delimiter': '|',
          });
          const flow = await deploy(Processor('UpdateCounter', { 'counter-name': 'seen' }).to(command));
          await flow.send('UpdateCounter', {});
          const written = new NamedFilesOutputValidator({ intruder: /^/ }, { atLeast: true });
          await cluster.assertOutput(written, { ...PATIENT, waiting: ['ExecuteStreamCommand'] });
        };
        const looks: Test = async (cluster, deploy) => {
          await movesOnlyItsOwn(cluster, (flow) => deploy(flow, { name: 'nifi' }));
          expect(await (await cluster.fetch('http://nifi:8080/nifi-api/counters')).text()).not.toContain('seen');
        };
        expect(await inTurn(hangs, looks)).toBe('reused');
      });
    }
  },
  ['embedded', 'nifi'],
);
