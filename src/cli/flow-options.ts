import { DockerTestCluster, LocalTestCluster } from '../cluster/clusters';
import { engineFromEnvironment, type DeployOptions } from '../cluster/state/options';
import type { ClockOptions } from '../flow/moments';
import type { TestCluster } from '../cluster/test-cluster';
import { TestkitError } from '../common/errors';
import { defined } from '../common/options';
import { CAPABILITIES } from '../engines/capabilities';
import type { EngineName } from '../engines/engine';
import { applyEdits } from '../flow/edit/edits';
import type { FlowGraph } from '../flow/graph';
import { Secret, type ParameterValue } from '../flow/parts';
import { loadFlow, type ExportedFlow } from '../formats/load';
import { copyIn, filesIn } from '../feed/folders';

/** The options that `run` and `validate` share. */
export interface FlowOptions extends ClockOptions {
  readonly engine?: EngineName;
  readonly image?: string;
  readonly nifiVersion?: string;
  readonly param?: readonly string[];
  readonly secret?: readonly string[];
  readonly enable?: readonly string[];
  readonly without?: readonly string[];
  readonly standardEngine?: readonly string[];
  readonly group?: string;
  readonly nar?: readonly string[];
  readonly python?: readonly string[];
  readonly resources?: string;
}

/** Progress and notes go to standard error, so that standard output holds results alone. */
export function say(line: string): void {
  console.error(line);
}

export async function graphFrom(path: string, options: FlowOptions): Promise<FlowGraph> {
  return editedGraph(await loadFlow(path), options);
}

export function editedGraph(exported: ExportedFlow, options: FlowOptions): FlowGraph {
  const { param, secret, enable, standardEngine, without, group } = options;
  const flow = exported.withParameters(parametersFrom({ param, secret }));
  return applyEdits(flow.toGraph(), defined({ enable, standardEngine, without, group }));
}

export function parametersFrom({ param = [], secret = [] }: FlowOptions): Record<string, ParameterValue> {
  const fromEnvironment = (variable: string): ParameterValue => {
    const value = process.env[variable];
    if (value === undefined)
      throw new TestkitError(
        'BAD_ARGUMENT',
        '--secret takes the name of an environment variable, and this one is not set.',
      );
    return Secret(value);
  };
  const values = [
    ...param.map((text) => pair(text, '--param')),
    ...secret
      .map((text) => pair(text, '--secret'))
      .map(([name, variable]) => [name, fromEnvironment(variable)] as const),
  ];
  return Object.fromEntries(values);
}

function pair(text: string, option: string): [name: string, value: string] {
  const at = text.indexOf('=');
  if (at < 1) throw new TestkitError('BAD_ARGUMENT', `${option} takes a name, "=" and a value.`);
  return [text.slice(0, at), text.slice(at + 1)];
}

/** A cluster that has the resources, and the options for deploying to it. */
export async function withCluster(
  options: FlowOptions,
  work: (cluster: TestCluster, deploy: DeployOptions) => Promise<void>,
): Promise<void> {
  const engine = options.engine ?? engineFromEnvironment();
  const resources = options.resources === undefined ? [] : filesIn(options.resources, '--resources');
  const { runsInProcess, versionOf } = CAPABILITIES[engine];
  if (options.nifiVersion !== undefined && versionOf === 'itself')
    throw new TestkitError('BAD_ARGUMENT', `--nifi-version does not apply to the engine "${engine}". Use --image.`);
  if (!runsInProcess) say(`Starting ${engine}...`);
  const clock = { now: options.now, timeZone: options.timeZone };
  await using cluster = runsInProcess ? new LocalTestCluster(clock) : new DockerTestCluster({ engine, ...clock });
  await copyIn(resources, (name, content) => cluster.putTestResource(name, content));
  await work(
    cluster,
    defined({ image: options.image, version: options.nifiVersion, nars: options.nar, python: options.python }),
  );
}
