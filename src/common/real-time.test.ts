import { execFileSync } from 'node:child_process';
import { clearTimeout, monotonicMs, setInterval, setTimeout } from './real-time';

test('timers fire in order and never early, and a cleared one never does', async () => {
  const startedAt = monotonicMs();
  const fired = [];
  const after = (ms) =>
    new Promise<void>((resolve) =>
      setTimeout(() => resolve(void fired.push([ms, monotonicMs() - startedAt >= ms])), ms),
    );
  const distant = setTimeout(() => fired.push('distant'), 3_600_000);
  await after(1);
  clearTimeout(setTimeout(() => fired.push('cleared'), 1));
  await Promise.all([after(5), after(30)]);
  clearTimeout(distant);
  expect(fired).toEqual([1, 5, 30].map((ms) => [ms, true]));
});

test('an interval repeats until it is cleared', async () => {
  let count = 0;
  await new Promise<void>((resolve) => {
    const timer = setInterval(() => {
      if (++count < 3) return;
      clearTimeout(timer);
      setTimeout(resolve, 10);
    }, 1);
  });
  expect(count).toBe(3);
});

test('a timer keeps the process alive, unless it is cleared or unreferenced', () => {
  const script = `const { setTimeout } = require('./dist/common/real-time');
    const distant = setTimeout(() => console.log('distant'), 3_600_000);
    setTimeout(() => console.log('unreferenced'), 3_600_000).unref();
    setTimeout(() => (distant.clear(), console.log('near')), 20);`;
  expect(execFileSync(process.execPath, ['-e', script], { encoding: 'utf8', timeout: 60_000 })).toBe('near\n');
});
