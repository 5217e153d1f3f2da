import { LinesOutputValidator, PutFile, TailFile, UpdateAttribute } from 'nifi-testkit';
import { onEach, PATIENT } from './support/targets';

const LOG = '/tmp/input/app.log';

onEach((target) => {
  test('TailFile follows a file that grows and is rotated, and every line arrives once', async () => {
    const flow = TailFile({ filesToTail: LOG, rollingFilenamePattern: 'app.log.*' })
      .schedule({ period: '0 sec' })
      .to(UpdateAttribute({ filename: '${UUID()}' }))
      .to(PutFile('/tmp/output'));
    await using cluster = target.cluster();
    const arrived = (...lines: string[]) => cluster.assertOutput(new LinesOutputValidator(lines), PATIENT);

    await cluster.putTestData('first line\n', { name: 'app.log' });
    await cluster.deployFlow(flow);
    await arrived('first line');

    await cluster.appendFile(LOG, 'second line\nthird ');
    // TailFile leaves a line that has no end yet.
    await cluster.assertOutput(new LinesOutputValidator(['first line', 'second line']), { ...PATIENT, waiting: [LOG] });

    await cluster.appendFile(LOG, 'line\n');
    await arrived('first line', 'second line', 'third line');

    await cluster.renameFile(LOG, `${LOG}.1`);
    await cluster.putTestData('new\n', { name: 'app.log' });
    await arrived('first line', 'second line', 'third line', 'new');

    await cluster.appendFile(LOG, 'last\n');
    await arrived('first line', 'second line', 'third line', 'new', 'last');
  });
});
