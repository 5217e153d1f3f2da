import type { FlowGraph, ProcessorNode } from '../flow/graph';
import { Catalog } from './catalog';
import { everyReleaseManifest } from './every-release';
import { predictRelationships } from './traits';

let catalog: Catalog | undefined;

/** Every type of NiFi whose facts the kit has, for work that is done with no engine to ask. */
export function knownTypes(): Catalog {
  return (catalog ??= new Catalog(everyReleaseManifest()));
}

/** A processor's relationships, as far as its flow and the known types tell. */
export function knownRelationships(node: ProcessorNode, graph: FlowGraph): string[] {
  const type = knownTypes().processor(node);
  const connected = graph.connections.filter(({ sourceId }) => sourceId === node.id);
  return [
    ...new Set([
      ...(type ? predictRelationships(node, type) : []),
      ...connected.flatMap(({ relationships }) => relationships),
      ...(node.autoTerminated ?? []),
    ]),
  ];
}
