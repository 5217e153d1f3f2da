import { withDeadline } from '../../common/deadline';
import { messageOf } from '../../common/errors';
import type { FlowGraph } from '../../flow/graph';
import type { FlowProblem } from '../../flow/problems';
import type { LogLine, Snapshot } from '../../flow/runtime';
import type { NamedLogLine } from './log-digest';
import type { DeployedFlow, Refusal } from '../state/deployed-flow';
import { endsOf, type FlowFileEnd } from '../state/observation';
import { pathsOf, type FlowFilePath } from './paths';
import type { ClusterState } from '../state/cluster-state';

const EVIDENCE_TIMEOUT_MS = 3000;
/** Past this many hops by FlowFiles, a provenance query takes seconds. */
const MAX_TRACED_HOPS = 2000;

/** What one deployment did, as plain data with secrets masked. Its graph has no properties. */
export interface DeploymentRecord extends Omit<Refusal, 'problems'> {
  /** Only a refused flow has any. */
  readonly problems: readonly (FlowProblem & { readonly componentIds: readonly string[] })[];
  readonly death?: string;
  readonly versionNote?: string;
  readonly outlets: Snapshot['outlets'];
  readonly ends: readonly FlowFileEnd[];
  readonly logs: readonly NamedLogLine[];
  readonly paths: readonly FlowFilePath[];
  /** Why there are no paths. */
  readonly untraced?: string;
  readonly config?: string;
}

/** Evidence that cannot be had any more, from a dead engine say, is left out. */
export function ifAvailable<T>(evidence: Promise<T>): Promise<T | undefined> {
  return withDeadline(evidence, EVIDENCE_TIMEOUT_MS, '').catch(() => undefined);
}

/** Brings each `lastSnapshot` up to date. */
export async function refreshSnapshots({ deployments, death }: ClusterState): Promise<void> {
  const alive = deployments.filter(({ name, isRunning }) => isRunning && name !== death?.name);
  await Promise.all(
    alive.map(async (deployed) => {
      deployed.lastSnapshot = (await ifAvailable(deployed.engine.snapshot())) ?? deployed.lastSnapshot;
    }),
  );
}

/** Where `whyUntraced` gives a reason, the paths are left out, which cost the most. */
export async function recordOf(
  state: ClusterState,
  whyUntraced?: (deployed: DeployedFlow) => string | undefined,
): Promise<DeploymentRecord[]> {
  const records = await Promise.all(
    state.deployments.map((deployed) => recordDeployment(state, deployed, whyUntraced?.(deployed))),
  );
  return state.secrets.mask([...records, ...state.refusals.map(recordRefusal)]);
}

async function recordDeployment(
  { death }: ClusterState,
  deployed: DeployedFlow,
  whyUntraced?: string,
): Promise<DeploymentRecord> {
  const { name, engine, index, lastSnapshot: snapshot } = deployed;
  const outlets = snapshot?.outlets ?? [];
  const facts = {
    name,
    engine: deployed.engineName,
    versionNote: deployed.versionNote,
    graph: outlineOf(index.graph),
    problems: [],
    outlets,
    ends: snapshot ? endsOf({ deployed, snapshot }) : [],
  };
  if (death?.name === name) {
    const logs = death.lastLines.map((message): LogLine => ({ level: 'info', message }));
    return { ...facts, death: death.reason, logs, paths: [], untraced: 'The engine is dead.' };
  }
  const hops = outlets.reduce((sum, { count }) => sum + count, 0);
  const untraced = hops > MAX_TRACED_HOPS ? `FlowFiles made ${hops} hops, which is too many to trace.` : whyUntraced;
  const [logs = [], config, trace] = await Promise.all([
    ifAvailable(engine.logs()),
    ifAvailable(engine.config()),
    untraced !== undefined || !deployed.isRunning ? { paths: [], untraced } : traceOf(deployed),
  ]);
  const named = logs.map((line) => ({ ...line, component: line.componentId && index.label(line.componentId) }));
  return { ...facts, logs: named, config, ...trace };
}

function traceOf({ engine }: DeployedFlow): Promise<Pick<DeploymentRecord, 'paths' | 'untraced'>> {
  return withDeadline(engine.provenance(), EVIDENCE_TIMEOUT_MS, 'The engine did not give its provenance in time.').then(
    (events) => ({ paths: pathsOf(events) }),
    (error: unknown) => ({ paths: [], untraced: messageOf(error) }),
  );
}

function recordRefusal({ graph, problems, ...refusal }: Refusal): DeploymentRecord {
  // A problem gives only a name, which an exported flow may use many times.
  const placed = problems.map((problem) => {
    const named = graph.components.filter(({ name }) => name === problem.component);
    const holders = named.filter((node) => 'type' in node && Object.values(node.properties).includes(problem.input!));
    return { ...problem, componentIds: (holders.length > 0 ? holders : named).map(({ id }) => id) };
  });
  return { ...refusal, graph: outlineOf(graph), problems: placed, outlets: [], ends: [], logs: [], paths: [] };
}

/** Enough of a graph to draw it. Values are left out, since a flow that never loaded may have unmarked secrets. */
export function outlineOf({ groups, components, connections }: FlowGraph): FlowGraph {
  return {
    groups: groups.map(({ id, name, parentId }) => ({ id, name, parentId })),
    components: components.map((node) =>
      'properties' in node ? { ...node, properties: {}, annotationData: undefined, implementation: undefined } : node,
    ),
    connections,
    services: [],
    remoteGroups: [],
    parameterContexts: [],
  };
}
