import { defined } from '../common/options';
import type {
  Bundle,
  ComponentNode,
  ConnectionNode,
  Extension,
  ParameterContextNode,
  PortNode,
  ProcessorNode,
  RemoteGroupNode,
  RemotePortNode,
  ServiceNode,
} from '../flow/graph';
import { isProcessor, isRemotePort } from '../flow/graph';
import type {
  ConnectionEnd,
  VersionedComponent,
  VersionedConnection,
  VersionedExtension,
  VersionedParameterContext,
  VersionedRemoteGroup,
} from './flow-definition';
import { componentTypeOf, NIFI_DEFAULTS, STRATEGIES } from './flow-definition';

export function writeMember(node: { id: string; name: string; groupId: string }, kind: string): VersionedComponent {
  return { identifier: node.id, name: node.name, componentType: componentTypeOf(kind), groupIdentifier: node.groupId };
}

// Never RUNNING: NiFi would start the component during the import.
function stateOf(node: { readonly disabled?: boolean }): 'ENABLED' | 'DISABLED' {
  return node.disabled ? 'DISABLED' : 'ENABLED';
}

function writeExtension(node: Extension, kind: string, fallback: Bundle): VersionedExtension {
  const services = new Set(node.serviceProperties);
  const secrets = new Set(node.sensitiveProperties);
  const builtIn = new Set(node.builtInProperties);
  const descriptors = [...new Set([...services, ...secrets, ...builtIn])].sort().map((name) => {
    const flags = { identifiesControllerService: services.has(name), sensitive: secrets.has(name) };
    return [name, { name, ...flags, ...(builtIn.has(name) && { dynamic: false }) }] as const;
  });
  return defined({
    ...writeMember(node, kind),
    type: node.type,
    bundle: { ...(node.bundle ?? fallback) },
    properties: { ...node.properties },
    propertyDescriptors: Object.fromEntries(descriptors),
    annotationData: node.annotationData,
    bulletinLevel: node.bulletinLevel ?? NIFI_DEFAULTS.bulletinLevel,
    scheduledState: stateOf(node),
  });
}

export function writeService(node: ServiceNode, fallback: Bundle): VersionedExtension {
  return writeExtension(node, 'controller-service', fallback);
}

export function writeProcessor(node: ProcessorNode, fallback: Bundle): VersionedExtension {
  const { schedule = { strategy: 'timer', period: NIFI_DEFAULTS.period }, retry } = node;
  return {
    ...writeExtension(node, node.kind, fallback),
    schedulingStrategy: STRATEGIES[schedule.strategy],
    schedulingPeriod:
      'period' in schedule ? schedule.period : 'expression' in schedule ? schedule.expression : NIFI_DEFAULTS.period,
    executionNode: node.primaryNodeOnly ? 'PRIMARY' : 'ALL',
    concurrentlySchedulableTaskCount: node.concurrentTasks ?? 1,
    runDurationMillis: node.runDurationMs ?? 0,
    penaltyDuration: node.penaltyDuration ?? NIFI_DEFAULTS.penaltyDuration,
    yieldDuration: node.yieldDuration ?? NIFI_DEFAULTS.yieldDuration,
    autoTerminatedRelationships: [...(node.autoTerminated ?? [])],
    retriedRelationships: [...(retry?.relationships ?? [])],
    retryCount: retry?.count ?? NIFI_DEFAULTS.retryCount,
    backoffMechanism: retry?.backoff ?? NIFI_DEFAULTS.backoff,
    maxBackoffPeriod: retry?.maxBackoffPeriod ?? NIFI_DEFAULTS.maxBackoffPeriod,
    style: {},
  };
}

export function writePort(node: PortNode): VersionedComponent {
  return defined({
    ...writeMember(node, node.kind),
    type: componentTypeOf(node.kind),
    allowRemoteAccess: node.public ?? false,
    portFunction: node.failure ? 'FAILURE' : undefined,
    concurrentlySchedulableTaskCount: node.concurrentTasks ?? 1,
    scheduledState: stateOf(node),
  });
}

function writeRemotePort(node: RemotePortNode): VersionedComponent {
  return defined({
    ...writeMember({ ...node, groupId: node.remoteGroupId }, node.kind),
    remoteGroupId: node.remoteGroupId,
    targetId: node.targetId ?? node.id,
    useCompression: node.compressed ?? false,
    concurrentlySchedulableTaskCount: node.concurrentTasks ?? 1,
    batchSize: { ...node.batch },
    properties: node.properties && { ...node.properties },
    scheduledState: stateOf(node),
  });
}

export function writeRemoteGroup(node: RemoteGroupNode, ports: readonly RemotePortNode[]): VersionedRemoteGroup {
  return {
    ...node.settings,
    ...writeMember(node, 'remote-process-group'),
    targetUris: node.url,
    transportProtocol: node.transport,
    communicationsTimeout: node.timeout ?? NIFI_DEFAULTS.remoteTimeout,
    yieldDuration: node.yieldDuration ?? NIFI_DEFAULTS.remoteYieldDuration,
    inputPorts: ports.filter(({ kind }) => kind === 'remote-input-port').map(writeRemotePort),
    outputPorts: ports.filter(({ kind }) => kind === 'remote-output-port').map(writeRemotePort),
  };
}

function writeEnd(node: ComponentNode): ConnectionEnd {
  const groupId = isRemotePort(node) ? node.remoteGroupId : node.groupId;
  return { id: node.id, type: componentTypeOf(node.kind), groupId, name: node.name };
}

export function writeConnection(node: ConnectionNode, from: ComponentNode, to: ComponentNode): VersionedConnection {
  return {
    ...node.settings,
    ...writeMember({ ...node, name: node.name ?? '' }, 'connection'),
    source: writeEnd(from),
    destination: writeEnd(to),
    selectedRelationships: isProcessor(from) ? [...node.relationships] : [''],
    backPressureObjectThreshold: node.backPressureObjectThreshold ?? NIFI_DEFAULTS.backPressureObjectThreshold,
    backPressureDataSizeThreshold: node.backPressureDataSizeThreshold ?? NIFI_DEFAULTS.backPressureDataSizeThreshold,
    flowFileExpiration: node.flowFileExpiration ?? NIFI_DEFAULTS.flowFileExpiration,
    prioritizers: (node.prioritizers ?? []).map((type) =>
      type.includes('.') ? type : `org.apache.nifi.prioritizer.${type}`,
    ),
    labelIndex: 0,
    zIndex: 0,
  };
}

export function writeParameterContext({ name, inherits, parameters }: ParameterContextNode): VersionedParameterContext {
  return {
    name,
    componentType: 'PARAMETER_CONTEXT',
    inheritedParameterContexts: [...inherits],
    parameters: parameters.map(defined),
  };
}
