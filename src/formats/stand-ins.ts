import type { Catalog } from '../catalog/catalog';
import { mainRelationship, predictRelationships } from '../catalog/traits';
import { groupBy } from '../common/collections';
import { cutConnections } from '../flow/edit/cut';
import { isProcessor, type FlowGraph } from '../flow/graph';

/**
 * A replacement inherits connections that name the old processor's relationships. A connection stays if the
 * replacement has its relationship too, the old main relationship becomes the new main one, and other connections go.
 */
export function fitStandIns(graph: FlowGraph, catalog: Catalog): FlowGraph {
  const standIns = graph.components.filter(isProcessor).filter(({ standIn }) => standIn);
  if (standIns.length === 0) return graph;
  const outgoing = groupBy(graph.connections, ({ sourceId }) => sourceId);
  const fitted = new Map<string, string[]>();
  for (const processor of standIns) {
    const type = catalog.processor(processor);
    if (!type) continue;
    const connections = (outgoing.get(processor.id) ?? []).filter(({ relationships }) => relationships.length > 0);
    const own = predictRelationships(processor, type);
    const oldMain = mainRelationship(processor, [...new Set(connections.flatMap((each) => each.relationships))]);
    const counterpart = (old: string): string | undefined =>
      own.find((name) => name.toLowerCase() === old.toLowerCase()) ??
      (old === oldMain ? mainRelationship(processor, own) : undefined);
    for (const { id, relationships } of connections) {
      fitted.set(id, [...new Set(relationships.flatMap((old) => counterpart(old) ?? []))]);
    }
  }
  const connections = graph.connections.map((each) => ({
    ...each,
    relationships: fitted.get(each.id) ?? each.relationships,
  }));
  return cutConnections({ ...graph, connections }, ({ id }) => fitted.get(id)?.length === 0);
}
