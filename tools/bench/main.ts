import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { bareContainer, minifiBaseline, nifiBaseline, nifiFloor } from './baseline';
import { compareRows } from './compare';
import { callRows } from './calls';
import type { FirstTest } from './first-test';
import type { Growth } from './growth';
import { kafkaRow } from './kafka';
import { ourTest, type Target } from './ours';
import { postgresRow } from './postgres';
import { reuseRows } from './reuse';
import { printComparison, printRow, rounded, timed } from './samples';
import { suiteRow } from './suite';
import { timeRows } from './time';
import { wakeTimes } from './wake';
import { WORKLOADS, type Input, type WorkloadName } from './workloads';
import { yamlRow } from './yaml';

/** `npm run bench [-- PATTERN]` times the rows whose label matches, and prints a Markdown table. */

const pattern = new RegExp(process.argv[2] ?? '');
const minifiImage = process.env['NIFI_TESTKIT_MINIFI_CPP_IMAGE'];
const TARGETS: readonly Target[] = ['nifi', ...(minifiImage ? (['minifi-cpp'] as const) : []), 'embedded', 'local'];

/** Turns of the baseline, and tests of ours after each. The first turn of ours follows an untimed one. */
const TURNS: Readonly<Record<WorkloadName, readonly [turns: number, tests: number]>> = {
  simple: [2, 50],
  'site-to-site': [1, 30],
  '20 processors': [1, 20],
  '200 processors': [1, 8],
  '1,000 files': [1, 4],
  '10,000 files': [1, 2],
  '1 GB': [1, 1],
};

function baselineOf(target: Target, name: WorkloadName): ((inputs: readonly Input[]) => Promise<void>) | undefined {
  if (target === 'nifi') return (inputs) => nifiBaseline(WORKLOADS[name], inputs);
  if (target === 'minifi-cpp') return name === 'simple' ? (inputs) => minifiBaseline(minifiImage!, inputs) : undefined;
  return bareContainer;
}

async function warm(target: Target, name: WorkloadName): Promise<void> {
  const [label, baseline, workload] = [`${target}, ${name}`, baselineOf(target, name), WORKLOADS[name]];
  if (!baseline || !pattern.test(label)) return;
  const [turns, tests] = TURNS[name];
  const sample = (test: (inputs: readonly Input[]) => Promise<void>): Promise<number> => {
    const inputs = workload.inputs();
    return timed(() => test(inputs));
  };
  const [ours, theirs]: [number[], number[]] = [[], []];
  for (let turn = -1; turn < turns; turn++) {
    if (turn >= 0) theirs.push(await sample(baseline));
    for (let test = 0; test < tests; test++) ours.push(await sample((inputs) => ourTest(target, workload, inputs)));
  }
  printComparison(label, ours.slice(tests), theirs);
  if (target === 'nifi' && name === '10,000 files')
    printComparison(`${label}, floor: a warm NiFi alone`, await nifiFloor(workload, workload.inputs()), theirs);
}

/** Runs a program of this folder, compiled beforehand so that its time and memory hold no compiler. */
function inOwnProcess<Result>(program: string, args: readonly string[], env: NodeJS.ProcessEnv = {}): Result {
  const outfile = `.cache/bench/${program}.js`;
  buildSync({
    entryPoints: [join(__dirname, `${program}.ts`)],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    packages: 'external',
  });
  const output = execFileSync(process.execPath, [outfile, ...args], {
    encoding: 'utf8',
    env: { ...process.env, ...env },
  });
  return JSON.parse(output) as Result;
}

/** Both rows share their turns of the baseline. */
async function firstTestRows(): Promise<void> {
  const rows = [
    { label: 'nifi, first test of a run, primed', prime: '1', ours: [] as FirstTest[] },
    { label: 'nifi, first test of a run, unprimed', prime: '0', ours: [] as FirstTest[] },
  ].filter(({ label }) => pattern.test(label));
  const sample = (prime: string): FirstTest =>
    inOwnProcess<FirstTest>('first-test', ['nifi', 'simple'], { NIFI_TESTKIT_PRIME: prime });
  if (rows.length === 0) return;
  sample(rows[0]!.prime);
  const theirs: number[] = [];
  for (let turn = 0; turn < 3; turn++) {
    theirs.push(await timed(() => nifiBaseline(WORKLOADS.simple, WORKLOADS.simple.inputs())));
    for (const { prime, ours } of rows) ours.push(sample(prime));
  }
  for (const { label, ours } of rows) {
    const [whole, floor] = [ours.map(({ ms }) => ms), ours.map(({ bootThreadMs }) => bootThreadMs!)];
    printComparison(label, whole, theirs);
    printComparison(`${label}, floor: NiFi's boot thread alone`, floor, theirs);
  }
}

/** Processor time for ten times the files. A ratio of 0.10x is growth in proportion. */
function growthRows(): void {
  const cases = [
    ['exact', 100_000],
    ['at-least', 10_000],
  ] as const;
  for (const [check, count] of cases) {
    const label = `local, growth of an ${check} check, processor time for ${rounded(count)} files against ${rounded(count / 10)}`;
    if (!pattern.test(label)) continue;
    const [few, many] = [count / 10, count].map((each) => inOwnProcess<Growth>('growth', [String(each), check]));
    printComparison(`${label} (peak ${rounded(many!.peakMb)} MB)`, [many!.cpuMs], [few!.cpuMs]);
  }
}

function importMs(name: string): number {
  const script = `const at = performance.now(); require('${name}'); performance.now() - at`;
  return Number(execFileSync(process.execPath, ['--print', script], { encoding: 'utf8' }));
}

async function main(): Promise<void> {
  console.log(
    `${cpus().length} x ${cpus()[0]!.model}, Node ${process.version}. Milliseconds: median / 95th percentile (samples).\n`,
  );
  printRow('Case', 'Ours', 'Baseline', 'Ratio');
  printRow('---', '---', '---', '---');
  await firstTestRows();
  growthRows();
  if (pattern.test('importing the package')) {
    const turns = Array.from({ length: 10 }, () => [importMs('nifi-testkit'), importMs('dockerode')] as const);
    printComparison(
      'importing the package',
      turns.map(([ours]) => ours),
      turns.map(([, theirs]) => theirs),
    );
  }
  await reuseRows(pattern);
  await postgresRow(pattern);
  await kafkaRow(pattern);
  await suiteRow(pattern);
  await callRows(pattern);
  for (const target of TARGETS) {
    for (const name of Object.keys(WORKLOADS) as WorkloadName[]) await warm(target, name);
    if (target !== 'minifi-cpp') await timeRows(target, pattern);
    // A YAML test runs the embedded engine in process.
    if (target !== 'embedded') await yamlRow(target, pattern);
    if (!pattern.test(`${target}, output to verdict`)) continue;
    const samples = [];
    for (let turn = 0; turn < 20; turn++) samples.push(await wakeTimes(target));
    printComparison(
      `${target}, output to verdict`,
      samples.map(({ ours }) => ours),
      samples.map(({ floor }) => floor),
    );
  }
  await compareRows(pattern);
  for (const target of (['embedded', 'local'] as const).filter((each) => pattern.test(`${each}, peak memory`))) {
    const { testMb, engineMb } = inOwnProcess<FirstTest>('first-test', [target, '1 GB']);
    console.log(
      `\n${target}, peak memory with 1 GB: the test ${rounded(testMb)} MB${engineMb ? `, the engine ${rounded(engineMb)} MB` : ''}`,
    );
  }
}

void main();
