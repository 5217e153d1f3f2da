import { project } from './support/project';
import { onEach } from './support/targets';

const { node, runJest } = project();
const FAILED = 'The last look at the cluster failed:';
const LOST = `${FAILED} 1 FlowFile lost on "not.found" of FetchFile`;
const IN_REAL_TIME = { 'loses what a generator made, in real time': LOST, 'never rests, in real time': '' };

onEach(
  (target) => {
    test('with no runner, disposal prints what no check has shown, and fails the process', () => {
      const { status, stdout, output } = node(['last-look.script.js', target.name], process.env);
      expect(output).toMatch(/^\{/m);
      expect(JSON.parse(stdout)).toEqual({
        'never checks': LOST,
        'logs an error': `${FAILED} In logged an error that no failed FlowFile accounts for`,
        'loses after its last check': LOST,
        'leaves a bin to an at-least check': LOST,
        'was shown the loss': '',
        ...IN_REAL_TIME,
        ...(target.name === 'nifi' && { 'loses after a slow program, on NiFi': LOST }),
        'never rests': '',
        'retries for ever': '',
      });
      expect(status).toBe(1);
    });
  },
  ['local', 'embedded', 'nifi'],
);

onEach(
  (target) => {
    test('disposal stops the generators, and waits for what they have made', () => {
      expect(JSON.parse(node(['last-look.script.js', target.name], process.env).stdout)).toEqual(IN_REAL_TIME);
    });
  },
  ['minifi-cpp'],
);

test('every careless test fails, for its own reason', () => {
  const { stdout } = runJest(['careless.case', '--json']);
  const results = JSON.parse(stdout).testResults[0].assertionResults;
  const UNAWAITED = 'Await every call';
  const reasons = {
    assertOutput: UNAWAITED,
    checkOutput: UNAWAITED,
    receive: UNAWAITED,
    eventually: UNAWAITED,
    'checkOutput that has ended': 'the test never awaited it',
    'a result in a variable that nothing reads': 'The test ignores what checkOutput gives',
    received: LOST,
    'received at least': LOST,
    matched: 'lost on "not.found"',
    'empty text in a log': 'Empty text is in every log line',
    'no output, of input in a misspelled folder': 'none of them reads /data/inobx/a.csv',
    'an expect with no matcher in eventually': 'no matcher',
    'a mock whose expect fails after the last check': `${FAILED} The mock "PutFile" failed`,
    'a send that is not awaited': LOST,
    'a failure written by a PutFile that ignores it':
      '1 FlowFile lost on "not.found" of FetchFile, which led only to PutFile',
    'no output, of an upload to a misspelled path': 'gate:8081/contentListner answered 40',
    'an error text among records': 'has no records, only "Service Unavailable"',
    'a loss after an advance': `${FAILED} 2 FlowFiles lost`,
  };
  expect(Object.fromEntries(results.map(({ title, failureMessages }) => [title, failureMessages.join()]))).toEqual(
    Object.fromEntries(Object.entries(reasons).map(([title, reason]) => [title, expect.stringContaining(reason)])),
  );
});

test('under a runner, disposal fails the test beside its own error', () => {
  const { output } = runJest(['last-look.case']);
  expect(output).toContain('2 failed, 2 total');
  expect(output).toContain('an error of its own');
  expect(output.split(LOST)).toHaveLength(3);
});
