import { isRemotePort, type FlowGraph } from '../../flow/graph';
import { parseDurationMs } from '../../flow/units';
import { NIFI_DEFAULTS } from '../../formats/flow-definition';
import type { Entity } from './entities';
import type { ImportedFlow } from './imported-flow';

/** A closed port of NiFi's own container. What the log says of it belongs to no flow. */
export const NOWHERE = 'http://127.0.0.1:1/';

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

/** Three seconds after its import a remote group calls its site, even if it has been deleted and the next test runs. */
export async function disarmRemoteGroup({ rest }: ImportedFlow, id: string): Promise<void> {
  const path = `/remote-process-groups/${id}`;
  const { revision } = await rest.get<Entity>(path);
  await rest.call('PUT', path, { revision, component: { id, targetUris: NOWHERE } });
}
