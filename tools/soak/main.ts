import { execFile, fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs, promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { endRun } from 'nifi-testkit';
import type { Outcome } from './scenarios';

/** `npm run soak -- [--tests 1000] [--workers 4] [--engines nifi,embedded]` */

const SAMPLES = 10;
/** From the middle of the run to its end, memory may grow by this share, and by the slack. */
const GROWTH = 0.25;
const SLACK_MB = 30;

const { values } = parseArgs({
  options: {
    tests: { type: 'string', default: '1000' },
    workers: { type: 'string', default: '4' },
    engines: { type: 'string', default: 'nifi,embedded' },
  },
});

async function lines(program: string, ...args: string[]): Promise<string[]> {
  return (await promisify(execFile)(program, args)).stdout.split('\n').filter(Boolean);
}

/** Resident megabytes of the largest process of each kind. The daemon must be on this machine. */
async function memoryOf(workers: readonly ChildProcess[], owner: string): Promise<Record<string, number>> {
  const ids = await lines('docker', 'ps', '-q', `--filter=label=nifi-testkit.owner=${owner}`);
  const tops = await Promise.all(ids.map((id) => lines('docker', 'top', id, '-o', 'pid').catch(() => [])));
  const ours = new Set([...tops.flat().map(Number), ...workers.map(({ pid }) => pid)]);
  const processes = (await lines('ps', '-eo', 'pid=,ppid=,rss=,args='))
    .map((line) => ({ line, numbers: line.trim().split(/\s+/, 3).map(Number) }))
    .filter(({ numbers: [pid, parent] }) => ours.has(pid) || ours.has(parent));
  const marks = {
    worker: 'soak/worker',
    keeper: 'keeper/server/main',
    helper: 'helper.js',
    embedded: 'embedded.js',
    nifi: 'java',
  };
  const largest = (mark: string): number =>
    Math.round(
      Math.max(0, ...processes.filter(({ line }) => line.includes(mark)).map(({ numbers }) => numbers[2]! / 1024)),
    );
  return Object.fromEntries(Object.entries(marks).map(([kind, mark]) => [kind, largest(mark)]));
}

async function leaksOf(owner: string, folder: string): Promise<string[]> {
  const filter = `--filter=label=nifi-testkit.owner=${owner}`;
  const listings = [
    ['ps', '-a'],
    ['network', 'ls'],
    ['volume', 'ls'],
  ];
  const resources = await Promise.all(listings.map((args) => lines('docker', ...args, '-q', filter)));
  return [...resources.flat(), ...readdirSync(folder).filter((name) => name.startsWith('nifi-testkit-keeper'))];
}

async function main(): Promise<void> {
  const total = Number(values.tests);
  const folder = (process.env['TMPDIR'] = mkdtempSync(join(tmpdir(), 'soak-')));
  const burners = Array.from({ length: availableParallelism() }, () => new Worker('for (;;);', { eval: true }));
  // Marked as Jest's workers, so that they share a keeper as those do.
  const workers = Array.from({ length: Number(values.workers) }, (_, index) =>
    fork(join(__dirname, 'worker.ts'), values.engines.split(','), {
      env: { ...process.env, JEST_WORKER_ID: `${index + 1}` },
    }),
  );
  const startedAt = Date.now();
  const wrongs: string[] = [];
  const samples: Record<string, number>[] = [];
  let [next, done, owner] = [0, 0, ''];

  async function feed(worker: ChildProcess): Promise<void> {
    worker.once('exit', (code) => code !== null && code !== 0 && process.exit(code));
    while (next < total) {
      worker.send(next++);
      const [{ container, wrong }] = (await once(worker, 'message')) as [Outcome];
      const format = '{{index .Config.Labels "nifi-testkit.owner"}}';
      if (container) owner ||= (await lines('docker', 'inspect', '-f', format, container))[0]!;
      if (wrong) wrongs.push(wrong);
      const count = ++done;
      if (count % Math.ceil(total / SAMPLES) !== 0) continue;
      const sample = await memoryOf(workers, owner);
      samples.push(sample);
      const seconds = Math.round((Date.now() - startedAt) / 1000);
      console.log(`${count} tests, ${wrongs.length} wrong, ${seconds} s, MB: ${JSON.stringify(sample)}`);
    }
  }
  await Promise.all(workers.map(feed));
  for (const worker of workers) worker.disconnect();
  await endRun();
  await Promise.all(burners.map((burner) => burner.terminate()));

  const middle = samples[Math.floor((samples.length - 1) / 2)]!;
  const grown = Object.entries(samples.at(-1)!).filter(([kind, mb]) => mb > middle[kind]! * (1 + GROWTH) + SLACK_MB);
  const problems = [
    ...wrongs.map((wrong) => `Wrong verdict in test ${wrong}`),
    ...(await leaksOf(owner, folder)).map((leak) => `Left behind: ${leak}`),
    ...grown.map(([kind, mb]) => `The ${kind} grew from ${middle[kind]} MB to ${mb} MB`),
  ];
  rmSync(folder, { recursive: true, force: true });
  console.log(problems.join('\n') || `${total} tests: no wrong verdict, no leak, flat memory`);
  process.exitCode = problems.length > 0 ? 1 : 0;
}

void main();
