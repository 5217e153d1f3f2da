import { isProcessor, type Extension, type FlowGraph, type ProcessorNode, type ServiceNode } from './graph';

export function extensionsOf(graph: FlowGraph): (ProcessorNode | ServiceNode)[] {
  return [...graph.components.filter(isProcessor), ...graph.services];
}

export function mapExtensions(
  graph: FlowGraph,
  change: <Node extends ProcessorNode | ServiceNode>(node: Node) => Node,
): FlowGraph {
  const components = graph.components.map((node) => (isProcessor(node) ? change(node) : node));
  return { ...graph, components, services: graph.services.map(change) };
}

/** NiFi gives all Python processors one bundle, whose version is each processor's own. */
export function isPython({ bundle }: Pick<Extension, 'bundle'>): boolean {
  return bundle?.artifact === 'python-extensions';
}
