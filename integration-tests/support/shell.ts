import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

export const INSTALL = 'npm install --save-dev --no-audit --no-fund --prefer-offline';

// What the outer Jest and npm set would make the inner ones take this repository for their project.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(JEST_|npm_|NODE_OPTIONS|ALLOWED_SKIPS)/.test(name)),
);

/** Runs a command as a user's shell would, and gives what it printed. */
export async function run(cwd: string, command: string, more = {}) {
  const { stdout, stderr } = await promisify(execFile)('sh', ['-c', command], { cwd, env: { ...env, ...more } }).catch(
    (error) => {
      throw new Error(`${command}\n${error.stdout}\n${error.stderr}`);
    },
  );
  return stdout + stderr;
}
