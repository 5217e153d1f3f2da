import {
  DockerTestCluster,
  LocalTestCluster,
  MultiFileOutputValidator,
  type Deployment,
  type EngineName,
  type TestCluster,
} from 'nifi-testkit';
import type { Input, Workload } from './workloads';

export type Target = 'local' | EngineName;

export function clusterOn(target: Target): TestCluster {
  return target === 'local' ? new LocalTestCluster() : new DockerTestCluster(undefined, { engine: target });
}

/** A whole test, with every default but the time-out. `last` runs after the check. */
export async function ourTest(
  target: Target,
  { flows }: Workload,
  inputs: readonly Input[],
  last?: (deployment: Deployment) => Promise<void>,
): Promise<void> {
  await using cluster = clusterOn(target);
  await Promise.all(inputs.map((input) => cluster.putTestData(input.content())));
  const deployments: Deployment[] = [];
  for (const { name, flow } of flows) deployments.push(await cluster.deployFlow(flow, { name }));
  await cluster.assertOutput(new MultiFileOutputValidator(inputs.map(({ expected }) => expected)), {
    timeoutMs: 600_000,
  });
  await last?.(deployments[0]!);
}
