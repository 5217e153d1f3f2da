import { awaitPhrase, NifiLog } from './log';
import { PHRASES } from './internals';

test('a stack trace belongs to the record before it, and a phrase that only the adapter needs is left out', () => {
  const log = new NifiLog();
  log.hear('10:00:00.000 ERROR [PutFile] PutFile[id=00000000-0000-0000-0000-000000000001] Failed');
  log.hear('java.io.IOException: full');
  log.hear('10:00:00.001 INFO [TimerDrivenSchedulingAgent] Scheduled PutFile');
  expect(log.lines(() => 'put')).toEqual([
    { level: 'error', componentId: 'put', message: 'Failed\njava.io.IOException: full' },
  ]);
});

test("a caller's error is a warning, and an earlier flow or a missing type is left out", () => {
  const log = new NifiLog();
  const gone = 'PutFile[id=00000000-0000-0000-0000-000000000002]';
  log.hear('10:00:00.000 ERROR [ServerRuntime$Responder] Error while closing the output stream');
  log.hear(`10:00:00.001 ERROR [PutFile] ${gone} Failed`);
  log.hear(`10:00:00.002 ERROR [FlowController] Unable to start ${gone}`);
  log.hear(
    '10:00:00.003 ERROR [ExtensionBuilder] Could not create Processor of type a.B; creating "Ghost" implementation',
  );
  expect(log.lines(() => undefined)).toEqual([
    { level: 'warn', message: 'Error while closing the output stream' },
    { level: 'error', message: `Unable to start ${gone}` },
  ]);
});

test('a NiFi that has booted and says so in other words is reported by the name of the phrase', async () => {
  const log = new NifiLog();
  const logged = log.next(({ message }) => PHRASES.booted.test(message));
  log.hear('10:00:00.000 INFO [Application] Up and running');
  await expect(awaitPhrase('booted', logged, async () => true, 1)).rejects.toMatchObject({
    code: 'ENGINE_FAILED',
    message: expect.stringContaining('the log phrase "booted": it logged nothing like /^Started Application/'),
  });
});
