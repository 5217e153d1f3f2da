import { isRemotePort, type FlowGraph } from '../../flow/graph';
import { parseDurationMs } from '../../flow/units';
import { NIFI_DEFAULTS } from '../../formats/flow-definition';
import type { ImportedFlow } from './imported-flow';

/** Gives the remote ports of a stopped flow the ids that were not known when it was imported. */
export async function aimRemotePorts(flow: ImportedFlow, targetIds: Readonly<Record<string, string>>): Promise<void> {
  const { graph } = flow;
  if (graph.components.filter(isRemotePort).every(({ id, targetId }) => (targetIds[id] ?? targetId) === targetId))
    return;
  const components = graph.components.map((node) =>
    node.id in targetIds ? { ...node, targetId: targetIds[node.id] } : node,
  );
  // NiFi updates a remote group only if it sees a difference, and it does not compare target ids.
  const remoteGroups = graph.remoteGroups.map(({ timeout = NIFI_DEFAULTS.remoteTimeout, ...group }) => ({
    ...group,
    timeout: `${(parseDurationMs(timeout) ?? 0) + 1} millis`,
  }));
  await flow.update({ ...graph, components, remoteGroups } satisfies FlowGraph);
  await flow.processors();
}
