import { isRemotePort, type FlowGraph, type RemotePortNode } from '../flow/graph';
import { siteAddresses } from '../flow/site-to-site';
import type { Member } from './member';

/** A remote port, and the deployment that has its public port, once there is one. */
interface Link {
  readonly port: RemotePortNode;
  readonly hosts: readonly string[];
  readonly server?: Member;
  readonly targetId?: string;
}

function linksOf(graph: FlowGraph, members: readonly Member[]): Link[] {
  return graph.components
    .filter(isRemotePort)
    .filter(({ disabled }) => !disabled)
    .map((port) => {
      const hosts = siteAddresses(graph.remoteGroups.find(({ id }) => id === port.remoteGroupId)!).map(
        ({ host }) => host,
      );
      for (const server of members.filter(({ name }) => hosts.includes(name.toLowerCase()))) {
        const target = server.flow.graph.components.find(
          (node) => `remote-${node.kind}` === port.kind && node.name === port.name,
        );
        const targetId = target && server.flow.publicPortIds[target.id];
        if (targetId !== undefined) return { port, hosts, server, targetId };
      }
      return { port, hosts };
    });
}

/** Gives remote ports the ids that are known already, which spares the engine a second look at the flow. */
export function withTargetIds(graph: FlowGraph, members: readonly Member[]): FlowGraph {
  const targetIds = targetIdsOf(graph, members);
  return {
    ...graph,
    components: graph.components.map((node) =>
      node.id in targetIds ? { ...node, targetId: targetIds[node.id] } : node,
    ),
  };
}

export function targetIdsOf(graph: FlowGraph, members: readonly Member[]): Record<string, string> {
  return Object.fromEntries(
    linksOf(graph, members).flatMap(({ port, targetId }) => (targetId === undefined ? [] : [[port.id, targetId]])),
  );
}

/** The waiting members whose ports all exist now, each after those that it connects to, unless they form a ring. */
export function startable(members: readonly Member[]): Member[] {
  const links = new Map(
    members.filter(({ starting }) => !starting).map((member) => [member, linksOf(member.flow.graph, members)]),
  );
  const isBlocked = ({ server }: Link): boolean => !server || (!server.starting && !links.has(server));
  for (let size = Infinity; links.size < size;) {
    size = links.size;
    for (const [member, own] of links) if (own.some(isBlocked)) links.delete(member);
  }
  const order: Member[] = [];
  const visit = (member: Member): void => {
    const own = links.get(member);
    if (!links.delete(member)) return;
    for (const { server } of own!) visit(server!);
    order.push(member);
  };
  for (const member of members) visit(member);
  return order;
}

/** What a member that has not started is waiting for. */
export function awaitedBy(member: Member, members: readonly Member[]): string {
  const links = linksOf(member.flow.graph, members);
  const { port, hosts, server } = links.find((link) => !link.server?.isRunning) ?? links[0]!;
  const wanted = `"${member.name}" is waiting for the ${port.kind === 'remote-input-port' ? 'input' : 'output'} port "${port.name}" on "${hosts.join('", "')}"`;
  if (server) return `${wanted}, which is waiting itself`;
  return members.some(({ name }) => hosts.includes(name.toLowerCase()))
    ? `${wanted}, which has no such public port`
    : `${wanted}, and no deployment has that name`;
}
