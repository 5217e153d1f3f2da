import { groupBy } from '../../common/collections';
import { counted } from '../../common/text';
import type { DeployedFlow } from '../state/deployed-flow';
import type { Observation } from '../state/observation';
import { linksOf } from './site-to-site';

/**
 * Over HTTP, an output port lets go of FlowFiles before the client that pulls them has queued them, so for a moment no
 * snapshot shows them. Given empty queues, this says whether fewer have arrived than have left.
 */
export function pullUnderWay(observations: readonly Observation[]): string | undefined {
  const deployments = observations.map(({ deployed }) => deployed);
  const pulls = observations.flatMap((client) =>
    linksOf(client.deployed.flow.graph, deployments)
      .filter(({ port, server }) => port.kind === 'remote-output-port' && server)
      .map((link) => ({ ...link, arrived: countOf(client, link.port.id, []) })),
  );
  for (const clients of groupBy(pulls, ({ targetId }) => targetId).values()) {
    const { server, target } = clients[0]!;
    const source = observations.find(({ deployed }) => deployed === server)!;
    const offered = source.deployed.flow.graph.connections
      .filter(({ destinationId }) => destinationId === target!.id)
      .map(({ id, sourceId, relationships }) => {
        const expired = source.snapshot.expired.find(({ connectionId }) => connectionId === id)?.count ?? 0;
        return countOf(source, sourceId, relationships) - expired;
      });
    const missing = sum(offered) - sum(clients.map(({ arrived }) => arrived));
    if (missing > 0)
      return `${counted(missing, 'FlowFile')} left by the output port "${target!.name}" and arrived nowhere`;
  }
  return undefined;
}

export function isPulled(server: DeployedFlow, portId: string, deployments: readonly DeployedFlow[]): boolean {
  return deployments
    .flatMap(({ flow }) => linksOf(flow.graph, deployments))
    .some((link) => link.server === server && link.target?.id === portId);
}

/** Removes pulling clients before their servers, which would otherwise log an error in another test. */
export async function stopPulling(deployments: readonly DeployedFlow[]): Promise<void> {
  const isPulling = ({ flow }: DeployedFlow): boolean =>
    linksOf(flow.graph, deployments).some(
      ({ port, server }) => port.kind === 'remote-output-port' && server?.capabilities.keepsOpenPulls,
    );
  await Promise.allSettled(deployments.filter(isPulling).map(({ container }) => container.release()));
}

function countOf({ snapshot }: Observation, componentId: string, relationships: readonly string[]): number {
  const outlets = snapshot.outlets.filter(
    (outlet) =>
      outlet.componentId === componentId && (outlet.relationship === '' || relationships.includes(outlet.relationship)),
  );
  return sum(outlets.map(({ count }) => count));
}

function sum(counts: readonly number[]): number {
  return counts.reduce((total, count) => total + count, 0);
}
