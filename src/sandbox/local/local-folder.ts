import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { dirSync } from 'tmp';
import { privateFolder } from '../../common/private-folder';

const JANITOR = `process.stdin.resume().on('close', () => fs.rmSync(process.argv[1], { recursive: true, force: true, maxRetries: 5 }))`;

/** A new folder, which goes when this process does, however it ends. Jest fires no exit hooks, so another process sees to it. */
export function localFolder(): string {
  const { path, isNew } = privateFolder(`nifi-testkit-local-${process.getuid?.() ?? 0}-${process.pid}`);
  if (isNew) {
    const options = { detached: true, env: {}, windowsHide: true };
    const janitor = spawn(process.execPath, ['-e', JANITOR, path], { ...options, stdio: ['pipe', 'ignore', 'ignore'] });
    (janitor.stdin as Socket).unref();
    janitor.unref();
  }
  return dirSync({ tmpdir: path, keep: true }).name;
}
