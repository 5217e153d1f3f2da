import type { Field, Vocabulary } from './field';

/** Flow definitions, Registry snapshots, `flow.json`, and the JSON of both kinds of MiNiFi. */
export const NIFI_JSON: Vocabulary = {
  targetUris: ['targetUris', 'targetUri'],
  remoteInputPorts: ['inputPorts'],
  remoteOutputPorts: ['outputPorts'],
  sourceId: ['source/id'],
  sourceName: ['source/name'],
  destinationId: ['destination/id'],
  destinationName: ['destination/name'],
};

/** Java's maps are `<entry><key/><value/></entry>` in XML. */
function xmlMap(...paths: readonly string[]): (node: Field) => Field {
  return (node) => {
    const map = node.at(...paths);
    const entries = map.at('entry').list();
    return map.as(Object.fromEntries(entries.map((entry) => [entry.at('key').text() ?? '', entry.at('value').value])));
  };
}

function relationshipsThat(flag: string): (node: Field) => Field {
  return (node) => {
    const relationships = node.at('relationships');
    const flagged = relationships.list().filter((each) => each.at(flag).flag());
    return relationships.as(flagged.map((each) => each.at('name').text()));
  };
}

function under(parent: string, keys: readonly string[]): Vocabulary {
  return Object.fromEntries(keys.map((key) => [key, [key, `${parent}/${key}`]]));
}

export const XML_TEMPLATE: Vocabulary = {
  ...NIFI_JSON,
  ...under('config', [
    'comments',
    'annotationData',
    'bulletinLevel',
    'concurrentlySchedulableTaskCount',
    'executionNode',
  ]),
  ...under('config', ['schedulingStrategy', 'schedulingPeriod', 'penaltyDuration', 'yieldDuration']),
  ...under('config', ['runDurationMillis', 'retryCount', 'backoffMechanism', 'maxBackoffPeriod']),
  ...under('contents', ['processGroups', 'remoteProcessGroups', 'processors', 'controllerServices']),
  ...under('contents', ['inputPorts', 'outputPorts', 'funnels', 'connections', 'labels']),
  identifier: ['id'],
  scheduledState: ['state'],
  properties: xmlMap('properties', 'config/properties'),
  propertyDescriptors: xmlMap('descriptors', 'config/descriptors'),
  variables: xmlMap('variables'),
  style: xmlMap('style'),
  autoTerminatedRelationships: relationshipsThat('autoTerminate'),
  retriedRelationships: relationshipsThat('retry'),
  flowFileConcurrency: ['flowfileConcurrency'],
  flowFileOutboundPolicy: ['flowfileOutboundPolicy'],
  partitioningAttribute: ['loadBalancePartitionAttribute'],
  remoteInputPorts: ['contents/inputPorts'],
  remoteOutputPorts: ['contents/outputPorts'],
  batchSize: ['batchSettings'],
};

export const MINIFI_YAML: Vocabulary = {
  identifier: ['id'],
  type: ['class', 'type'],
  processGroups: ['Process Groups'],
  remoteProcessGroups: ['Remote Process Groups', 'Remote Processing Groups'],
  processors: ['Processors'],
  controllerServices: ['Controller Services'],
  inputPorts: ['Input Ports'],
  outputPorts: ['Output Ports'],
  remoteInputPorts: ['Input Ports'],
  remoteOutputPorts: ['Output Ports'],
  funnels: ['Funnels'],
  connections: ['Connections'],
  properties: ['Properties'],
  annotationData: ['annotation data'],
  bulletinLevel: ['bulletin level'],
  concurrentlySchedulableTaskCount: ['max concurrent tasks'],
  schedulingStrategy: ['scheduling strategy'],
  schedulingPeriod: ['scheduling period'],
  penaltyDuration: ['penalization period'],
  yieldDuration: ['yield period'],
  runDurationMillis: (node) => {
    const nanos = node.at('run duration nanos');
    return nanos.as(Math.round((nanos.count() ?? 0) / 1e6));
  },
  autoTerminatedRelationships: ['auto-terminated relationships list'],
  sourceId: ['source id'],
  sourceName: ['source name'],
  destinationId: ['destination id'],
  destinationName: ['destination name'],
  selectedRelationships: (node) => {
    const one = node.at('source relationship name');
    return one.list().length > 0 ? one : node.at('source relationship names');
  },
  backPressureObjectThreshold: ['max work queue size'],
  backPressureDataSizeThreshold: (node) => {
    const size = node.at('max work queue data size');
    return size.as(size.word()?.replace(/^\d+$/, '$& B'));
  },
  flowFileExpiration: (node) => {
    const period = node.at('flowfile expiration');
    return period.as(period.word()?.replace(/^0$/, '0 sec'));
  },
  prioritizers: ['queue prioritizer class'],
  dropEmpty: ['drop empty'],
  swapThreshold: ['swap threshold'],
  targetUris: ['url'],
  communicationsTimeout: ['timeout'],
  transportProtocol: ['transport protocol'],
  localNetworkInterface: ['local network interface'],
  proxyHost: ['proxy host'],
  proxyPort: ['proxy port'],
  proxyUser: ['proxy user'],
  proxyPassword: ['proxy password'],
  useCompression: ['use compression'],
  parameterContexts: ['Parameter Contexts'],
  parameterContextName: ['Parameter Context Name'],
  inheritedParameterContexts: ['Inherited Parameter Contexts'],
  parameters: ['Parameters'],
};
