import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { printComparison, timed } from './samples';

const ROOT = join(__dirname, '../..');
const TESTS = 50;
const TURNS = { embedded: 5, nifi: 1 };

function testFile(): string {
  const tests = Array.from({ length: TESTS }, (_, id) => ({
    name: `order ${id}`,
    steps: [{ send: 'Validate', content: `{"id":${id}}` }, { expectOutput: { files: [{ name: `${id}.json` }] } }],
  }));
  return JSON.stringify({ flow: 'orders.json', stubs: [{ host: 'audit.example.com' }], tests });
}

/** The commands `compare --base` and `test` on the same flow tests. The edit changes every test, which costs the most. */
export async function compareRows(pattern: RegExp): Promise<void> {
  for (const [engine, turns] of Object.entries(TURNS)) {
    const label = `${engine}, comparing ${TESTS} flow tests, against running them`;
    if (!pattern.test(label)) continue;
    const cwd = mkdtempSync(join(tmpdir(), 'nifi-testkit-bench-'));
    const command = (wanted: string, ...args: string[]): Promise<number> =>
      timed(async () => {
        const argv = [join(ROOT, 'dist/cli/main.js'), ...args, '--engine', engine, '--workers', '1'];
        const { stdout, stderr } = spawnSync(process.execPath, argv, { cwd, encoding: 'utf8' });
        if (!(stdout + stderr).includes(wanted)) throw new Error(stdout + stderr);
      });
    try {
      const flow = readFileSync(join(ROOT, 'fixtures/stored-flowtests/v1/orders.json'), 'utf8');
      writeFileSync(join(cwd, 'orders.flowtest.yaml'), testFile());
      writeFileSync(join(cwd, 'orders.json'), flow);
      for (const args of ['init -q', 'add .', '-c user.name=bench -c user.email=bench@example.com commit -qm Flow'])
        execFileSync('git', args.split(' '), { cwd });
      writeFileSync(join(cwd, 'orders.json'), flow.replace('"#{region}"', '"#{region}-1"'));
      const [ours, baseline]: [number[], number[]] = [[], []];
      for (let turn = 0; turn < turns; turn++) {
        baseline.push(await command(`Tests: ${TESTS} passed`, 'test'));
        ours.push(await command(`: ${TESTS} different.`, 'compare', '--base', 'HEAD'));
      }
      printComparison(label, ours, baseline);
    } finally {
      rmSync(cwd, { recursive: true, force: true });
    }
  }
}
