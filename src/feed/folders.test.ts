import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { dirSync } from 'tmp';
import { filesIn } from './folders';

test('names a link that leads nowhere', () => {
  const { name: folder, removeCallback } = dirSync({ unsafeCleanup: true });
  try {
    symlinkSync('gone', join(folder, 'link'));
    expect(() => filesIn(folder, '--input')).toThrow(`--input: ${join(folder, 'link')} is a link that leads nowhere.`);
  } finally {
    removeCallback();
  }
});
