import { adviceFirst } from '../../common/advice';
import { quoted } from '../../common/suggest';
import {
  isRemotePort,
  type ComponentNode,
  type FlowGraph,
  type RemoteGroupNode,
  type RemotePortNode,
} from '../../flow/graph';
import { invalidFlow } from '../../flow/problems';
import { SITE_TO_SITE_PORTS, siteAddresses } from '../../flow/site-to-site';
import type { DeployedFlow } from '../state/deployed-flow';

/** A remote port, and the deployment that has its public port, once there is one. */
export interface Link {
  readonly port: RemotePortNode;
  readonly group: RemoteGroupNode;
  readonly hosts: readonly string[];
  readonly server?: DeployedFlow;
  readonly target?: ComponentNode;
  readonly targetId?: string;
}

export function linksOf(graph: FlowGraph, deployments: readonly DeployedFlow[]): Link[] {
  return graph.components
    .filter(isRemotePort)
    .filter(({ disabled }) => !disabled)
    .map((port) => {
      const group = graph.remoteGroups.find(({ id }) => id === port.remoteGroupId)!;
      const hosts = siteAddresses(group).map(({ host }) => host);
      for (const server of serversAt(hosts, graph, deployments)) {
        const target = publicPortsOf(server, port).find(({ name }) => name === port.name);
        if (target) return { port, group, hosts, server, target, targetId: server.flow.publicPortIds[target.id] };
      }
      return { port, group, hosts };
    });
}

/** An export lists every port that its remote site had. Only those that it uses are waited for. */
function neededLinksOf({ flow: { graph } }: DeployedFlow, deployments: readonly DeployedFlow[]): Link[] {
  const used = new Set(graph.connections.flatMap(({ sourceId, destinationId }) => [sourceId, destinationId]));
  return linksOf(graph, deployments).filter(({ port, server }) => server !== undefined || used.has(port.id));
}

function serversAt(hosts: readonly string[], graph: FlowGraph, deployments: readonly DeployedFlow[]): DeployedFlow[] {
  return deployments.filter(
    ({ name, flow }) => hosts.includes(name.toLowerCase()) || (flow.graph === graph && hosts.includes('localhost')),
  );
}

function publicPortsOf({ flow }: DeployedFlow, { kind }: RemotePortNode): ComponentNode[] {
  return flow.graph.components.filter((node) => `remote-${node.kind}` === kind && node.id in flow.publicPortIds);
}

/**
 * Points remote groups at the ports on which deployments listen, whatever a production URL says.
 * Gives remote ports the ids that are known already, which spares the engine a second look at the flow.
 */
export function aimed(graph: FlowGraph, deployments: readonly DeployedFlow[]): FlowGraph {
  const targetIds = targetIdsOf(graph, deployments);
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
export function checkSchemes(deployments: readonly DeployedFlow[]): void {
  const problems = deployments.flatMap((client) =>
    linksOf(client.flow.graph, deployments).flatMap(({ port, group, server }) => {
      const secure = siteAddresses(group).some((address) => address.secure);
      const problem = { component: port.name, subject: 'URL', input: group.url };
      if (secure && !client.isSecured)
        return { ...problem, explanation: `needs TLS, and "${client.name}" has { tls: false }` };
      if (!server || server.isSecured === secure) return [];
      const explanation = secure
        ? `"${server.name}" does not use TLS. ${adviceFirst('useTls')}`
        : `"${server.name}" uses TLS. Use ${siteUrl(server.name, true)}`;
      return { ...problem, explanation };
    }),
  );
  if (problems.length > 0) throw invalidFlow(problems);
}

export function targetIdsOf(graph: FlowGraph, deployments: readonly DeployedFlow[]): Record<string, string> {
  return Object.fromEntries(
    linksOf(graph, deployments).flatMap(({ port, targetId }) => (targetId === undefined ? [] : [[port.id, targetId]])),
  );
}

/** The waiting flows whose ports all exist now, each after those that it connects to, unless they form a ring. */
export function startable(deployments: readonly DeployedFlow[]): DeployedFlow[] {
  const links = new Map(
    deployments.filter(({ starting }) => !starting).map((deployed) => [deployed, neededLinksOf(deployed, deployments)]),
  );
  const isBlocked = ({ server }: Link): boolean => !server || (!server.starting && !links.has(server));
  for (let size = Infinity; links.size < size;) {
    size = links.size;
    for (const [deployed, own] of links) if (own.some(isBlocked)) links.delete(deployed);
  }
  const order: DeployedFlow[] = [];
  const visit = (deployed: DeployedFlow): void => {
    const own = links.get(deployed);
    if (!links.delete(deployed)) return;
    for (const { server } of own!) visit(server!);
    order.push(deployed);
  };
  for (const deployed of deployments) visit(deployed);
  return order;
}

/** What a flow that has not started is waiting for. */
export function awaitedBy(deployed: DeployedFlow, deployments: readonly DeployedFlow[]): string {
  const links = neededLinksOf(deployed, deployments);
  const { port, hosts, server } = links.find((link) => !link.server?.isRunning) ?? links[0]!;
  const wanted = `"${deployed.name}" is waiting for the ${port.kind === 'remote-input-port' ? 'input' : 'output'} port "${port.name}" on "${hosts.join('", "')}"`;
  if (server) return `${wanted}, which is waiting itself`;
  const [named] = serversAt(hosts, deployed.flow.graph, deployments);
  if (!named) return `${wanted}, and no deployment has that name`;
  const names = publicPortsOf(named, port).map(({ name }) => name);
  return `${wanted}, which has ${names.length > 0 ? `only ${quoted(names)}` : 'no such public port'}`;
}
