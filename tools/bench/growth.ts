import { LocalTestCluster, MultiFileOutputValidator } from 'nifi-testkit';
import { WORKLOADS } from './workloads';

/** One test of many small files, in a process of its own. Prints its processor time and peak memory as JSON. */

export interface Growth {
  readonly cpuMs: number;
  readonly peakMb: number;
}

async function test(count: number, atLeast: boolean): Promise<void> {
  const texts = Array.from({ length: count }, (_, index) => `file ${index}`);
  await using cluster = new LocalTestCluster();
  await Promise.all(texts.map((text) => cluster.putTestData(text)));
  await cluster.deployFlow(WORKLOADS['10,000 files'].flows[0]!.flow);
  await cluster.assertOutput(new MultiFileOutputValidator(texts, { atLeast }), { timeoutMs: 600_000 });
}

const before = process.cpuUsage();
void test(Number(process.argv[2]), process.argv[3] === 'at-least').then(() => {
  const { user, system } = process.cpuUsage(before);
  const growth: Growth = { cpuMs: (user + system) / 1000, peakMb: process.resourceUsage().maxRSS / 1024 };
  console.log(JSON.stringify(growth));
});
