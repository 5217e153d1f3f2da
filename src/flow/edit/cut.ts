import { byId } from '../../common/collections';
import { fedComponents } from '../flow-index';
import { isProcessor, type ConnectionNode, type FlowGraph, type FunnelNode } from '../graph';
import { IdMaker } from './ids';

/**
 * Removes connections. One that was a processor's last input stays, from a funnel that nothing feeds:
 * without it, a processor such as InvokeHTTP would become a source and run on its schedule.
 */
export function cutConnections(graph: FlowGraph, isCut: (connection: ConnectionNode) => boolean): FlowGraph {
  const ids = new IdMaker(graph);
  const components = byId(graph.components);
  const fed = fedComponents(graph.connections.filter((connection) => !isCut(connection)));
  const funnels: FunnelNode[] = [];
  const connections = graph.connections.flatMap((connection) => {
    if (!isCut(connection)) return connection;
    const destination = components.get(connection.destinationId);
    const isLoop = connection.sourceId === connection.destinationId;
    if (!destination || !isProcessor(destination) || isLoop || fed.has(destination.id)) return [];
    const name = `Input of ${destination.name}`;
    const id = ids.claim([], name);
    funnels.push({ kind: 'funnel', id, name, groupId: destination.groupId });
    fed.add(destination.id);
    return { ...connection, sourceId: id, relationships: [] };
  });
  return { ...graph, components: [...graph.components, ...funnels], connections };
}
