import { isListener } from '../../../catalog/sources';
import { simpleName, type FlowGraph, type ProcessorNode } from '../../../flow/graph';
import { withParameterValues } from '../../../flow/parameters';
import { HELD_INPUT, REQUEST_BEING_READ } from '../internals';

/** The paths, for the agent, to the places where a source keeps input of which it has not yet made FlowFiles. */
export function heldPaths({ type }: ProcessorNode): string[] {
  const paths = type.startsWith('org.apache.nifi.') ? HELD_INPUT[simpleName(type)] : undefined;
  return paths?.map((path) => `getProcessor()/${path}`) ?? [];
}

/** Each path led to the sizes of queues, or to descriptions of connections. One message can show in both. */
export function heldCount(found: readonly (readonly (number | string)[])[]): number {
  const countOf = (value: number | string): number =>
    typeof value === 'number' ? value : Number(REQUEST_BEING_READ.test(value));
  return Math.max(0, ...found.map((values) => values.reduce<number>((sum, value) => sum + countOf(value), 0)));
}

/** How many of a listener's sockets have input that it has not read, by Linux's tables /proc/net/tcp and udp. */
export function unreadCount(node: ProcessorNode, graph: FlowGraph, sockets: string): number {
  const ports = portsOf(node, graph);
  const rows = sockets.matchAll(/^ *\d+: \w+:(\w+) \S+ \w+ \w+:(\w+)/gm);
  return [...rows].filter(([, port, unread]) => ports.includes(parseInt(port!, 16)) && parseInt(unread!, 16) > 0)
    .length;
}

/** How many bytes a listener's clients have sent after their last delimiter. */
export function unfinishedBytes(node: ProcessorNode, graph: FlowGraph, connections: Unfinished): number {
  const ports = connections.length > 0 ? portsOf(node, graph) : [];
  return connections.reduce((sum, [port, bytes]) => sum + (ports.includes(port) ? bytes : 0), 0);
}

export type Unfinished = readonly (readonly [port: number, bytes: number])[];

function portsOf(node: ProcessorNode, graph: FlowGraph): number[] {
  return Object.entries(isListener(node) ? node.properties : {})
    .filter(([name]) => /port$/i.test(name))
    .map(([, value]) => Number(withParameterValues(value ?? '', graph, node.groupId)));
}
