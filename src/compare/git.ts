import { execFile } from 'node:child_process';
import { realpath } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, TestkitError } from '../common/errors';
import { LIMITS } from '../formats/read/limits';

/** A file as a revision has it, or undefined if it has none. It only reads git's objects, and never the index. */
export async function fileAtRevision(path: string, revision: string): Promise<Buffer | undefined> {
  const real = await realpath(path);
  const git = async (...args: string[]): Promise<Buffer> => {
    const options = { cwd: dirname(real), encoding: 'buffer', maxBuffer: LIMITS.bytes + 1 } as const;
    try {
      return (await promisify(execFile)('git', ['--literal-pathspecs', ...args], options)).stdout;
    } catch (cause) {
      const reason = String((cause as { stderr?: Buffer }).stderr ?? '').trim() || messageOf(cause);
      const hint = 'The revision must be in the repository that holds the flow. A shallow clone may have to fetch it.';
      throw new TestkitError('BAD_ARGUMENT', `git could not read ${path} at "${revision}": ${reason}\n${hint}`, {
        cause,
      });
    }
  };
  const commit = (await git('rev-parse', '--verify', '--end-of-options', `${revision}^{commit}`)).toString().trim();
  const entry = (await git('ls-tree', '-z', commit, '--', basename(real))).toString();
  const blob = /^\d+ blob (\w+)\t/.exec(entry)?.[1];
  return blob === undefined ? undefined : git('cat-file', 'blob', blob);
}
