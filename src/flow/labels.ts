import { groupBy } from '../common/collections';
import { pathsIn } from './edit/find';
import type { FlowGraph } from './graph';
import { statelessGroupsOf } from './stateless';

/**
 * What messages call each component, service and stateless group, by id. A label tells its owner from all others, and is accepted
 * wherever a name is: it is the name, else the path, else the path with the id.
 */
export function labelsOf(graph: FlowGraph): Map<string, string> {
  const nodes = [...graph.components, ...graph.services, ...new Set(statelessGroupsOf(graph).values())];
  const pathOf = pathsIn(graph);
  const namesakes = groupBy(nodes, ({ name }) => name);
  const twins = groupBy(nodes, pathOf);
  return new Map(
    nodes.map((node) => {
      if (namesakes.get(node.name)!.length === 1) return [node.id, node.name];
      const path = pathOf(node);
      if (twins.get(path)!.length > 1) return [node.id, `${path} (${node.id})`];
      return [node.id, path === node.name ? `/${path}` : path];
    }),
  );
}
