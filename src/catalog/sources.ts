import { fedComponents } from '../flow/flow-index';
import { isProcessor, simpleName, type FlowGraph, type ProcessorNode } from '../flow/graph';
import type { Catalog } from './catalog';

/** The enabled processors that run with no input. */
export function sourcesOf(graph: FlowGraph, catalog: Catalog): ProcessorNode[] {
  const fed = fedComponents(graph.connections);
  return graph.components
    .filter(isProcessor)
    .filter((node) => !node.disabled && !fed.has(node.id) && catalog.processor(node)?.input !== 'required');
}

/** A listener opens its port during its first run. */
export function isListener(processor: ProcessorNode): boolean {
  return /^(Listen[A-Z]|HandleHttpRequest$)/.test(simpleName(processor.type));
}
