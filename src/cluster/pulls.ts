import { groupBy } from '../common/collections';
import { counted } from '../validators/describe';
import type { Member } from './member';
import type { Observation } from './observation';
import { linksOf } from './site-to-site';

/**
 * Over HTTP, an output port lets go of FlowFiles before the client that pulls them has queued them, so for a moment no
 * snapshot shows them. Given empty queues, this says whether fewer have arrived than have left.
 */
export function pullUnderWay(observations: readonly Observation[]): string | undefined {
  const members = observations.map(({ member }) => member);
  const pulls = observations.flatMap((client) =>
    linksOf(client.member.flow.graph, members)
      .filter(({ port, server }) => port.kind === 'remote-output-port' && server)
      .map((link) => ({ ...link, arrived: countOf(client, link.port.id, []) })),
  );
  for (const clients of groupBy(pulls, ({ targetId }) => targetId).values()) {
    const { server, target } = clients[0]!;
    const source = observations.find(({ member }) => member === server)!;
    const offered = source.member.flow.graph.connections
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

export function isPulled(server: Member, portId: string, members: readonly Member[]): boolean {
  return members
    .flatMap(({ flow }) => linksOf(flow.graph, members))
    .some((link) => link.server === server && link.target?.id === portId);
}

/** NiFi keeps a request to a port that has stopped for 30 s, and would then log an error in another test. */
export async function stopPulling(members: readonly Member[]): Promise<void> {
  const isPulling = ({ flow }: Member): boolean =>
    linksOf(flow.graph, members).some(
      ({ port, server }) => port.kind === 'remote-output-port' && server?.engineName === 'nifi',
    );
  await Promise.allSettled(members.filter(isPulling).map(({ box }) => box.release()));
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
