import type { Catalog } from '../../catalog/catalog';
import { defaultIn } from '../../catalog/property-history';
import { OLDEST_RELEASE } from '../../catalog/releases';
import { resolveFlow, type ResolvedFlow } from '../../catalog/resolve';
import { enabledExtensions, findProblems } from '../../catalog/validate';
import { activeProperties } from '../../catalog/validate-properties';
import { messageOf } from '../../common/errors';
import { extensionsOf, mapExtensions } from '../../flow/extensions';
import { isProcessor, simpleName, type Extension, type FlowGraph } from '../../flow/graph';
import { parametersOf } from '../../flow/parameters';
import type { FlowProblem } from '../../flow/problems';
import { prepareFlow } from '../../formats/prepare';
import { unsupported } from '../api/refusal';
import type { EngineHost } from '../host';
import type { Clock } from './clock';
import { bundleOf, catalogFor, definitionOf } from './component-types';
import { Configuration } from './configuration';
import { settingProblems } from './settings';
import { validateComponent } from './validation';

export interface BoundFlow extends ResolvedFlow {
  readonly catalog: Catalog;
  readonly clock: Clock;
  readonly nifiVersion: string;
  /** Of the enabled processors and services, by id. */
  readonly configurations: ReadonlyMap<string, Configuration>;
  /** The flow can run only if this list is empty. */
  readonly problems: readonly FlowProblem[];
}

/** Resolves a flow, binds each component to its definition, and runs every check. Nothing starts. */
export function bindFlow(
  given: FlowGraph,
  host: EngineHost,
  clock: Clock,
  nifiVersion: string = OLDEST_RELEASE,
): BoundFlow {
  const catalog = catalogFor(extensionsOf(given));
  const graph = withLaterDefaults(prepareFlow(withBundles(given), catalog), catalog, nifiVersion);
  const counter = { next: 0n };
  const configurations = new Map<string, Configuration>();
  const relationships = new Map<string, readonly string[]>();
  const problems: FlowProblem[] = [];

  for (const node of enabledExtensions(graph)) {
    const type = catalog.typeOf(node);
    if (!type) continue;
    const definition = definitionOf(node, type);
    if (!definition) {
      const explanation = unsupported(`the ${node.kind} ${simpleName(type.type)}`);
      problems.push({ component: node.name, subject: 'type', input: type.type, explanation });
      continue;
    }
    const configuration = new Configuration(node, definition, {
      parameters: parametersOf(graph, node.groupId),
      host,
      clock,
      counter,
      nifiVersion,
    });
    configurations.set(node.id, configuration);
    if (!('onTrigger' in definition)) continue;
    try {
      const dynamic = definition.dynamicRelationships?.(configuration) ?? [];
      relationships.set(node.id, [...new Set([...Object.keys(definition.relationships), ...dynamic])]);
    } catch (error) {
      problems.push({ component: node.name, subject: 'relationships', explanation: messageOf(error) });
    }
  }

  const flow = resolveFlow(graph, catalog, relationships);
  const general = findProblems(flow, catalog);
  problems.push(...general, ...settingProblems(flow.graph));
  for (const node of enabledExtensions(flow.graph)) {
    const configuration = configurations.get(node.id);
    if (!configuration) continue;
    const active = activeProperties(node, flow.graph, catalog.typeOf(node)!).map(({ name }) => name);
    const rejected = new Set(general.filter(({ component }) => component === node.name).map(({ subject }) => subject));
    problems.push(...validateComponent(configuration, active, rejected, node.sensitiveProperties ?? []));
  }
  return { ...flow, catalog, clock, nifiVersion, configurations, problems };
}

/** The catalog has the oldest release's defaults. A later one is written into the graph, so that the cluster knows it too. */
function withLaterDefaults(graph: FlowGraph, catalog: Catalog, nifiVersion: string): FlowGraph {
  if (nifiVersion === OLDEST_RELEASE) return graph;
  return mapExtensions(graph, (node) => {
    const type = node.implementation ? undefined : catalog.typeOf(node);
    const changed = (type?.properties ?? []).flatMap(({ name }) => {
      const value = node.properties[name] ?? defaultIn(nifiVersion, type!.type, name);
      return value === undefined ? [] : [[name, value] as const];
    });
    return { ...node, properties: { ...node.properties, ...Object.fromEntries(changed) } };
  });
}

function withBundles(graph: FlowGraph): FlowGraph {
  const bundled = <Node extends Extension>(node: Node): Node =>
    node.implementation ? { ...node, bundle: bundleOf(node.implementation) } : node;
  return {
    ...graph,
    components: graph.components.map((component) => (isProcessor(component) ? bundled(component) : component)),
    services: graph.services.map(bundled),
  };
}
