import { givenValue } from '../../catalog/property-history';
import { SYSTEMS, systemUsesOf, type SystemUse } from '../../catalog/systems';
import { adviceFirst } from '../../common/advice';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import { selectorOf } from '../../flow/edit/find';
import { setProperties } from '../../flow/edit/graft';
import { dropUnused } from '../../flow/edit/remove';
import { extensionsOf } from '../../flow/extensions';
import type { FlowGraph } from '../../flow/graph';
import { labelsOf } from '../../flow/labels';
import type { PropertyValue } from '../../flow/parts';
import { invalidFlow, type FlowProblem } from '../../flow/problems';
import type { ClusterState } from '../state/cluster-state';
import { isHostName } from '../state/names';
import { systemsOf, type RunningSystem } from '../state/systems';

/** Gives each component that uses one of the cluster's systems what it needs to reach it, such as a driver and a login. */
export async function withSystems(state: ClusterState, deployment: string, graph: FlowGraph): Promise<FlowGraph> {
  const { running, starting } = systemsOf(state);
  await Promise.allSettled(starting);
  if (running.length === 0) return graph;
  const labels = labelsOf(graph);
  const pointedIds = new Map(running.map((system) => [system, idsPointedAt(system, graph)]));
  const properties: Record<string, Record<string, PropertyValue>> = {};
  const problems: FlowProblem[] = [];
  for (const system of running) system.served.set(deployment, new Set());

  for (const use of systemUsesOf(graph)) {
    const { kind, node, hosts, isComputed, obstacle } = use;
    const ofKind = running.filter((system) => system.kind === kind);
    const pointed = ofKind.find((system) => pointedIds.get(system)!.has(node.id));
    const named = ofKind.find(({ names }) => hosts.some((host) => names.includes(host)));
    const system = pointed ?? named ?? (isComputed ? ofKind[0] : undefined);
    if (!system) continue;
    const component = labels.get(node.id)!;
    if (!pointed && obstacle !== undefined) {
      const remedy = adviceFirst('pointAtSystem', kind, component);
      problems.push({ component, explanation: `${obstacle}, which cannot work with the test's server. ${remedy}.` });
      continue;
    }
    try {
      const needed = Object.entries(await system.hooks.serve(node, graph, pointed !== undefined));
      // The engine's release may not have a property that the flow does not set.
      const changes = needed.filter(([name, value]) => value !== null || givenValue(node, name) !== undefined);
      properties[node.id] = Object.fromEntries(changes);
      system.served.get(deployment)!.add(node.id);
    } catch (error) {
      if (codeOf(error) !== 'INVALID_FLOW') throw error;
      problems.push({ component, explanation: messageOf(error) });
    }
  }
  if (problems.length > 0) throw invalidFlow(problems);
  return dropUnused(graph, setProperties(graph, properties));
}

/** A name may be that of a component in another of the cluster's flows. */
function idsPointedAt({ components }: RunningSystem, graph: FlowGraph): Set<string> {
  const select = selectorOf(graph, extensionsOf(graph), 'processor or service');
  const found = components.flatMap((each) => {
    try {
      return select(each);
    } catch {
      return [];
    }
  });
  return new Set(found.map(({ id }) => id));
}

/** Adds to an engine's refusal of a component that the cluster has a server for it. */
export function withSystemAdvice(error: unknown, state: ClusterState, deployment: string, graph: FlowGraph): unknown {
  const { details } = error as TestkitError;
  if (codeOf(error) !== 'INVALID_FLOW' || !Array.isArray(details)) return error;
  const refused = new Set((details as FlowProblem[]).map(({ component }) => component));
  const sentences = unservedIn(state, deployment, graph)
    .filter(({ names }) => names.some((name) => refused.has(name)))
    .map(({ sentence }) => sentence);
  if (sentences.length === 0) return error;
  return new TestkitError('INVALID_FLOW', [messageOf(error), ...sentences].join('\n'), { details });
}

/** A sentence for each component that needs a system which the cluster has not given it, with the component's name. */
export function unservedIn(
  state: ClusterState,
  deployment: string,
  graph: FlowGraph,
): { readonly names: readonly string[]; readonly sentence: string }[] {
  const { running } = systemsOf(state);
  const labels = labelsOf(graph);
  const isSystem = (host: string): boolean => running.some(({ names }) => names.includes(host));
  const isMet = ({ node, hosts, isComputed }: SystemUse): boolean =>
    isComputed ||
    running.some(({ served }) => served.get(deployment)?.has(node.id)) ||
    hosts.some((host) => state.names.has(host) && !isSystem(host));
  return systemUsesOf(graph)
    .filter((use) => !isMet(use))
    .map(({ kind, node, hosts: [host], obstacle }) => {
      const label = labels.get(node.id)!;
      const remedy =
        host !== undefined && isHostName(host) && obstacle === undefined
          ? adviceFirst('startSystem', kind, host)
          : adviceFirst('pointAtSystem', kind, label);
      const lack = `${label} needs ${SYSTEMS[kind].title}${host === undefined ? '' : ` at ${host}`}`;
      return { names: [label, node.name], sentence: `${lack}, which the cluster has not given it. ${remedy}.` };
    });
}
