import type { Agenda } from '../../flow/time';
import type { ClusterState } from '../state/cluster-state';
import type { DeployedFlow } from '../state/deployed-flow';
import { systemsOf, unreadInSystems } from '../state/systems';

/** Whether the cluster has a system that hands its input to sources which stay connected, as Kafka does. */
export function mayDeliver(state: ClusterState): boolean {
  return systemsOf(state).running.some(({ hooks }) => hooks.delivers);
}

/**
 * Whether such input has yet to reach a source that is able to take it. That source looks idle while it joins its group
 * or fetches, and a jump would close the bin that the input belongs in. `agendas` are those of `flows`.
 */
export async function isDelivering(
  state: ClusterState,
  flows: readonly DeployedFlow[],
  agendas: readonly Agenda[],
): Promise<boolean> {
  return (await unreadInSystems(state, [])).some(({ isOnItsWay, reader }) => {
    if (!isOnItsWay || !reader) return isOnItsWay;
    const { due = [], backPressured = [] } = agendas[flows.indexOf(reader.deployed)] ?? {};
    return ![...due.map(({ componentId }) => componentId), ...backPressured].includes(reader.componentId);
  });
}
