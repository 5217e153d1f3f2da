import { defined } from '../../common/options';
import { isWithheld, WITHHELD } from '../../flow/edit/usage';
import type { Bundle, Extension, ProcessorNode, Retry, Schedule } from '../../flow/graph';
import { UNKNOWN_BUNDLE } from '../flow-definition';
import type { Field } from './field';
import { isDisabled, nonEmpty, readProperties, readTasks, type Own } from './nodes';
import type { Defaults } from './origin';

function readBundle(node: Field): Bundle | undefined {
  const [group, artifact, version] = ['group', 'artifact', 'version'].map((key) => node.at(`bundle/${key}`).word());
  return group && artifact && version && artifact !== UNKNOWN_BUNDLE.artifact
    ? { group, artifact, version }
    : undefined;
}

export function readExtension(node: Field, defaults: Defaults): Own<Extension> {
  const properties = readProperties(node);
  const services: string[] = [];
  const secrets = new Set(Object.keys(properties).filter((name) => isWithheld(properties[name])));
  const builtIn: string[] = [];
  const withheld: [string, string][] = [];
  for (const [name, descriptor] of node.get('propertyDescriptors').entries()) {
    // A template has the name of the service's interface here.
    if ((descriptor.at('identifiesControllerService').word() ?? 'false') !== 'false') services.push(name);
    if (descriptor.at('dynamic').word() === 'false') builtIn.push(name);
    if (!descriptor.at('sensitive').flag()) continue;
    secrets.add(name);
    if (descriptor.at('dynamic').flag() && !Object.hasOwn(properties, name)) withheld.push([name, WITHHELD]);
  }
  return defined({
    type: node.get('type').required(),
    bundle: readBundle(node),
    fromFile: true,
    builtInProperties: nonEmpty(builtIn.sort()),
    properties: { ...properties, ...Object.fromEntries(withheld) },
    serviceProperties: nonEmpty(services.sort()),
    sensitiveProperties: nonEmpty([...secrets].sort()),
    annotationData: node.get('annotationData').text() || undefined,
    bulletinLevel: node.get('bulletinLevel').word() ?? defaults.bulletinLevel,
    disabled: isDisabled(node, defaults),
  });
}

function readRetry(node: Field, defaults: Defaults): Retry | undefined {
  const relationships = nonEmpty(node.get('retriedRelationships').words());
  return (
    relationships && {
      relationships,
      count: node.get('retryCount').count() ?? defaults.retryCount,
      backoff: node.get('backoffMechanism').choice('PENALIZE_FLOWFILE', 'YIELD_PROCESSOR') ?? 'PENALIZE_FLOWFILE',
      maxBackoffPeriod: node.get('maxBackoffPeriod').word() ?? defaults.maxBackoffPeriod,
    }
  );
}

export function readProcessor(node: Field, defaults: Defaults): Own<ProcessorNode> {
  const strategy = node
    .get('schedulingStrategy')
    .choice('TIMER_DRIVEN', 'CRON_DRIVEN', 'EVENT_DRIVEN', 'PRIMARY_NODE_ONLY');
  const period = node.get('schedulingPeriod');
  const schedule: Schedule =
    strategy === 'EVENT_DRIVEN'
      ? { strategy: 'event' }
      : strategy === 'CRON_DRIVEN'
        ? { strategy: 'cron', expression: period.required() }
        : { strategy: 'timer', period: period.word() ?? defaults.period };
  return defined({
    ...readExtension(node, defaults),
    schedule,
    concurrentTasks: readTasks(node),
    runDurationMs: node.get('runDurationMillis').count() ?? 0,
    penaltyDuration: node.get('penaltyDuration').word() ?? defaults.penaltyDuration,
    yieldDuration: node.get('yieldDuration').word() ?? defaults.yieldDuration,
    primaryNodeOnly: strategy === 'PRIMARY_NODE_ONLY' || node.get('executionNode').word() === 'PRIMARY' || undefined,
    retry: readRetry(node, defaults),
    autoTerminated: node.get('autoTerminatedRelationships').words(),
  });
}
