import { defined } from '../../common/options';
import { isWithheld } from '../../flow/edit/usage';
import type { ConnectionNode, GroupNode, ParameterContextNode, PortNode } from '../../flow/graph';
import type { RemoteGroupNode, RemotePortNode } from '../../flow/graph';
import type { Field } from './field';
import type { Defaults } from './origin';

/** Each function here reads one node's own fields. What needs other nodes is left to the caller. */

export type Own<Node> = Omit<Node, 'id' | 'name' | 'groupId' | 'kind'>;
type Settings = Readonly<Record<string, string | number>>;

export function nonEmpty<Value extends object>(value: Value): Value | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}

/** The settings that differ from NiFi's usual values, so that an engine can refuse any that is left. */
function readSettings(node: Field, usual: Readonly<Record<string, string | number>>): Settings | undefined {
  const entries = Object.entries(usual).flatMap(([key, fallback]) => {
    const value = (typeof fallback === 'number' ? node.get(key).count() : node.get(key).word()) ?? fallback;
    return value === fallback ? [] : [[key, value] as const];
  });
  return nonEmpty(Object.fromEntries(entries));
}

export function isDisabled(node: Field, { canDisable }: Defaults): true | undefined {
  return (canDisable && node.get('scheduledState').word() === 'DISABLED') || undefined;
}

export function readProperties(node: Field): Record<string, string | null> {
  // MiNiFi C++ also takes a list of `value`s.
  const textOf = (field: Field): string | undefined => {
    if (!Array.isArray(field.value)) return field.text();
    const [only, second] = field.list();
    return second ? second.fail('a property cannot have several values here') : only?.at('value').text();
  };
  const entries = node.get('properties').entries();
  return Object.fromEntries(entries.map(([name, field]) => [name, textOf(field) ?? null]));
}

export function readTasks(node: Field): number {
  // Zero is how an event-driven processor says "no limit".
  return node.get('concurrentlySchedulableTaskCount').count() || 1;
}

export function readPort(node: Field, defaults: Defaults): Own<PortNode> {
  return defined({
    public: node.get('allowRemoteAccess').flag() || undefined,
    concurrentTasks: readTasks(node),
    failure: node.get('portFunction').word() === 'FAILURE' || undefined,
    disabled: isDisabled(node, defaults),
  });
}

export function readRemotePort(node: Field, defaults: Defaults): Omit<Own<RemotePortNode>, 'remoteGroupId'> {
  const batch = node.get('batchSize');
  return defined({
    targetId:
      node.get('targetId').word() ?? node.get('properties').at('Port UUID').word() ?? node.get('identifier').required(),
    compressed: node.get('useCompression').flag(),
    concurrentTasks: readTasks(node),
    batch: nonEmpty(
      defined({
        count: batch.at('count').count(),
        size: batch.at('size').word(),
        duration: batch.at('duration').word(),
      }),
    ),
    properties: nonEmpty(readProperties(node)),
    disabled: isDisabled(node, defaults),
  });
}

export function readRemoteGroup(node: Field, defaults: Defaults): Own<RemoteGroupNode> {
  return defined({
    url: node.get('targetUris').required(),
    transport: node.get('transportProtocol').choice('RAW', 'HTTP') ?? 'RAW',
    timeout: node.get('communicationsTimeout').word() ?? defaults.remoteTimeout,
    yieldDuration: node.get('yieldDuration').word() ?? defaults.remoteYieldDuration,
    settings: readSettings(node, {
      proxyHost: '',
      proxyPort: 0,
      proxyUser: '',
      proxyPassword: '',
      localNetworkInterface: '',
    }),
  });
}

export function readQueue(
  node: Field,
  defaults: Defaults,
): Omit<ConnectionNode, 'id' | 'groupId' | 'sourceId' | 'destinationId'> {
  return defined({
    name: node.get('name').word(),
    relationships: node.get('selectedRelationships').words(),
    backPressureObjectThreshold:
      node.get('backPressureObjectThreshold').count() ?? defaults.backPressureObjectThreshold,
    backPressureDataSizeThreshold:
      node.get('backPressureDataSizeThreshold').word() ?? defaults.backPressureDataSizeThreshold,
    flowFileExpiration: node.get('flowFileExpiration').word() ?? defaults.flowFileExpiration,
    prioritizers: node.get('prioritizers').words(),
    settings: readSettings(node, {
      loadBalanceStrategy: 'DO_NOT_LOAD_BALANCE',
      loadBalanceCompression: 'DO_NOT_COMPRESS',
      partitioningAttribute: '',
      dropEmpty: 'false',
      swapThreshold: '',
    }),
  });
}

export function readGroup(node: Field): Own<GroupNode> {
  const variables = node.get('variables').entries();
  const isStateless = node.get('executionEngine').word() === 'STATELESS';
  return defined({
    parameterContext: node.get('parameterContextName').word(),
    variables: nonEmpty(Object.fromEntries(variables.map(([name, value]) => [name, value.text() ?? '']))),
    settings: readSettings(node, {
      flowFileConcurrency: 'UNBOUNDED',
      flowFileOutboundPolicy: 'STREAM_WHEN_AVAILABLE',
      ...(isStateless && { executionEngine: '', maxConcurrentTasks: 1, statelessFlowTimeout: '1 min' }),
    }),
  });
}

export function readParameterContext(node: Field): ParameterContextNode {
  const parameters = node.get('parameters').list();
  return {
    name: node.get('name').required(),
    inherits: node.get('inheritedParameterContexts').words(),
    parameters: parameters.map((parameter) => {
      const value = parameter.get('value').text();
      const isProvided = parameter.get('provided').flag();
      const isLeftOut = value === undefined || isWithheld(value) || (isProvided && value === 'provided:parameter');
      return defined({
        name: parameter.get('name').required(),
        value: isLeftOut ? undefined : value,
        sensitive: parameter.get('sensitive').flag() || isWithheld(value),
        // A parameter whose value is in the file needs no provider.
        provided: (isProvided && isLeftOut) || undefined,
      });
    }),
  };
}
