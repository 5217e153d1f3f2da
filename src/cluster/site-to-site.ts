import { quoted } from '../common/suggest';
import {
  isRemotePort,
  type ComponentNode,
  type FlowGraph,
  type RemoteGroupNode,
  type RemotePortNode,
} from '../flow/graph';
import { invalidFlow } from '../flow/problems';
import { SITE_TO_SITE_PORTS, siteAddresses } from '../flow/site-to-site';
import type { Member } from './member';

/** A remote port, and the deployment that has its public port, once there is one. */
export interface Link {
  readonly port: RemotePortNode;
  readonly group: RemoteGroupNode;
  readonly hosts: readonly string[];
  readonly server?: Member;
  readonly target?: ComponentNode;
  readonly targetId?: string;
}

export function linksOf(graph: FlowGraph, members: readonly Member[]): Link[] {
  return graph.components
    .filter(isRemotePort)
    .filter(({ disabled }) => !disabled)
    .map((port) => {
      const group = graph.remoteGroups.find(({ id }) => id === port.remoteGroupId)!;
      const hosts = siteAddresses(group).map(({ host }) => host);
      for (const server of serversAt(hosts, graph, members)) {
        const target = publicPortsOf(server, port).find(({ name }) => name === port.name);
        if (target) return { port, group, hosts, server, target, targetId: server.flow.publicPortIds[target.id] };
      }
      return { port, group, hosts };
    });
}

/** An export lists every port that its remote site had. Only those that it uses are waited for. */
function neededLinksOf({ flow: { graph } }: Member, members: readonly Member[]): Link[] {
  const used = new Set(graph.connections.flatMap(({ sourceId, destinationId }) => [sourceId, destinationId]));
  return linksOf(graph, members).filter(({ port, server }) => server !== undefined || used.has(port.id));
}

function serversAt(hosts: readonly string[], graph: FlowGraph, members: readonly Member[]): Member[] {
  return members.filter(
    ({ name, flow }) => hosts.includes(name.toLowerCase()) || (flow.graph === graph && hosts.includes('localhost')),
  );
}

function publicPortsOf({ flow }: Member, { kind }: RemotePortNode): ComponentNode[] {
  return flow.graph.components.filter((node) => `remote-${node.kind}` === kind && node.id in flow.publicPortIds);
}

/**
 * Points remote groups at the ports on which deployments listen, whatever a production URL says.
 * Gives remote ports the ids that are known already, which spares the engine a second look at the flow.
 */
export function aimed(graph: FlowGraph, members: readonly Member[]): FlowGraph {
  const targetIds = targetIdsOf(graph, members);
  const remoteGroups = graph.remoteGroups.map((group) => {
    const urls = siteAddresses(group).map(({ host, secure }) => siteUrl(host, secure));
    if (urls.length > 0) return { ...group, url: urls.join(',') };
    throw invalidFlow([
      {
        component: group.name,
        subject: 'URL',
        input: group.url,
        explanation: `must be like ${siteUrl('nifi', false)}`,
      },
    ]);
  });
  const components = graph.components.map((node) =>
    node.id in targetIds ? { ...node, targetId: targetIds[node.id] } : node,
  );
  return { ...graph, remoteGroups, components };
}

function siteUrl(host: string, secure: boolean): string {
  const scheme = secure ? 'https' : 'http';
  return `${scheme}://${host}:${SITE_TO_SITE_PORTS[scheme]}/nifi`;
}

/** Refuses a client and a server that disagree about TLS. The client would otherwise retry for ever. */
export function checkSchemes(members: readonly Member[]): void {
  const problems = members.flatMap((client) =>
    linksOf(client.flow.graph, members).flatMap(({ port, group, server }) => {
      const secure = siteAddresses(group).some((address) => address.secure);
      const problem = { component: port.name, subject: 'URL', input: group.url };
      if (secure && !client.isSecured)
        return { ...problem, explanation: `needs TLS, and "${client.name}" has { tls: false }` };
      if (!server || server.isSecured === secure) return [];
      const explanation = secure
        ? `"${server.name}" does not use TLS. Deploy it with { tls: true }`
        : `"${server.name}" uses TLS. Use ${siteUrl(server.name, true)}`;
      return { ...problem, explanation };
    }),
  );
  if (problems.length > 0) throw invalidFlow(problems);
}

export function targetIdsOf(graph: FlowGraph, members: readonly Member[]): Record<string, string> {
  return Object.fromEntries(
    linksOf(graph, members).flatMap(({ port, targetId }) => (targetId === undefined ? [] : [[port.id, targetId]])),
  );
}

/** The waiting members whose ports all exist now, each after those that it connects to, unless they form a ring. */
export function startable(members: readonly Member[]): Member[] {
  const links = new Map(
    members.filter(({ starting }) => !starting).map((member) => [member, neededLinksOf(member, members)]),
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
  const links = neededLinksOf(member, members);
  const { port, hosts, server } = links.find((link) => !link.server?.isRunning) ?? links[0]!;
  const wanted = `"${member.name}" is waiting for the ${port.kind === 'remote-input-port' ? 'input' : 'output'} port "${port.name}" on "${hosts.join('", "')}"`;
  if (server) return `${wanted}, which is waiting itself`;
  const [named] = serversAt(hosts, member.flow.graph, members);
  if (!named) return `${wanted}, and no deployment has that name`;
  const names = publicPortsOf(named, port).map(({ name }) => name);
  return `${wanted}, which has ${names.length > 0 ? `only ${quoted(names)}` : 'no such public port'}`;
}
