import { randomUUID } from 'node:crypto';
import { isRemotePort, type ComponentNode, type ConnectionNode, type FlowGraph } from '../../flow/graph';
import type { ProcessorNode, ServiceNode } from '../../flow/graph';
import { stepOf } from './translate/flow';
import type { Step } from './translate/translator';

/** A processor on this schedule runs when the flow starts, and after that only when it is started anew. */
export const ON_DEMAND = { schedule: { strategy: 'timer', period: '1000 days' } } as const;

const UNBOUNDED = { backPressureObjectThreshold: 0, backPressureDataSizeThreshold: '0 B' } as const;

/**
 * The ids that the agent gets for one deployment. They are new each time, since the agent keeps state by processor id.
 * A key that starts with `~` names something that we added to watch the flow.
 */
export class AgentIds {
  readonly #prefix = randomUUID().slice(0, 24);
  readonly #ids = new Map<string, string>();
  readonly #keys = new Map<string, string>();

  of(key: string): string {
    const id = this.#ids.get(key) ?? this.#prefix + this.#ids.size.toString(16).padStart(12, '0');
    this.#ids.set(key, id);
    this.#keys.set(id, key);
    return id;
  }

  keyOf(id: string): string | undefined {
    return this.#keys.get(id);
  }
}

/** A translated flow while we add processors, connections and services to it. */
export class EditableFlow {
  components: ComponentNode[];
  connections: ConnectionNode[];
  readonly services: ServiceNode[];
  readonly groupId: string;
  readonly #graph: FlowGraph;
  readonly #added: ConnectionNode[] = [];

  constructor(graph: FlowGraph) {
    this.#graph = graph;
    this.components = [...graph.components];
    this.connections = [...graph.connections];
    this.services = [...graph.services];
    this.groupId = graph.groups[0]!.id;
  }

  add(id: string, step: Step, settings: Partial<ProcessorNode> = {}): string {
    this.components.push({
      kind: 'processor',
      id,
      name: 'nifi-testkit',
      groupId: this.groupId,
      ...stepOf(step),
      ...settings,
    });
    return id;
  }

  /** Returns the connection's id. */
  link(sourceId: string, relationship: string, destinationId: string): string {
    const id = `~${sourceId}>${relationship}>${destinationId}`;
    this.#added.push({
      id,
      groupId: this.groupId,
      sourceId,
      destinationId,
      relationships: [relationship],
      ...UNBOUNDED,
    });
    return id;
  }

  /** Connects each processor's `success` to the next. */
  chain(...ids: readonly string[]): string[] {
    return ids.slice(1).map((id, index) => this.link(ids[index]!, 'success', id));
  }

  /**
   * Gives the graph in the agent's ids. The agent revisits all that is upstream of each connection that it loads, so it
   * loads fastest with the connections in reverse.
   */
  finish(ids: AgentIds): FlowGraph {
    const serviceIds = new Set(this.services.map(({ id }) => id));
    const withIds = <Node extends ComponentNode | ServiceNode>(node: Node): Node => {
      const entries = Object.entries(('properties' in node && node.properties) || {});
      const properties = entries.map(([name, value]) => [name, value && serviceIds.has(value) ? ids.of(value) : value]);
      return { ...node, id: ids.of(node.id), properties: Object.fromEntries(properties) };
    };
    const component = (node: ComponentNode): ComponentNode => ({
      ...withIds(node),
      name: `${node.name.replace(/\s+/g, ' ')} (${ids.of(node.id)})`,
      ...(isRemotePort(node) && { remoteGroupId: ids.of(node.remoteGroupId) }),
    });
    return {
      ...this.#graph,
      components: this.components.map(component),
      services: this.services.map(withIds),
      remoteGroups: this.#graph.remoteGroups.map((node) => ({
        ...node,
        id: ids.of(node.id),
        yieldDuration: node.yieldDuration ?? REMOTE_YIELD,
      })),
      connections: [...this.#added, ...this.connections.toReversed()].map((node) => ({
        ...node,
        id: ids.of(node.id),
        sourceId: ids.of(node.sourceId),
        destinationId: ids.of(node.destinationId),
      })),
    };
  }
}

/** Without a yield period, the agent retries a raw connection with no pause. */
const REMOTE_YIELD = '50 ms';
