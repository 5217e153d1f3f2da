import { defined } from '../../common/options';
import type { ProcessorNode, ServiceNode } from '../../flow/graph';
import { nonEmpty } from './nodes';
import type { Dialect } from './origin';
import type { Directory } from './scope';

// MiNiFi C++ also finds a service by its name, and its YAML does not say which properties refer to one.
const SERVICE_PROPERTY = /service|provider|reader|writer|pool|storage|manager|controller/i;

/** Points each reference to a service at that service's id in the graph. `visible` has the nearest group first. */
export function linkServices<Node extends ProcessorNode | ServiceNode>(
  node: Node,
  visible: readonly Directory<ServiceNode>[],
  dialect: Dialect,
): Node {
  const marked = new Set(node.serviceProperties);
  const entries = Object.entries(node.properties).map(([name, value]) => {
    if (value === null) return [name, value] as const;
    const byName = dialect === 'minifi-cpp' && (marked.has(name) || SERVICE_PROPERTY.test(name));
    const [service] = visible.flatMap((group) => [...group.withId(value), ...(byName ? group.withName(value) : [])]);
    if (service) marked.add(name);
    return [name, service?.node.id ?? value] as const;
  });
  return defined({ ...node, properties: Object.fromEntries(entries), serviceProperties: nonEmpty([...marked].sort()) });
}
