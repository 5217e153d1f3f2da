import type { Target } from './ours';
import type { WorkloadName } from './workloads';

/** One test in a process of its own, and so with a keeper of its own. Prints what it took as JSON. */

export interface FirstTest {
  readonly ms: number;
  readonly testMb: number;
  readonly engineMb?: number;
  /** The processor time of the one thread on which NiFi boots. */
  readonly bootThreadMs?: number;
}

const ENGINE_PEAK_KB = `for (const pid of fs.readdirSync('/proc').filter(Number)) {
  if (fs.readFileSync('/proc/' + pid + '/cmdline', 'utf8').endsWith('embedded.js\\0')) console.log(/VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/' + pid + '/status', 'utf8'))[1]);
}`;

/** A second test gets the same engine, whose busiest thread is still the one that booted it. */
async function bootThreadMs(): Promise<number> {
  const kit = require('nifi-testkit') as typeof import('nifi-testkit');
  await using cluster = new kit.DockerTestCluster({ engine: 'nifi' });
  const flow = await cluster.deployFlow(kit.UpdateAttribute());
  const { stdout } = await flow.exec(['sh', '-c', 'cut -d " " -f 1 /proc/[0-9]*/task/*/schedstat']);
  return Math.max(...stdout.split('\n').map(Number)) / 1e6;
}

async function main(target: Target, name: WorkloadName): Promise<void> {
  const startedAt = performance.now();
  const { ourTest } = require('./ours') as typeof import('./ours');
  const workload = (require('./workloads') as typeof import('./workloads')).WORKLOADS[name];
  let engineMb: number | undefined;
  await ourTest(target, workload, workload.inputs(), async (deployment) => {
    if (target === 'embedded') engineMb = Number((await deployment.exec(['node', '-e', ENGINE_PEAK_KB])).stdout) / 1024;
  });
  const result: FirstTest = {
    ms: performance.now() - startedAt,
    testMb: process.resourceUsage().maxRSS / 1024,
    engineMb,
    bootThreadMs: target === 'nifi' ? await bootThreadMs() : undefined,
  };
  console.log(JSON.stringify(result));
  // The removal of this run's containers must not slow the next sample.
  await (require('nifi-testkit') as typeof import('nifi-testkit')).endRun();
}

void main(process.argv[2] as Target, process.argv[3] as WorkloadName);
