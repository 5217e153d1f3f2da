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

export const KAFKA_SERVERS = 'bootstrap.servers';
/** The properties, NiFi's own and dynamic ones, that secure a connection to Kafka. */
export const KAFKA_SECURITY = /^(sasl\.|ssl\.|kerberos-|oauth2-|ssl context service$|aws[ .])/i;
export const S3_ENDPOINT = 'Endpoint Override URL';
/** Stands for every endpoint of Amazon's own. */
export const AMAZON_S3 = 's3.amazonaws.com';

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
  kafka: {
    title: 'Kafka',
    addressesOf: (node, graph) =>
      /^(Kafka3|AmazonMSK)ConnectionService$|^(Consume|Publish)Kafka(Record)?_/.test(simpleName(node.type))
        ? propertyValue(node, graph, KAFKA_SERVERS)
            .split(',')
            .flatMap((address) => address.trim().replace(/^\w+:\/\//, '') || [])
        : undefined,
    obstacleOf(node, graph) {
      const protocol = propertyValue(node, graph, 'security.protocol');
      return /^(PLAINTEXT)?$/.test(protocol) ? undefined : `uses the security protocol ${protocol}`;
    },
  },
  s3: {
    title: 'an S3 server',
    addressesOf(node, graph) {
      if (!/^(ListS3|(Copy|Delete|Fetch|Get|Put|Tag)S3Object(Metadata|Tags)?)$/.test(simpleName(node.type)))
        return undefined;
      const url = propertyValue(node, graph, S3_ENDPOINT).trim();
      if (url.includes('${')) return [url];
      return [hostsIn(url).find((host) => !/\.amazonaws\.com(:\d+)?$/i.test(host)) ?? AMAZON_S3];
    },
    obstacleOf(node, graph) {
      if (propertyValue(node, graph, 'SSL Context Service')) return "checks the server's certificate";
      return propertyValue(node, graph, 'Proxy Configuration Service') ? 'connects through a proxy' : undefined;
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
