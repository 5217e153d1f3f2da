import { outletsOf, resolveFlow, type ResolvedFlow } from '../../../catalog/resolve';
import { isFailure } from '../../../catalog/failures';
import { findProblems } from '../../../catalog/validate';
import { groupBy } from '../../../common/collections';
import { isProcessor, isRemotePort, simpleName } from '../../../flow/graph';
import type { ComponentNode, ConnectionNode, FlowGraph, ProcessorNode, ServiceNode } from '../../../flow/graph';
import { invalidFlow } from '../../../flow/problems';
import type { Outlet } from '../../../flow/runtime';
import { NIFI_DEFAULTS } from '../../../formats/flow-definition';
import { ExtensionTranslator, type TranslatedExtension } from './extensions';
import { endlessRequests } from './http';
import { portConflicts } from './listeners';
import { settingRefusals, type Abilities } from './settings';
import { dataSize, duration, type DerivedFile, type Step } from './translator';
import type { Vocabulary } from './vocabulary';

/** More threads would overrun ListenHTTP's buffer of five requests. */
const LISTENER_THREADS = 5;

/** Where FlowFiles leave one of the user's components, and where that is on the agent. */
export interface Exit {
  readonly outlet: Outlet;
  readonly sourceId: string;
  readonly relationship: string;
  /** Processors penalize what they route to such a relationship. */
  readonly isFailure: boolean;
}

export interface TranslatedFlow {
  /** The user's flow, in the user's names. */
  readonly resolved: ResolvedFlow;
  /**
   * The same in the agent's names, as one group of processors and remote ports. Components and connections keep their
   * ids; a processor or connection that was added for a component has that component's id, a slash, and a word.
   */
  readonly graph: FlowGraph;
  /** The processor that takes a component's input, by the component's id. */
  readonly entries: ReadonlyMap<string, string>;
  readonly exits: readonly Exit[];
  readonly files: readonly DerivedFile[];
}

/** Validates a flow and translates it, or throws `INVALID_FLOW`. Derived files are to be put in `folder`. */
export function translateFlow(
  source: FlowGraph,
  vocabulary: Vocabulary,
  folder: string,
  abilities: Abilities = {},
): TranslatedFlow {
  const resolved = resolveFlow(withListenerThreads(vocabulary.prepare(source)), vocabulary.catalog);
  const { graph } = resolved;
  const { version } = vocabulary.agent.manifest;
  const heading = `The flow cannot run on MiNiFi C++ ${version}`;
  const problems = [
    ...(source.origin?.problems ?? []),
    ...settingRefusals(graph, vocabulary.catalog, abilities),
    ...findProblems(resolved, vocabulary.catalog),
  ];
  if (problems.length > 0) throw invalidFlow(problems, heading);

  const extensions = new ExtensionTranslator(graph, vocabulary, folder);
  const root = { id: graph.groups[0]!.id, name: graph.groups[0]!.name };
  const groupId = root.id;
  const outlets = groupBy(outletsOf(resolved), ({ componentId }) => componentId);
  const parts = graph.components.map((node) =>
    expand({ ...node, groupId }, isProcessor(node) ? extensions.translate(node) : PASS_ON, outlets.get(node.id) ?? []),
  );
  const services = graph.services
    .filter(({ disabled }) => !disabled)
    .map((node): ServiceNode => ({
      kind: 'service',
      id: node.id,
      name: node.name,
      groupId,
      ...stepOf(extensions.translate(node)),
    }));
  if (extensions.problems.length > 0) throw invalidFlow(extensions.problems, heading);

  const entries = new Map(graph.components.map(({ id }, at) => [id, parts[at]!.nodes[0]!.id]));
  const exits = parts.flatMap((part) => part.exits);
  const exitsOf = groupBy(exits, ({ outlet }) => outlet.componentId);
  const isNative = graph.origin?.dialect === 'minifi-cpp';
  const connections = graph.connections.flatMap((connection) => {
    const taken = exitsOf
      .get(connection.sourceId)
      ?.filter(({ outlet }) => ['', ...connection.relationships].includes(outlet.relationship));
    const shared = {
      ...withLimits(connection, isNative),
      groupId,
      destinationId: entries.get(connection.destinationId)!,
    };
    return [...groupBy(taken ?? [], ({ sourceId }) => sourceId)].map(([sourceId, group], at): ConnectionNode => {
      const id = at === 0 ? connection.id : `${connection.id}/${at}`;
      return { ...shared, id, sourceId, relationships: group.map(({ relationship }) => relationship) };
    });
  });
  const flat: FlowGraph = {
    groups: [root],
    components: parts.flatMap(({ nodes }) => nodes),
    connections: [...connections, ...parts.flatMap(({ links }) => links)],
    services,
    remoteGroups: graph.remoteGroups.map((node) => ({
      ...node,
      groupId,
      ...durations(node, 'timeout', 'yieldDuration'),
    })),
    parameterContexts: [],
    origin: { dialect: 'minifi-cpp' },
  };
  const misbehaving = [...portConflicts(flat), ...endlessRequests(graph, flat)];
  if (misbehaving.length > 0) throw invalidFlow(misbehaving, heading);
  return { resolved, graph: flat, entries, exits, files: extensions.files };
}

/** On the agent a task of ListenHTTP is also a server thread, and a client that keeps its connection open holds one. */
function withListenerThreads(graph: FlowGraph): FlowGraph {
  if (graph.origin?.dialect === 'minifi-cpp') return graph;
  const components = graph.components.map((node) =>
    isProcessor(node) && simpleName(node.type) === 'ListenHTTP' ? { concurrentTasks: LISTENER_THREADS, ...node } : node,
  );
  return { ...graph, components };
}

/** Stands in for funnels and ports, which the agent runs in a way that hides whether they hold a FlowFile. */
export const PASS_ON: TranslatedExtension = {
  type: 'UpdateAttribute',
  properties: {},
  relationships: { '': 'success' },
};

/** The agent's processors for one component, in the order in which FlowFiles pass them. */
function expand(
  node: ComponentNode,
  translated: TranslatedExtension,
  outlets: readonly Outlet[],
): { nodes: ComponentNode[]; links: ConnectionNode[]; exits: Exit[] } {
  const { id, name, groupId } = node;
  const { before, after, relationships: renamed } = translated;
  const exits = outlets.map((outlet): Exit => {
    const relationship = renamed?.[outlet.relationship] ?? outlet.relationship;
    const sourceId = after && relationship === 'success' ? `${id}/after` : id;
    return { outlet, sourceId, relationship, isFailure: isProcessor(node) && isFailure(node, outlet.relationship) };
  });
  if (isRemotePort(node)) return { nodes: [node], links: [], exits };

  const processor = (stepId: string, step: Step): ProcessorNode => ({
    kind: 'processor',
    id: stepId,
    name,
    groupId,
    ...stepOf(step),
    schedule: { strategy: 'event' },
  });
  const settings = isProcessor(node) && {
    schedule:
      node.schedule?.strategy === 'timer'
        ? { ...node.schedule, period: duration(node.schedule.period) }
        : node.schedule,
    concurrentTasks: node.concurrentTasks,
    ...durations(node, 'penaltyDuration', 'yieldDuration'),
  };
  const main = { ...processor(id, translated), ...settings };
  const nodes = [
    before ? processor(`${id}/before`, before) : [],
    main,
    after ? processor(`${id}/after`, after) : [],
  ].flat();
  const link = (sourceId: string, relationship: string, destinationId: string): ConnectionNode => ({
    id: `${sourceId}/${relationship}`,
    groupId,
    sourceId,
    destinationId,
    relationships: [relationship],
  });
  const links = [
    ...nodes.slice(1).map((next, index) => link(nodes[index]!.id, 'success', next.id)),
    // What an added step fails on stays in its queue, where the check sees it.
    ...nodes.filter((step) => step !== main).map((step) => link(step.id, 'failure', step.id)),
  ];
  return { nodes, links, exits };
}

/** The agent would read `#{…}` in a value as a parameter once more. */
export function stepOf({ type, properties }: Step): Step {
  const escaped = Object.entries(properties).map(
    ([name, value]) => [name, value.replace(/(?<!#)(#+)\{[^}]*\}/g, '$1$&')] as const,
  );
  return { type, properties: Object.fromEntries(escaped) };
}

function durations<Key extends string>(
  node: Partial<Record<Key, string>>,
  ...keys: readonly Key[]
): Partial<Record<Key, string>> {
  return Object.fromEntries(
    keys.flatMap((key) => (node[key] === undefined ? [] : [[key, duration(node[key])]])),
  ) as Partial<Record<Key, string>>;
}

function withLimits(connection: ConnectionNode, isNative: boolean): ConnectionNode {
  const defaults = isNative ? undefined : NIFI_DEFAULTS;
  const size = connection.backPressureDataSizeThreshold ?? defaults?.backPressureDataSizeThreshold;
  return {
    ...connection,
    backPressureObjectThreshold: connection.backPressureObjectThreshold ?? defaults?.backPressureObjectThreshold,
    backPressureDataSizeThreshold: size && dataSize(size),
    ...durations(connection, 'flowFileExpiration'),
  };
}
