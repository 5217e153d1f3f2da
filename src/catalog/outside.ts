import { byId } from '../common/collections';
import { simpleName, type FlowGraph, type ProcessorNode, type ServiceNode } from '../flow/graph';
import { parameterReferences, parametersOf, withParameterValues } from '../flow/parameters';
import { knownTypes } from './known-types';
import { activeProperties } from './validate-properties';

/** Manifests do not say which components need a system outside their engine, so these rules go by the names of types. */

type Node = ProcessorNode | ServiceNode;

const SYSTEMS =
  /Kafka|Confluent|Hortonworks|Apicurio|AWS|Amazon|Azure|GCP|Hadoop|Hive|HBase|Mongo|Elastic|Cassandra|MQTT|AMQP|JMS|SMTP|Redis|Snowflake|Spark|SQL|Database|DBCP|ConnectionPool|TableFetch|OAuth2|Oauth2|RestLookup|WebClient|SiteToSite|^InvokeHTTP$|^Execute(Process|StreamCommand)$/;
const TRANSFERS = /^(Get|List|Fetch|Put|Post|Push|Publish|Consume|Delete|Capture|Query)[A-Z]/;
const LOCAL_TRANSFERS = /^(Get|List|Fetch|Put|Delete)File(Resource)?$|DistributedMapCache$|^(Put|Query)Record$/;

const URL_PROPERTY = /\bur[il]s?\b|endpoint|connect(ion)?.string/i;
const HOST_PROPERTY = /(\bhost(name)?s?|\bservers?|\bbrokers?)$/i;
const HOST = /^((?:[\w.-]|\$\{[\w.-]+\})+(?::\d+)?)(?:$|[/?#;:])/;

/** What makes each component depend on another system: its own type, or that of a service which it uses. */
export function outsideNeedsOf(graph: FlowGraph): (node: Node) => string | undefined {
  const services = byId(graph.services);
  const hasCacheServer = graph.services.some(({ type }) => type.endsWith('CacheServer'));
  const isOutside = (type: string): boolean =>
    SYSTEMS.test(type) ||
    (TRANSFERS.test(type) && !LOCAL_TRANSFERS.test(type)) ||
    (/CacheClient(Service)?$/.test(type) && !hasCacheServer);
  const needOf = (node: Node, seen: Set<Node>): string | undefined => {
    if (isOutside(simpleName(node.type))) return simpleName(node.type);
    seen.add(node);
    const type = knownTypes().typeOf(node);
    const active = new Set(type && activeProperties(node, graph, type));
    const needs = Object.entries(node.properties).map(([name, text]) => {
      const property = type?.properties.find((each) => each.name === name);
      if (!text || (property && !active.has(property))) return undefined;
      const service = services.get(withParameterValues(text, graph, node.groupId));
      if (service) return seen.has(service) ? undefined : needOf(service, seen);
      // Of a parent group's service, only the interface is known.
      return property?.service && isOutside(simpleName(property.service)) ? simpleName(property.service) : undefined;
    });
    return needs.find(Boolean);
  };
  return (node) => needOf(node, new Set());
}

/** The hosts that a component names, each with its port if that stands beside it. The rest of a URL may be secret. */
export function hostsOf(node: Node, graph: FlowGraph): string[] {
  const parameters = parametersOf(graph, node.groupId);
  const type = knownTypes().typeOf(node);
  const hosts = Object.entries(node.properties).flatMap(([name, text]) => {
    const property = type?.properties.find((each) => each.name === name);
    const isSecret =
      property?.sensitive ||
      node.sensitiveProperties?.includes(name) ||
      parameterReferences(text ?? '').some((each) => parameters.get(each)?.sensitive);
    if (!text || isSecret || property?.service || node.serviceProperties?.includes(name)) return [];
    const value = withParameterValues(text, graph, node.groupId);
    const label = (property?.displayName ?? name).replaceAll('_', ' ');
    if (URL_PROPERTY.test(label)) return /:\/\/|^jdbc:/.test(value) ? hostsIn(value) : [];
    // A header of the user's own can be called anything, and hold anything.
    return HOST_PROPERTY.test(label) && (property || !type) ? hostsIn(value) : [];
  });
  return [...new Set(hosts)];
}

/** The hosts in a URL, or in a list of URLs or addresses. */
export function hostsIn(text: string): string[] {
  return text.split(/,\s*(?=[\w+.-]+:\/\/)/).flatMap((url) => {
    const rest = url.replace(/^\s*(?:[\w+.-]+:)+\/\//, '');
    // A password may hold any character. So all before the last "@" goes, unless that lies in a path or in an option's value.
    const isPlain = /^[\w.-]+[/;?]|^[\w.-]+:\d+[/;?][^@=]*=/.test(rest);
    const address = isPlain ? rest : rest.slice(rest.lastIndexOf('@') + 1).replace(/^\/\//, '');
    if (address.startsWith('jdbc:')) return [];
    const [list = ''] = address.split(/[/?;]/, 1);
    return list.split(',').flatMap((each) => HOST.exec(each.trim())?.[1] ?? []);
  });
}
