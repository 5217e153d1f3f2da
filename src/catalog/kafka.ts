import { simpleName, type FlowGraph, type ProcessorNode } from '../flow/graph';
import type { Catalog } from './catalog';
import { fitsPattern } from './file-processors';
import { propertyValue } from './property-history';
import { compareVersions } from './releases';

/** What a ConsumeKafka is set to read. */
export interface Subscription {
  readonly group: string;
  /** None if it goes by a pattern. */
  readonly topics: readonly string[];
  /** Where it begins in a partition for which its group has committed nothing. */
  readonly reset: string;
  readonly commits: boolean;
  has(topic: string): boolean;
}

/** Undefined for another processor, and where only the running flow can tell the group or the topics. */
export function subscriptionOf(node: ProcessorNode, graph: FlowGraph): Subscription | undefined {
  if (simpleName(node.type) !== 'ConsumeKafka') return undefined;
  const value = (name: string): string => propertyValue(node, graph, name);
  const [group, written] = [value('Group ID'), value('Topics')];
  if (`${group} ${written}`.includes('${')) return undefined;
  const isPattern = value('Topic Format') === 'pattern';
  const topics = isPattern ? [] : written.split(',').flatMap((each) => each.trim() || []);
  return {
    group,
    topics,
    reset: value('auto.offset.reset') || 'latest',
    commits: value('Commit Offsets') !== 'false',
    has: (topic) => (isPattern ? fitsPattern(topic, written.trim()) : topics.includes(topic)),
  };
}

/** The topic of a PublishKafka, unless each FlowFile has its own. */
export function publishedTopicOf(node: ProcessorNode, graph: FlowGraph): string | undefined {
  const topic = simpleName(node.type) === 'PublishKafka' ? propertyValue(node, graph, 'Topic Name') : '';
  return /^[\w.-]+$/.test(topic) ? topic : undefined;
}

/**
 * Limits how long a consumer's fetch waits for a message, in the releases that let a service say so. A consumer cannot
 * close before its last fetch has ended. The flow cannot notice, since any fetch ends at the first message.
 */
export function withShortFetches(graph: FlowGraph, catalog: Catalog): FlowGraph {
  const services = graph.services.map((node) => {
    const version = simpleName(node.type) === 'Kafka3ConnectionService' && catalog.service(node)?.bundle.version;
    // The manifest of 2.3.0 also says that the service takes dynamic properties, but that release refuses them.
    const takesIt = version && compareVersions(version, '2.4.0') >= 0;
    const isTuned = Object.keys(node.properties).some((name) => name.startsWith('fetch.'));
    return takesIt && !isTuned ? { ...node, properties: { ...node.properties, 'fetch.max.wait.ms': '25' } } : node;
  });
  return { ...graph, services };
}
