import { setTimeout as sleep } from 'node:timers/promises';
import { MAX_MS, withDeadline } from './deadline';

test('a deadline beyond the range of a timer does not expire at once', async () => {
  expect(await withDeadline(sleep(20, 'done'), MAX_MS + 10_000, 'late')).toBe('done');
});
