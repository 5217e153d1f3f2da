import { createHash } from 'node:crypto';
import { byId, groupBy } from '../common/collections';
import { defined } from '../common/options';
import { isProcessor, isRemotePort } from '../flow/graph';
import type { ComponentNode, ConnectionNode, Extension, FlowGraph, GroupNode } from '../flow/graph';
import type { ParameterContextNode, ProcessorNode, RemoteGroupNode, RemotePortNode } from '../flow/graph';
import { STRATEGIES } from './flow-definition';

type Section = Readonly<Record<string, unknown>>;

/** The relationship by which FlowFiles leave what is no processor. The agent names a funnel's by itself. */
const FIXED_RELATIONSHIPS: Partial<Record<ComponentNode['kind'], readonly string[]>> = {
  'input-port': ['success'],
  'output-port': ['success'],
  'remote-output-port': ['undefined'],
};

/** A `config.yml`, as an object, for a graph whose types, properties and relationships have MiNiFi C++'s names. */
export function writeMinifiCppConfig(graph: FlowGraph): Section {
  const nodes = byId(graph.components);
  const serviceIds = new Set(graph.services.map(({ id }) => id));
  const children = groupBy(graph.groups, ({ parentId }) => parentId);
  const remotePorts = groupBy(graph.components.filter(isRemotePort), ({ remoteGroupId }) => remoteGroupId);
  const inGroups = <Node extends { readonly groupId: string }>(members: readonly Node[]): ((id: string) => Node[]) => {
    const groups = groupBy(members, ({ groupId }) => groupId);
    return (id) => groups.get(id) ?? [];
  };
  const [componentsIn, connectionsIn] = [inGroups(graph.components), inGroups(graph.connections)];
  const [servicesIn, remoteGroupsIn] = [inGroups(graph.services), inGroups(graph.remoteGroups)];

  const contents = ({ id, parameterContext }: GroupNode): Section => {
    const plain = (kind: ComponentNode['kind']): Section[] =>
      componentsIn(id)
        .filter((node) => node.kind === kind)
        .map(identity);
    const optional = {
      Funnels: plain('funnel'),
      'Input Ports': plain('input-port'),
      'Output Ports': plain('output-port'),
      Connections: connectionsIn(id).map((each) => connection(each, nodes.get(each.sourceId)!)),
      'Controller Services': servicesIn(id).map((each) => extension(each, serviceIds)),
      'Remote Process Groups': remoteGroupsIn(id).map((each) =>
        remoteGroup(each, remotePorts.get(each.id) ?? [], serviceIds),
      ),
      'Process Groups': (children.get(id) ?? []).map((child) => ({ ...identity(child), ...contents(child) })),
    };
    return defined({
      'Parameter Context Name': parameterContext,
      Processors: componentsIn(id)
        .filter(isProcessor)
        .map((node) => processor(node, serviceIds)),
      ...Object.fromEntries(Object.entries(optional).filter(([, list]) => list.length > 0)),
    });
  };
  const root = graph.groups[0]!;
  return {
    'MiNiFi Config Version': 3,
    'Flow Controller': identity(root),
    ...(graph.parameterContexts.length > 0 && { 'Parameter Contexts': graph.parameterContexts.map(context) }),
    ...contents(root),
  };
}

/** The agent takes only UUIDs as ids. */
function uuidFor(id: string): string {
  if (/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(id)) return id;
  const digest = createHash('sha256').update(id).digest('hex');
  return digest.replace(/^(.{8})(.{4})(.{4})(.{4})(.{12}).*/, '$1-$2-$3-$4-$5');
}

function identity({ id, name }: { readonly id: string; readonly name?: string }): Section {
  return defined({ id: uuidFor(id), name });
}

function properties(values: Extension['properties'], serviceIds: ReadonlySet<string>): Section {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [name, value && serviceIds.has(value) ? uuidFor(value) : value]),
  );
}

// Without the key `Properties`, the agent skips its check for required ones.
function extension(node: Extension, serviceIds: ReadonlySet<string>): Section {
  return { ...identity(node), class: node.type, Properties: properties(node.properties, serviceIds) };
}

function processor(node: ProcessorNode, serviceIds: ReadonlySet<string>): Section {
  const { schedule, runDurationMs } = node;
  return defined({
    ...extension(node, serviceIds),
    'scheduling strategy': schedule && STRATEGIES[schedule.strategy],
    'scheduling period':
      schedule?.strategy === 'timer'
        ? schedule.period
        : schedule?.strategy === 'cron'
          ? schedule.expression
          : undefined,
    'max concurrent tasks': node.concurrentTasks,
    'penalization period': node.penaltyDuration,
    'yield period': node.yieldDuration,
    'run duration nanos': runDurationMs && runDurationMs * 1e6,
    'bulletin level': node.bulletinLevel,
    'auto-terminated relationships list': node.autoTerminated,
  });
}

function connection(node: ConnectionNode, source: ComponentNode): Section {
  return defined({
    ...identity(node),
    'source id': uuidFor(node.sourceId),
    'source relationship names': FIXED_RELATIONSHIPS[source.kind] ?? node.relationships,
    'destination id': uuidFor(node.destinationId),
    'max work queue size': node.backPressureObjectThreshold,
    'max work queue data size': node.backPressureDataSizeThreshold,
    'flowfile expiration': node.flowFileExpiration,
    // From JSON, the agent reads these two only as strings.
    'drop empty': node.settings?.['dropEmpty']?.toString(),
    'swap threshold': node.settings?.['swapThreshold']?.toString(),
  });
}

function remoteGroup(
  node: RemoteGroupNode,
  ports: readonly RemotePortNode[],
  serviceIds: ReadonlySet<string>,
): Section {
  const portsOf = (kind: RemotePortNode['kind']): Section[] =>
    ports.filter((port) => port.kind === kind).map((port) => remotePort(port, serviceIds));
  return defined({
    ...identity(node),
    url: node.url,
    'transport protocol': node.transport,
    timeout: node.timeout,
    'yield period': node.yieldDuration,
    'proxy host': node.settings?.['proxyHost'],
    'proxy port': node.settings?.['proxyPort'],
    'proxy user': node.settings?.['proxyUser'],
    'proxy password': node.settings?.['proxyPassword'],
    'local network interface': node.settings?.['localNetworkInterface'],
    'Input Ports': portsOf('remote-input-port'),
    'Output Ports': portsOf('remote-output-port'),
  });
}

/** The agent sends a port's own id, unless `Port UUID` names another. */
function remotePort(node: RemotePortNode, serviceIds: ReadonlySet<string>): Section {
  const { id, targetId = id } = node;
  return defined({
    ...identity(node),
    'max concurrent tasks': node.concurrentTasks,
    'use compression': node.compressed,
    'batch size': node.batch,
    Properties: { ...properties(node.properties ?? {}, serviceIds), ...(targetId !== id && { 'Port UUID': targetId }) },
  });
}

function context({ name, inherits, parameters }: ParameterContextNode): Section {
  return {
    ...identity({ id: `parameter context ${name}`, name }),
    ...(inherits.length > 0 && { 'Inherited Parameter Contexts': inherits }),
    Parameters: parameters.map((parameter) => ({ ...parameter, value: parameter.value ?? '' })),
  };
}
