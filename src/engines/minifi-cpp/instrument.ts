import type { Catalog } from '../../catalog/catalog';
import { destinationsOf } from '../../flow/flow-index';
import { isProcessor, isRemotePort, type ProcessorNode } from '../../flow/graph';
import type { TlsIdentity } from '../../flow/runtime';
import { siteAddresses } from '../../flow/site-to-site';
import { parseDurationMs } from '../../flow/units';
import { ON_DEMAND, EditableFlow } from './editable-flow';
import { type TranslatedFlow } from './translate/flow';

/** An idle source rests this long, in place of the agent's second. */
const SOURCE_YIELD = '3 ms';

/** The paths of a deployment's own PEM files. */
export type TlsFiles = Readonly<Record<keyof TlsIdentity, string>>;

/** Aims each remote port at its port on the other engine, with the deployment's certificate if the URL is secure. */
export function aimRemotePorts(
  editable: EditableFlow,
  flow: TranslatedFlow,
  targetIds: Readonly<Record<string, string>>,
  tls: TlsFiles | undefined,
): void {
  const secure = new Set(
    flow.graph.remoteGroups.filter((group) => tls && siteAddresses(group)[0]?.secure).map(({ id }) => id),
  );
  editable.components = editable.components.map((node) => {
    if (!isRemotePort(node)) return node;
    const service = secure.has(node.remoteGroupId) && { 'SSL Context Service': '~tls' };
    return {
      ...node,
      targetId: targetIds[node.id] ?? node.targetId ?? node.id,
      properties: { ...node.properties, ...service },
    };
  });
  if (!tls || secure.size === 0) return;
  const properties = {
    'Client Certificate': tls.cert,
    'Private Key': tls.key,
    'CA Certificate': tls.ca,
  };
  editable.services.push({
    kind: 'service',
    id: '~tls',
    name: 'nifi-testkit',
    groupId: editable.groupId,
    type: 'SSLContextService',
    properties,
  });
}

/** Settles when each processor runs. Returns those that run without input. */
export function schedule(
  editable: EditableFlow,
  flow: TranslatedFlow,
  fedByTest: ReadonlySet<string>,
  agent: Catalog,
): ProcessorNode[] {
  const fed = new Set([...destinationsOf(flow.graph.connections), ...fedByTest]);
  const unfed = flow.graph.components.filter(({ id }) => !fed.has(id));
  const sources = unfed.filter(isProcessor).filter((node) => agent.processor(node)!.input !== 'required');
  const sourceIds = new Set(sources.map(({ id }) => id));

  // The agent refuses a processor that needs input unless something is connected to it, and a remote port would run all the time.
  const waiting = unfed.filter(({ id }) => !sourceIds.has(id));
  if (waiting.length > 0)
    editable.add('~nothing', { type: 'GenerateFlowFile', properties: { 'Batch Size': '0' } }, ON_DEMAND);
  for (const { id } of waiting) editable.link('~nothing', 'success', id);

  editable.components = editable.components.map((node) =>
    isProcessor(node) ? onTimer(node, sourceIds.has(node.id)) : node,
  );
  return sources;
}

/** Driven by events, a processor commits many runs at once, and the session log could not count them. */
function onTimer(node: ProcessorNode, isSource: boolean): ProcessorNode {
  const { schedule: wanted } = node;
  const isPaced = wanted?.strategy === 'cron' || (wanted?.strategy === 'timer' && parseDurationMs(wanted.period)! > 0);
  return {
    ...node,
    schedule: isPaced ? wanted : { strategy: 'timer', period: isSource ? '1 ms' : '0 ms' },
    yieldDuration: node.yieldDuration ?? (isSource ? SOURCE_YIELD : undefined),
  };
}
