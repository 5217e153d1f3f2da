import { appendFileSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { dirSync } from 'tmp';
import { Processor } from '../../../catalog/common-factories';
import { TestRunner } from '../../test-runner';
import { globPattern } from './glob';

test('every byte arrives once and in order, however writes, rotations and runs interleave', async () => {
  const step = fc.constantFrom('line\n', 'part', '\r\n', '\r', 'é', 'ROTATE', 'RUN');
  const property = fc.asyncProperty(fc.array(step, { maxLength: 30, size: 'max' }), async (steps) => {
    const folder = dirSync({ unsafeCleanup: true });
    const log = join(folder.name, 'app.log');
    await using runner = new TestRunner(
      Processor('TailFile', { 'File to Tail': log, 'Rolling Filename Pattern': 'app.log.*' }),
    );
    let written = '';
    writeFileSync(log, '');
    utimesSync(log, 0, 0);
    try {
      for (const [index, each] of ['RUN', ...steps, '\n', 'RUN'].entries()) {
        if (each === 'RUN') {
          await runner.run();
          continue;
        }
        if (each === 'ROTATE') renameSync(log, `${log}.${index}`);
        const text = each === 'ROTATE' ? '' : `${index}${each}`;
        appendFileSync(log, text);
        written += text;
        // Rolled files are told apart by their times, which must not depend on the clock's tick.
        utimesSync(log, index + 1, index + 1);
      }
      expect((await runner.flowFiles('success')).map(({ text }) => text).join('')).toBe(written);
    } finally {
      folder.removeCallback();
    }
  });
  await fc.assert(property, { seed: 15, numRuns: 200 });
});

test.each([
  ['app.*', 'app.log.1', 'appxlog'],
  ['a?[0-9]', 'a😀7', 'a7'],
  ['[!a-c^]', 'd', '^'],
  ['a.{log,t*t}', 'a.text', 'a.log,'],
  ['\\*(a)+$', '*(a)+$', 'xa'],
])('the glob %s matches %s and not %s', (glob, hit, miss) => {
  expect([hit, miss].map((name) => globPattern(glob).test(name))).toEqual([true, false]);
});
