import { DockerTestCluster, LocalTestCluster } from '../cluster/clusters';
import { engineFromEnvironment, type DeployOptions, type DockerClusterOptions } from '../cluster/state/options';
import type { TestCluster } from '../cluster/test-cluster';
import { defined } from '../common/options';
import { CAPABILITIES } from '../engines/capabilities';
import type { ExportedFlow } from '../formats/load';
import { CLUSTER_KEYS, DEPLOY_KEYS, SET_UP_KEYS, type Settings } from './keys';
import { mockHandlerOf } from './mocks';
import type { SetUpKey, Surroundings } from './set-up';
import type { Scene, Step } from './step';

// One test on one cluster: `clusterFor`, `deploy`, `runSteps`. Nothing here reads a test file or reports.

function picked(settings: Settings, keys: object): object {
  return defined(Object.fromEntries(Object.entries(settings).filter(([key]) => key in keys)));
}

/** The caller disposes of it. */
export function clusterFor(settings: Settings): TestCluster {
  const options: DockerClusterOptions = picked(settings, CLUSTER_KEYS);
  const { engine = engineFromEnvironment(), now, timeZone } = options;
  return CAPABILITIES[engine].runsInProcess ? new LocalTestCluster({ now, timeZone }) : new DockerTestCluster(options);
}

/** Sets up what is around the flow, and then deploys it. */
export async function deploy(cluster: TestCluster, exported: ExportedFlow, settings: Settings): Promise<Scene> {
  const around: Surroundings = { cluster, stubs: new Map(), systems: [] };
  for (const [name, key] of Object.entries<SetUpKey<unknown>>(SET_UP_KEYS)) {
    const value = settings[name as keyof Settings];
    if (value !== undefined) await key.setUp(value, around);
  }
  const { parameters, contexts = {}, mock } = settings;
  let flow = parameters ? exported.withParameters(parameters) : exported;
  for (const [context, values] of Object.entries(contexts)) flow = flow.withParameters(values, { context });
  const handlers =
    mock && Object.fromEntries(Object.entries(mock).map(([name, rules]) => [name, mockHandlerOf(rules)]));
  const options: DeployOptions = defined({ ...picked(settings, DEPLOY_KEYS), mock: handlers });
  return {
    ...around,
    flow: await cluster.deployFlow(flow, options),
  };
}

/** Stops at the first step that fails. `onStep` hears of each before it starts. */
export async function runSteps(steps: readonly Step[], scene: Scene, onStep?: (step: Step) => void): Promise<void> {
  for (const step of steps) {
    onStep?.(step);
    await step.run(scene);
  }
}
