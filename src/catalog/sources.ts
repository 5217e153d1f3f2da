import { posix } from 'node:path';
import { isProcessor, simpleName, type FlowGraph, type ProcessorNode } from '../flow/graph';
import { propertyText } from '../flow/parameters';
import { parseDurationMs } from '../flow/units';
import type { Catalog } from './catalog';

/** The enabled processors that run with no input. A connection to itself does not feed a processor. */
export function sourcesOf(graph: FlowGraph, catalog: Catalog): ProcessorNode[] {
  const fed = new Set(
    graph.connections.filter((each) => each.sourceId !== each.destinationId).map((each) => each.destinationId),
  );
  return graph.components
    .filter(isProcessor)
    .filter((node) => !node.disabled && !fed.has(node.id) && catalog.processor(node)?.input !== 'required');
}

/** These open their port during their first run. */
export function isListener(processor: ProcessorNode): boolean {
  return /^(Listen[A-Z]|HandleHttpRequest$)/.test(simpleName(processor.type));
}

export function readsFiles(processor: ProcessorNode): boolean {
  return /^(Get|List|Tail)File$/.test(simpleName(processor.type));
}

/** Where a file source looks. Undefined if only its engine can tell. */
export function watchedFolder(processor: ProcessorNode, graph: FlowGraph): string | undefined {
  const [folder, base, file] = ['Input Directory', 'tail-base-directory', 'File to Tail'].map((name) =>
    propertyText(processor, graph, name),
  );
  const path = folder || base || posix.dirname(file!);
  return path.includes('${') ? undefined : posix.normalize(path);
}

/** ListFile holds back its newest files until their time stamp is surely past. */
const LISTING_LAG_MS = 250;

export function listingLagMs({ type }: ProcessorNode): number {
  return simpleName(type) === 'ListFile' ? LISTING_LAG_MS : 0;
}

/** How long after a file has appeared a running source may still pass it over. */
export function pickUpDelayMs(processor: ProcessorNode, graph: FlowGraph): number {
  const [polling = 0, age = 0] = ['Polling Interval', 'Minimum File Age'].map((name) =>
    parseDurationMs(propertyText(processor, graph, name)),
  );
  return polling + age + listingLagMs(processor);
}
