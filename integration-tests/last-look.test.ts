import { project } from './support/project';
import { onEach } from './support/targets';

const { node, runJest } = project();
const FAILED = 'The last look at the cluster failed:';
const LOST = `${FAILED} 1 FlowFile lost on "not.found" of FetchFile`;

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
        'never rests': '',
        'retries for ever': '',
      });
      expect(status).toBe(1);
    });
  },
  ['local', 'embedded', 'nifi'],
);

test('under a runner, disposal fails the test beside its own error', () => {
  const { output } = runJest(['last-look.case']);
  expect(output).toContain('2 failed, 2 total');
  expect(output).toContain('an error of its own');
  expect(output.split(LOST)).toHaveLength(3);
});
