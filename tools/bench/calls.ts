import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { DockerTestCluster, GenerateFlowFile, toFlowDefinition, UpdateAttribute } from 'nifi-testkit';
import { percentile, printRow, rounded, timed } from './samples';
import { WORKLOADS } from './workloads';

const FOLDER = '.cache/bench/run';
const PATIENT = { timeoutMs: 600_000 };

type Note = (name: string, call: () => Promise<unknown>) => Promise<void>;

async function sendAndRead(note: Note, count: number): Promise<void> {
  await using cluster = new DockerTestCluster({ engine: 'nifi' });
  const flow = await cluster.deployFlow(UpdateAttribute({ seen: 'yes' }).named('Tag'));
  const flowFiles = Array.from({ length: count }, (_, index) => ({ content: String(index) }));
  await note(`send ${rounded(count)}`, () => flow.send('Tag', flowFiles));
  await note(`receive ${rounded(count)}`, () => flow.receive('Tag', { count, ...PATIENT }));
  await note(`provenance of ${rounded(count)}`, () => flow.provenance());
  if (count === 1) await note('logs', () => flow.logs());
}

async function secured(): Promise<void> {
  await using cluster = new DockerTestCluster({ engine: 'nifi' });
  await cluster.deployFlow(WORKLOADS.simple.flows[0].flow, { tls: true });
}

async function commandLine(): Promise<void> {
  rmSync(FOLDER, { recursive: true, force: true });
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${FOLDER}/flow.json`, JSON.stringify(toFlowDefinition(GenerateFlowFile())));
  const env = { ...process.env, NIFI_TESTKIT_KEEP_WARM_MS: '10000' };
  execFileSync(process.execPath, ['dist/cli/main.js', 'validate', `${FOLDER}/flow.json`, '--engine', 'nifi'], { env });
}

const CALLS: Readonly<Record<string, readonly [turns: number, run: (note: Note) => Promise<void>]>> = {
  'one FlowFile': [20, (note) => sendAndRead(note, 1)],
  'many FlowFiles': [3, (note) => sendAndRead(note, 10_000)],
  TLS: [3, (note) => note('a deployment with TLS', secured)],
  'command line': [3, (note) => note('`nifi-testkit validate`, kept warm', commandLine)],
};

/** Single calls on a warm NiFi. They have no baseline. The first turn of each is untimed. */
export async function callRows(pattern: RegExp): Promise<void> {
  for (const [group, [turns, run]] of Object.entries(CALLS)) {
    if (!pattern.test(`nifi, calls, ${group}`)) continue;
    const samples = new Map<string, number[]>();
    const note: Note = async (name, call) => void samples.set(name, [...(samples.get(name) ?? []), await timed(call)]);
    for (let turn = 0; turn <= turns; turn++) await run(note);
    for (const [name, [, ...times]] of samples) {
      const [median, high] = [0.5, 0.95].map((share) => rounded(percentile(times, share)));
      printRow(`nifi, calls, ${name}`, `${median} / ${high} (${times.length})`, '', '');
    }
  }
}
