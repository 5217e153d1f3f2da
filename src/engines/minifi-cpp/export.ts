import { stringify } from 'yaml';
import { minifiCppManifest } from '../../catalog/manifests';
import { byId, groupBy } from '../../common/collections';
import { extensionsOf } from '../../flow/extensions';
import { destinationsOf } from '../../flow/flow-index';
import {
  isProcessor,
  type ComponentNode,
  type FlowGraph,
  type ProcessorNode,
  type ServiceNode,
} from '../../flow/graph';
import { parameterReferences, parametersOf } from '../../flow/parameters';
import { invalidFlow } from '../../flow/problems';
import { writeMinifiCppConfig } from '../../formats/minifi-cpp-config';
import { translateFlow, type TranslatedFlow } from './translate/flow';
import { Vocabulary } from './translate/vocabulary';

/** A `config.yml` for an agent of its own. */
export function exportConfig(graph: FlowGraph): string {
  const isNative = graph.origin?.dialect === 'minifi-cpp';
  return yamlOf(isNative ? graph : withOwnFiles(translateFlow(graph, new Vocabulary(minifiCppManifest()), '/derived')));
}

/**
 * The flow in the agent's spelling, without what we add to watch it. Secrets are masked here, since
 * translating may change one so much that the cluster would not recognize it.
 */
export function shownConfig(flow: TranslatedFlow): string {
  const { graph } = flow.resolved;
  const sources = byId(extensionsOf(graph));
  const shown = (node: ProcessorNode | ServiceNode, value: string): string => {
    const source = sources.get(node.id) ?? sources.get(node.id.replace(/\/\w+$/, ''));
    if (!source) return value;
    const isSecret = ([name, text]: [string, string | null]): boolean =>
      source.sensitiveProperties!.includes(name) ||
      parameterReferences(text ?? '').some((each) => parametersOf(graph, source.groupId).get(each)?.sensitive);
    const entries = Object.entries(source.properties);
    return !entries.some(isSecret) || entries.some((entry) => entry[1] === value && !isSecret(entry))
      ? value
      : '********';
  };
  return yamlOf(mapValues(standalone(flow), shown));
}

function yamlOf(graph: FlowGraph): string {
  return stringify(writeMinifiCppConfig(graph), { aliasDuplicateObjects: false, lineWidth: 0 });
}

/** With no taps, relationships must be terminated; and with no schedule, the agent would run a processor once a second. */
function standalone({ graph, exits, resolved }: TranslatedFlow): FlowGraph {
  const written = byId(resolved.graph.components);
  const fed = destinationsOf(graph.connections);
  const [outgoing, exitsOf] = [
    groupBy(graph.connections, ({ sourceId }) => sourceId),
    groupBy(exits, ({ sourceId }) => sourceId),
  ];
  const components = graph.components.map((node): ComponentNode => {
    if (!isProcessor(node)) return node;
    // A processor stands in for a funnel or port only so that we can watch it.
    if ((written.get(node.id) ?? node).kind !== 'processor')
      return { kind: 'funnel', id: node.id, name: node.name, groupId: node.groupId };
    const connected = outgoing.get(node.id)?.flatMap(({ relationships }) => relationships) ?? [];
    return {
      ...node,
      schedule: node.schedule ?? (fed.has(node.id) ? { strategy: 'event' } : { strategy: 'timer', period: '0 sec' }),
      autoTerminated: exitsOf
        .get(node.id)
        ?.map(({ relationship }) => relationship)
        .filter((name) => !connected.includes(name)),
    };
  });
  return { ...graph, components };
}

function withOwnFiles(flow: TranslatedFlow): FlowGraph {
  const paths = flow.files.map(({ path, component, parts: [first, ...rest] }) => {
    if (first && 'path' in first && rest.length === 0) return [path, first.path] as const;
    throw invalidFlow([
      { component, explanation: "MiNiFi C++ reads PEM only from files, and ListenHTTP's certificate and key from one" },
    ]);
  });
  const originals = new Map(paths);
  return mapValues(standalone(flow), (_, value) => originals.get(value) ?? value);
}

function mapValues(graph: FlowGraph, change: (node: ProcessorNode | ServiceNode, value: string) => string): FlowGraph {
  const changed = <Node extends ProcessorNode | ServiceNode>(node: Node): Node => ({
    ...node,
    properties: Object.fromEntries(
      Object.entries(node.properties).map(([name, value]) => [name, value && change(node, value)]),
    ),
  });
  const components = graph.components.map((node) => (isProcessor(node) ? changed(node) : node));
  return { ...graph, components, services: graph.services.map(changed) };
}
