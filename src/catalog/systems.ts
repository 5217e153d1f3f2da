import { servicesUsedBy } from '../flow/edit/usage';
import { extensionsOf } from '../flow/extensions';
import { simpleName, type FlowGraph, type ProcessorNode, type ServiceNode } from '../flow/graph';
import { hostsIn } from './outside';
import { propertyValue } from './property-history';

/** Which components of a flow use a system for which a cluster has a ready-made server. */

export type SystemUser = ProcessorNode | ServiceNode;

interface SystemRules {
  /** What messages call it. */
  readonly title: string;
  /** The addresses that a component names, as `host` or `host:port`. Undefined unless it is a client of such a system. */
  addressesOf(node: SystemUser, graph: FlowGraph): readonly string[] | undefined;
  /** A setting that cannot work with the ready-made server, and that only the test may give up, such as `uses TLS`. */
  obstacleOf(node: SystemUser, graph: FlowGraph): string | undefined;
}

export const JDBC_URL = 'Database Connection URL';
/** The parameters of a URL, or the properties of a pool, that secure a connection to PostgreSQL. */
export const JDBC_SECURITY = /^(SENSITIVE\.)?(ssl|gss|channelBinding$|requireAuth$|authenticationPlugin)/;
const DEMANDS_SECURITY = /^(ssl=(true)?|(sslmode|gssEncMode|channelBinding)=(require|verify-\w+))$/i;

export const SYSTEMS = {
  postgres: {
    title: 'PostgreSQL',
    addressesOf(node, graph) {
      if (!simpleName(node.type).endsWith('ConnectionPool')) return undefined;
      const url = propertyValue(node, graph, JDBC_URL).trim();
      const isPostgres =
        url.startsWith('jdbc:postgresql:') ||
        propertyValue(node, graph, 'Database Driver Class Name') === 'org.postgresql.Driver';
      return !isPostgres ? undefined : url.startsWith('${') ? [url] : hostsIn(url);
    },
    obstacleOf(node, graph) {
      const settings = [
        ...propertyValue(node, graph, JDBC_URL).trim().split(/[?&]/),
        ...Object.keys(node.properties)
          .filter((name) => node.properties[name])
          .map((name) => `${name}=${propertyValue(node, graph, name)}`),
      ];
      const demand = settings.find((each) => DEMANDS_SECURITY.test(each));
      if (demand !== undefined) return `demands an encrypted connection (${demand})`;
      return propertyValue(node, graph, 'Kerberos User Service') ? 'logs in with Kerberos' : undefined;
    },
  },
  sftp: {
    title: 'an SFTP server',
    addressesOf: (node, graph) =>
      /^(List|Get|Fetch|Put|Delete)SFTP$/.test(simpleName(node.type))
        ? [propertyValue(node, graph, 'Hostname').trim()].filter(Boolean)
        : undefined,
    obstacleOf(node, graph) {
      const value = (name: string): string => propertyValue(node, graph, name);
      if (value('Strict Host Key Checking') === 'true' || value('Host Key File')) return "checks the server's host key";
      return value('Proxy Configuration Service') ? 'connects through a proxy' : undefined;
    },
  },
} satisfies Record<string, SystemRules>;

/** The name of a kind of system, which is also that of the cluster's call that starts one. */
export type SystemKind = keyof typeof SYSTEMS;

export interface SystemUse {
  readonly kind: SystemKind;
  readonly node: SystemUser;
  /** The hosts that it names, in lower case. One with an expression in it is left out. */
  readonly hosts: readonly string[];
  /** Only the running flow can tell its host. */
  readonly isComputed: boolean;
  readonly obstacle: string | undefined;
}

/** The uses by components that will run, and by the services that those need. */
export function systemUsesOf(graph: FlowGraph): SystemUse[] {
  const running = extensionsOf(graph).filter(({ kind, disabled }) => kind === 'processor' && !disabled);
  const used = servicesUsedBy(graph, running);
  const nodes = [...running, ...graph.services.filter(({ id, disabled }) => used.has(id) || !disabled)];
  return nodes.flatMap((node) =>
    (Object.entries(SYSTEMS) as [SystemKind, SystemRules][]).flatMap(([kind, rules]) => {
      const addresses = rules.addressesOf(node, graph);
      if (!addresses) return [];
      const fixed = addresses.filter((each) => !each.includes('${'));
      const hosts = fixed.map((each) => each.replace(/:\d+$/, '').toLowerCase());
      return {
        kind,
        node,
        hosts,
        isComputed: fixed.length < addresses.length,
        obstacle: rules.obstacleOf(node, graph),
      };
    }),
  );
}
