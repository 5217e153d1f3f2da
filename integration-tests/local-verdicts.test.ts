import { setTimeout as sleep } from 'node:timers/promises';
import {
  defineProcessor,
  GetFile,
  LocalTestCluster,
  MultiFileOutputValidator,
  PutFile,
  UpdateAttribute,
} from 'nifi-testkit';
import { EmbeddedEngine } from '../dist/engines/embedded/engine';
import { failureOf, PATIENT } from './support/targets';

const START = Date.parse('2026-03-27T12:00:00Z');

describe("a GetFile's polling interval is the default of the flow's version", () => {
  test.each([
    ['2.3.0', false],
    ['2.11.0', true],
  ])('on %s, a second file waits for 30 s: %s', async (version, waits) => {
    await using cluster = new LocalTestCluster(new MultiFileOutputValidator(['a', 'b']), { now: new Date(START) });
    await cluster.putTestData('a');
    const flow = await cluster.deployFlow(GetFile('/tmp/input').named('Get').to(PutFile('/tmp/output')), { version });
    await flow.receive('Get', PATIENT);
    await cluster.putTestData('b');
    await cluster.assertOutput(PATIENT);
    expect(cluster.clock.now().getTime() - START >= 30_000).toBe(waits);
  });
});

describe('a processor that logs an error about a FlowFile', () => {
  const Judge = defineProcessor({
    name: 'Judge',
    relationships: { success: 'Good', failure: 'Bad' },
    onTrigger({ log }, session) {
      for (const flowFile of session.getBatch(1)) {
        log.error(`Could not read ${String(flowFile)}`);
        session.transfer(flowFile, flowFile.attributes.to);
      }
    },
  });
  const judge = async (...ways) => {
    await using cluster = new LocalTestCluster();
    const flow = await cluster.deployFlow(Judge().terminate('failure'));
    await flow.send(
      'Judge',
      ways.map((to) => ({ attributes: { to } })),
    );
    return await flow.receive('Judge', { relationship: ways[0], count: 1, ...PATIENT });
  };

  test('passes if that FlowFile fails', async () => {
    expect(await judge('failure')).toHaveLength(1);
  });

  test.each([[['success']], [['success', 'failure']]])('fails the check if it passes it on: %j', async (ways) => {
    const message = await failureOf(judge(...ways));
    expect(message).toContain('Judge logged an error that no failed FlowFile accounts for');
    expect(message).toContain('Could not read FlowFile[filename=');
  });
});

describe('an error that names no FlowFile', () => {
  const Judge = defineProcessor({
    name: 'Judge',
    relationships: { success: 'Good', failure: 'Bad' },
    async onTrigger({ log }, session) {
      for (const flowFile of session.getBatch(1)) {
        const { to, says, rests } = flowFile.attributes;
        await sleep(1);
        if (says === 'before') log.error('Something broke');
        await sleep(Number(rests ?? 0));
        session.transfer(flowFile, to);
        if (says !== 'after') return;
        session.commit();
        log.error('Something broke');
      }
    },
  });
  const judge = async (settings, ...all) => {
    await using cluster = new LocalTestCluster();
    const flow = await cluster.deployFlow(Judge().configure(settings).terminate('failure'));
    await flow.send(
      'Judge',
      all.map((attributes) => ({ attributes })),
    );
    return await flow.receive('Judge', { relationship: 'failure', count: 1, ...PATIENT });
  };
  const retried = {
    retry: { relationships: ['failure'], count: 2, backoff: 'PENALIZE_FLOWFILE', maxBackoffPeriod: '1 min' },
  };

  test.each([
    ['before', {}],
    ['after', {}],
    ['before', retried],
  ])('is accounted for when its run logs it %s a failure, with %j', async (says, settings) => {
    expect(await judge(settings, { to: 'failure', says })).toHaveLength(1);
  });

  test.each([{}, { concurrentTasks: 2 }, retried])('is not by a failure in another run, with %j', async (settings) => {
    const judging = judge(settings, { to: 'success', says: 'before', rests: 50 }, { to: 'failure', rests: 10 });
    expect(await failureOf(judging)).toContain('Judge logged an error that no failed FlowFile accounts for');
  });
});

test('an error in a retry loop waits for its FlowFile, while another FlowFile of that queue is penalized', async () => {
  const tried = new Set();
  const Flaky = defineProcessor({
    name: 'Flaky',
    input: 'required',
    relationships: { success: 'The second try', failure: 'The first try' },
    async onTrigger({ log }, session) {
      for (const flowFile of session.getBatch(1)) {
        const { uuid, pace } = flowFile.attributes;
        if (tried.has(uuid)) return session.transfer(flowFile, 'success');
        if (pace === 'late' && !tried.has(pace)) {
          // This lap only brings the FlowFile into the loop's queue, behind the penalized one.
          tried.add(pace);
          return session.transfer(flowFile, 'failure');
        }
        tried.add(uuid);
        log.error('The server is busy');
        // Many rounds of the check see the error before its FlowFile has failed.
        if (pace === 'late') await sleep(1000);
        session.penalize(flowFile);
        session.transfer(flowFile, 'failure');
      }
    },
  });
  const flaky = Flaky();
  await using cluster = new LocalTestCluster();
  const flow = await cluster.deployFlow(flaky.route({ failure: flaky }));
  await flow.send('Flaky', [{ attributes: { pace: 'prompt' } }, { attributes: { pace: 'late' } }]);
  expect(await flow.receive('Flaky', { count: 2, ...PATIENT })).toHaveLength(2);
});

describe('beside a GetFile that polls an empty folder every 10 s, an hour takes few jumps', () => {
  const idle = GetFile('/tmp/input').schedule({ period: '10 sec' });
  let jump;
  beforeEach(() => void (jump = jest.spyOn(EmbeddedEngine.prototype, 'jump')));
  afterEach(() => jump.mockRestore());
  const expectFewJumps = () => {
    expect(jump).toHaveBeenCalled();
    expect(jump.mock.calls.length).toBeLessThan(36);
  };

  test('in an advance', async () => {
    await using cluster = new LocalTestCluster();
    await cluster.deployFlow(idle.to(PutFile('/tmp/output')));
    await cluster.clock.advance('1 hour');
    expectFewJumps();
  });

  test('in a check', async () => {
    await using cluster = new LocalTestCluster();
    const flow = await cluster.deployFlow(idle.to(UpdateAttribute({}).named('Hourly').schedule({ period: '1 hour' })));
    await flow.send('Hourly', {});
    await flow.receive('Hourly', { count: 1, ...PATIENT });
    await flow.send('Hourly', {});
    expect(await flow.receive('Hourly', { count: 1, maxSkip: '2 hours', ...PATIENT })).toHaveLength(1);
    expectFewJumps();
  });
});
