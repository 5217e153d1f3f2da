import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

/** What the compiler says about a file that imports the built package, as a strict project would. */
export function typeCheck(file: string): { status: number | null; output: string } {
  const tsc = join(__dirname, '../../node_modules/typescript/bin/tsc');
  const flags = '--ignoreConfig --noEmit --strict --module nodenext --target es2022 --types node';
  const { status, stdout, stderr } = spawnSync(process.execPath, [tsc, ...flags.split(' '), file], {
    encoding: 'utf8',
  });
  return { status, output: stdout + stderr };
}
