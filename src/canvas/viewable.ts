import { Catalog } from '../catalog/catalog';
import { everyReleaseManifest } from '../catalog/every-release';
import { byId } from '../common/collections';
import { isProcessor, type ComponentNode, type FlowGraph } from '../flow/graph';
import { NIFI_DEFAULTS } from '../formats/flow-definition';

/**
 * The flow as the canvas gets it. It may be invalid, and nothing in it is enabled or running.
 * Only what would make NiFi refuse the whole import is changed, and `notes` says what that is.
 */
export function viewable(graph: FlowGraph): { graph: FlowGraph; notes: string[] } {
  const catalog = new Catalog(everyReleaseManifest());
  const nodes = byId(graph.components);
  const notes: string[] = [];
  const connections = graph.connections.filter(({ sourceId, destinationId }) => {
    const [from, to] = [nodes.get(sourceId)!, nodes.get(destinationId)!];
    const isForbidden = isProcessor(to) && catalog.processor(to)?.input === 'forbidden';
    if (isForbidden) notes.push(`"${to.name}" takes no input, so its connection from "${from.name}" is not shown.`);
    return !isForbidden;
  });
  const components = graph.components.map((node): ComponentNode => {
    if (!isProcessor(node) || node.schedule?.strategy !== 'event') return node;
    notes.push(`"${node.name}" is event driven, which NiFi 2 shows as timer driven.`);
    return { ...node, schedule: { strategy: 'timer', period: NIFI_DEFAULTS.period } };
  });
  const services = graph.services.map((node) => ({ ...node, disabled: true }));
  return { graph: { ...graph, components, connections, services }, notes };
}
