import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { keepsFiles, listingLagMs } from '../../catalog/file-processors';
import { adviceFirst } from '../../common/advice';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import { checkKinds, checkOptions, defined, FLAG, oneOf, RECORD, TEXT, TEXTS } from '../../common/options';
import { monotonicMs, sleep } from '../../common/real-time';
import { attachmentsFor } from '../../engines/embedded/in-test/attachments';
import { CAPABILITIES } from '../../engines/capabilities';
import type { Attachment, EngineName, EngineSpec } from '../../engines/engine';
import { FULL_BOOT } from '../../engines/nifi/quick-boot';
import { withoutDrawing } from '../../flow/drawing';
import { applyEdits, FLOW_EDIT_KEYS } from '../../flow/edit/edits';
import { graphOf, type AnyFlow } from '../../flow/flow';
import { isProcessor, type FlowGraph, type FlowSource } from '../../flow/graph';
import { invalidFlow, type FlowProblem } from '../../flow/problems';
import { withoutIdleFailurePorts } from '../../flow/stateless';
import type { Sandbox } from '../../sandbox/sandbox';
import { identityOf } from '../network/certificates';
import { fileWaits } from '../state/polled-files';
import { withExits } from './exits';
import { checkMocks, withMocks } from './mocks';
import { serveMocks, type MockPlan } from '../network/mock-server';
import { DeployedFlow, type Refusal } from '../state/deployed-flow';
import { foldersOf } from '../state/flow-folders';
import { mayHold } from '../state/hold-setting';
import { systemsOf } from '../state/systems';
import { claimName } from '../state/names';
import { engineNamed, type ClusterDefaults, type DeployOptions } from '../state/options';
import { isPulled } from '../links/pulls';
import type { ClusterState } from '../state/cluster-state';
import { aimed, checkSchemes, startable, targetIdsOf } from '../links/site-to-site';
import { withSystemAdvice, withSystems } from './systems';
import { readPythonFiles } from './python-files';
import { clockFor, withTimings } from './timings';
import { withTrace } from './wrapped-engine';
import { chooseVersion, describeOrigin, olderEngineNote, withReason, type VersionChoice } from './version';
import { extensionsOf, mapExtensions } from '../../flow/extensions';
import { labelsOf } from '../../flow/labels';
import { errorFilters } from '../state/expected';

/** What `deployFlow` takes: a loaded flow, a flow from the DSL, or several from the DSL to run side by side. */
export type Deployable = FlowSource | readonly AnyFlow[];

const OPTIONS = [
  'name',
  'engine',
  'image',
  'version',
  'env',
  'engineProperties',
  'volumes',
  'durable',
  'tls',
  'nars',
  'python',
  'placement',
  'timings',
  'allowErrors',
  'mock',
];

const KINDS = {
  image: TEXT,
  version: TEXT,
  env: RECORD,
  engineProperties: RECORD,
  volumes: RECORD,
  durable: FLAG,
  nars: TEXTS,
  python: TEXTS,
  timings: oneOf('short', 'as-written'),
};

/** Validates a flow on an engine of its own and loads it there. On failure the engine and the name are free again. */
export async function loadDeployment(
  state: ClusterState,
  sandbox: Sandbox,
  flow: Deployable,
  options: DeployOptions,
  defaults: ClusterDefaults,
): Promise<DeployedFlow> {
  const load = (named: (graph: FlowGraph) => FlowGraph): Promise<DeployedFlow> =>
    loadNamed(state, sandbox, flow, options, defaults, named);
  try {
    return await load((graph) => graph);
  } catch (error) {
    const refusal = problemsOf(error) && state.refusals.at(-1);
    const labels = new Set(refusal && labelsOf(refusal.graph).values());
    const isShared = (name: string): boolean =>
      !labels.has(name) && extensionsOf(refusal!.graph).some((node) => node.name === name);
    if (!refusal?.problems.some(({ component }) => isShared(component))) throw error;
    // Engines tell of a problem by its component's name, so they are asked again with names that differ.
    await removeDeployment(
      state,
      await load(withLabelsAsNames).finally(() => state.refusals.splice(state.refusals.indexOf(refusal), 1)),
    );
    throw error;
  }
}

function withLabelsAsNames(graph: FlowGraph): FlowGraph {
  const labels = labelsOf(graph);
  return mapExtensions(graph, (node) => ({ ...node, name: labels.get(node.id)! }));
}

async function loadNamed(
  state: ClusterState,
  sandbox: Sandbox,
  flow: Deployable,
  options: DeployOptions,
  defaults: ClusterDefaults,
  named: (graph: FlowGraph) => FlowGraph,
): Promise<DeployedFlow> {
  checkOptions('deployFlow', options, [...OPTIONS, ...FLOW_EDIT_KEYS]);
  checkKinds('deployFlow', options, KINDS);
  const engineName = engineNamed(options.engine ?? defaults.engine, 'The option "engine"');
  const edits = Object.fromEntries(
    Object.entries(options).filter(([key]) => (FLOW_EDIT_KEYS as readonly string[]).includes(key)),
  );
  const drawn = graphOf(flow, 'deployFlow');
  const written = mayHold() ? drawn : withoutDrawing(drawn);
  const choice = chooseVersion(engineName, written, options, defaults);
  const spec = specOf(state, engineName, choice, options);
  const { mock } = options;
  const mocks = new Map<string, MockPlan>();
  const edited = applyEdits(written, edits, mock === undefined ? undefined : (graph) => withMocks(graph, mock, mocks));
  checkMocks(mocks, spec.engine);
  const name = options.name ?? `${spec.engine}-${randomBytes(3).toString('hex')}`;
  state.secrets.learn(edited);
  const graph = named(
    withTimings(await withSystems(state, name, withoutIdleFailurePorts(edited)), spec.engine, options, state.time),
  );
  const allowedErrors = errorFilters(options.allowErrors, edited);
  state.secrets.learn(graph);

  const freeName = claimName(state, name);
  try {
    const attachments = await attachmentsOf(graph, spec, options, defaults);
    const tls = identityOf(state, name, graph, options.tls);
    await serveMocks(state, sandbox, mocks);
    const parts = await sandbox.startEngine(name, defined({ ...spec, tls }), {
      fresh: defaults.isolation === 'fresh',
      placement: placementOf(options, defaults),
    });
    try {
      const provided = await foldersOf(await state.open()).provide(graph, spec, parts.container);
      const traced = withTrace(parts.engine, name, state.trace);
      const loaded = await traced.load({
        graph: aimed(provided, state.deployments),
        name,
        attachments,
        nifiVersion: choice.nifiVersion,
        clock: clockFor(spec.engine, options, state.time),
      });
      state.secrets.learn(loaded.graph);
      const { engine, flow: whole } = withExits(traced, loaded, (id) =>
        deployed.index.isDeadEnd(id) ? deployed.namedDeadEnds.has(id) : !isPulled(deployed, id, state.deployments),
      );
      const deployed: DeployedFlow = new DeployedFlow(
        name,
        spec.engine,
        { ...parts, engine },
        whole,
        tls !== undefined,
        written,
      );
      deployed.allowedErrors.push(...allowedErrors);
      deployed.isTimed = deployed.capabilities.hasClock && options.timings !== 'as-written';
      deployed.versionNote = olderEngineNote(graph, loaded.nifiVersion ?? choice.running);
      checkSchemes([...state.deployments, deployed]);
      return deployed;
    } catch (error) {
      if (!(await state.mayHaveDied(error))) await parts.container.release();
      throw withSystemAdvice(withOrigin(error, graph, choice), state, name, graph);
    }
  } catch (error) {
    freeName();
    noteRefusal(state, { name, engine: spec.engine, graph }, error);
    throw withReason(error, choice);
  }
}

/** Names the file and its version in a refusal, since a flow from another version is a common cause. */
function withOrigin(error: unknown, graph: FlowGraph, { running }: VersionChoice): unknown {
  const { origin } = graph;
  const problems = problemsOf(error);
  if (!origin || !problems) return error;
  const exporter = origin.version === undefined ? '' : `, exported by version ${origin.version},`;
  const older = olderEngineNote(graph, running) ? ` on the older NiFi ${running}` : '';
  return invalidFlow(problems, `${describeOrigin(origin)}${exporter} cannot run as it is${older}`);
}

/** The problems of a refused flow, or nothing for any other error. */
export function problemsOf(error: unknown): FlowProblem[] | undefined {
  const { details } = error as TestkitError;
  return codeOf(error) === 'INVALID_FLOW' && Array.isArray(details) ? (details as FlowProblem[]) : undefined;
}

function noteRefusal(state: ClusterState, flow: Omit<Refusal, 'problems'>, error: unknown): void {
  const problems = problemsOf(error);
  if (problems) state.refusals.push({ ...flow, problems });
}

export async function removeDeployment(state: ClusterState, deployed: DeployedFlow): Promise<void> {
  if (state.deployments.includes(deployed)) state.deployments.splice(state.deployments.indexOf(deployed), 1);
  await deployed.container.release();
  state.names.delete(deployed.name.toLowerCase());
}

/** Starts a flow, unless it must wait for a port, and also every flow that was waiting for one of its ports. */
export async function startWhenLinked(state: ClusterState, deployed: DeployedFlow): Promise<void> {
  const { deployments } = state;
  deployments.push(deployed);
  let previous: Promise<unknown> = Promise.allSettled(deployments.flatMap(({ starting }) => starting ?? []));
  const starts = startable(deployments).map((next) => {
    const targetIds = targetIdsOf(next.flow.graph, deployments);
    const turn = Object.keys(targetIds).length > 0 ? previous : Promise.resolve();
    next.starting = turn.then(() => start(state, next, targetIds));
    previous = Promise.allSettled([previous, next.starting]);
    return next.starting;
  });
  await Promise.all(starts);
}

async function start(
  state: ClusterState,
  deployed: DeployedFlow,
  targetIds: Readonly<Record<string, string>>,
): Promise<void> {
  try {
    await ageInput(state, deployed);
    for (const { hooks } of systemsOf(state).running) await hooks.beforeStart?.(deployed);
    // A source on a timer runs at its start, and so polls the files that are there.
    for (const wait of await fileWaits([deployed], (await state.open()).files, state.time))
      if (wait.node.schedule?.strategy !== 'cron' && keepsFiles(wait.node, deployed.index.graph)) wait.notePoll();
    await deployed.engine.start(targetIds);
    deployed.isRunning = true;
  } catch (error) {
    if (!(await state.mayHaveDied(error))) await removeDeployment(state, deployed);
    noteRefusal(state, { name: deployed.name, engine: deployed.engineName, graph: deployed.flow.graph }, error);
    throw error;
  }
}

/** NiFi's ListFile would pass over a file that was put a moment ago, and by default look again only after a minute. */
async function ageInput({ lastInputAt, time }: ClusterState, { capabilities, flow }: DeployedFlow): Promise<void> {
  const lagMs = flow.graph.components.filter(isProcessor).reduce((most, node) => Math.max(most, listingLagMs(node)), 0);
  // A file does not age while the clock is held at its start.
  const restMs =
    (lastInputAt === -Infinity ? lastInputAt : Math.max(lastInputAt, time.startedAt)) + lagMs - monotonicMs();
  if (capabilities.holdsBackNewFiles && restMs > 0) await sleep(restMs);
}

function placementOf({ placement = [] }: DeployOptions, { swarm }: ClusterDefaults): string[] {
  const constraints = [placement].flat();
  if (swarm || constraints.length === 0) return constraints;
  throw new TestkitError('BAD_ARGUMENT', 'The option "placement" needs a DockerTestCluster with { swarm: true }.');
}

function specOf(
  { secrets }: ClusterState,
  engine: EngineName,
  { image, version }: VersionChoice,
  options: DeployOptions,
): EngineSpec {
  const { volumes, durable } = options;
  const given = secrets.reveal(options.env, 'env');
  const env = mayHold() && CAPABILITIES[engine].versionOf === 'nifi' ? { ...given, ...FULL_BOOT } : given;
  const properties = secrets.reveal(options.engineProperties, 'engineProperties');
  const python = options.python && CAPABILITIES[engine].customComponents === 'nar' ? true : undefined;
  return defined({ engine, image, version, env, properties, volumes, durable, python });
}

async function attachmentsOf(
  graph: FlowGraph,
  { engine }: EngineSpec,
  { nars = [], python = [] }: DeployOptions,
  { hasDocker }: ClusterDefaults,
): Promise<Attachment[]> {
  const { customComponents } = CAPABILITIES[engine];
  if (nars.length > 0 && customComponents !== 'nar')
    throw new TestkitError('UNSUPPORTED', `The engine "${engine}" cannot load a NAR. Use the engine "nifi".`);
  if (python.length > 0 && customComponents !== 'nar')
    throw new TestkitError(
      'UNSUPPORTED',
      `The engine "${engine}" cannot run NiFi's Python processors. ${adviceFirst('useNifi')}.`,
    );
  if (customComponents === 'module') return hasDocker ? attachmentsFor(graph) : [];
  return [...(await readNars(nars)), ...readPythonFiles(python)];
}

export function readNars(nars: readonly string[]): Promise<Attachment[]> {
  const read = async (path: string): Promise<Attachment> => {
    try {
      return { kind: 'nar', name: basename(path), content: await readFile(path) };
    } catch (cause) {
      throw new TestkitError('BAD_ARGUMENT', `Could not read the NAR ${path}: ${messageOf(cause)}`, { cause });
    }
  };
  return Promise.all(nars.map(read));
}
