import { execFileSync } from 'node:child_process';
import { Readable } from 'node:stream';
import { GetFile, LocalTestCluster, NoOutputValidator, Processor, type Flow } from 'nifi-testkit';

/** Times the embedded engine's processors at two sizes, each in a process of its own, and prints a Markdown table. */

interface Workload {
  readonly flow: () => Flow;
  /** Makes the nth of the input's lines. */
  readonly line: (index: number) => string;
  readonly lines: number;
}

const short = { line: (index: number) => `line ${index} of the text\n`, lines: 100_000 };
const large = { line: (index: number) => `${`${index} `.padEnd(99, 'lorem ipsum ')}\n`, lines: 1_000_000 };
const split = (count: number): Flow => Processor('SplitText', { 'Line Split Count': count, 'Header Line Count': 1 });

const WORKLOADS: Readonly<Record<string, Workload>> = {
  'SplitText, 100,000 splits': { ...short, flow: () => split(1) },
  'SplitText and MergeContent, 100,000 fragments': {
    ...short,
    flow: () =>
      split(1).to(Processor('MergeContent', { 'Merge Strategy': 'Defragment' }), { backPressureObjectThreshold: 0 }),
  },
  'SplitJson, 100,000 items': {
    lines: 100_000,
    line: (index) => `${index === 0 ? '[' : ','}{"id":${index}}`,
    flow: () => Processor('SplitJson', { 'JsonPath Expression': '$' }),
  },
  'RouteText, 100,000 groups': {
    ...short,
    flow: () =>
      Processor('RouteText', { 'Matching Strategy': 'Contains', a: '7', 'Grouping Regular Expression': '(.*)' }),
  },
  'SplitText, 100 MB': { ...large, flow: () => split(10_000) },
  'RouteText, 100 MB': { ...large, flow: () => Processor('RouteText', { 'Matching Strategy': 'Contains', a: '7' }) },
  'RouteText, 100 MB on one line': {
    ...large,
    line: (index) => large.line(index).replace('\n', ' '),
    flow: () => Processor('RouteText', { 'Matching Strategy': 'Contains', a: '7' }),
  },
  'CompressContent, 100 MB': { ...large, flow: () => Processor('CompressContent', { 'Compression Format': 'gzip' }) },
  'CryptographicHashContent, 100 MB': { ...large, flow: () => Processor('CryptographicHashContent') },
  'TailFile, 100 MB': { ...large, flow: () => Processor('TailFile', { 'File to Tail': '/tmp/input/data' }) },
};

async function measure(name: string, share: number): Promise<string> {
  const { flow, line, lines } = WORKLOADS[name]!;
  function* input(): Iterable<string> {
    for (let from = 0; from < lines * share; from += 1000) {
      yield Array.from({ length: 1000 }, (_, index) => line(from + index)).join('');
    }
    if (name.includes('Json')) yield ']';
  }
  await using cluster = new LocalTestCluster();
  await cluster.putTestData(Readable.from(input()), { name: 'data' });
  const before = process.cpuUsage();
  await cluster.deployFlow(name.includes('TailFile') ? flow() : GetFile('/tmp/input').to(flow()));
  await cluster.assertOutput(new NoOutputValidator(), { timeoutMs: 100_000 });
  const { user, system } = process.cpuUsage(before);
  return `${((user + system) / 1e6).toFixed(1)} s, ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`;
}

const [name, share] = process.argv.slice(2);
if (share === undefined) {
  console.log('| Work | A tenth | All |\n| --- | --- | --- |');
  for (const each of Object.keys(WORKLOADS).filter((label) => label.includes(name ?? ''))) {
    const run = (part: string): string =>
      execFileSync(process.execPath, [...process.execArgv, __filename, each, part], { encoding: 'utf8' }).trim();
    console.log(`| ${each} | ${run('0.1')} | ${run('1')} |`);
  }
} else {
  void measure(name!, Number(share)).then(console.log);
}
