import { defined } from '../common/options';
import type { ComponentNode, ConnectionNode, ConnectionSettings, FlowGraph, GroupNode } from './graph';
import type { ParameterContextNode, RemoteGroupNode, ServiceNode } from './graph';

type WithoutId<Node> = Node extends unknown ? Omit<Node, 'id'> : never;

/** Collects the nodes of a new graph, numbers them, and leads connections through the borders of groups. */
export class GraphBuilder {
  readonly rootId: string;
  readonly #parameterContext: string | undefined;
  readonly #groups = new Map<string, GroupNode>();
  readonly #components: ComponentNode[] = [];
  readonly #connections: ConnectionNode[] = [];
  readonly #services: ServiceNode[] = [];
  readonly #remoteGroups: RemoteGroupNode[] = [];
  readonly #borderPorts = new Map<string, number>();
  readonly #routes = new Set<string>();
  #count = 0;

  constructor(parameterContext: string | undefined) {
    this.#parameterContext = parameterContext;
    this.rootId = this.addGroup('Flow', undefined);
  }

  addGroup(name: string, parentId: string | undefined, settings?: GroupNode['settings']): string {
    const id = this.#nextId();
    this.#groups.set(id, defined({ id, name, parentId, parameterContext: this.#parameterContext, settings }));
    return id;
  }

  addComponent(component: WithoutId<ComponentNode>): ComponentNode {
    const node = { id: this.#nextId(), ...component };
    this.#components.push(node);
    return node;
  }

  addService(service: Omit<ServiceNode, 'id' | 'kind' | 'groupId'>): string {
    const id = this.#nextId();
    this.#services.push({ kind: 'service', id, groupId: this.rootId, ...service });
    return id;
  }

  addRemoteGroup(group: WithoutId<RemoteGroupNode>): string {
    const id = this.#nextId();
    this.#remoteGroups.push({ id, ...group });
    return id;
  }

  /** Two equal connections become one. */
  connect(
    source: ComponentNode,
    destination: ComponentNode,
    relationships: readonly string[],
    settings: ConnectionSettings,
  ): void {
    const route = JSON.stringify([source.id, destination.id, relationships, settings]);
    if (this.#routes.has(route)) return;
    this.#routes.add(route);

    const outwards = this.#ancestry(this.#groupOutside(source, 'output-port'));
    const inwards = this.#ancestry(this.#groupOutside(destination, 'input-port'));
    const common = outwards.find((id) => inwards.includes(id))!;
    let from = source;
    const hop = (to: ComponentNode, groupId: string): void => {
      const ends = { sourceId: from.id, destinationId: to.id, relationships: from === source ? relationships : [] };
      this.#connections.push({ id: this.#nextId(), groupId, ...ends, ...settings });
      from = to;
    };
    for (const groupId of outwards.slice(0, outwards.indexOf(common)))
      hop(this.#borderPort('output-port', groupId), groupId);
    for (const groupId of inwards.slice(0, inwards.indexOf(common)).reverse()) {
      hop(this.#borderPort('input-port', groupId), this.#groups.get(groupId)!.parentId!);
    }
    hop(destination, inwards[0]!);
  }

  finish(parameterContexts: readonly ParameterContextNode[]): FlowGraph {
    return freezeDeeply({
      groups: [...this.#groups.values()],
      components: this.#components,
      connections: this.#connections,
      services: this.#services,
      remoteGroups: this.#remoteGroups,
      parameterContexts,
    });
  }

  /** The outer end of a group's own port lies in the parent group. */
  #groupOutside(component: ComponentNode, outerKind: 'input-port' | 'output-port'): string {
    const isBorder = component.kind === outerKind && !component.public;
    return isBorder ? this.#groups.get(component.groupId)!.parentId! : component.groupId;
  }

  #ancestry(groupId: string | undefined): string[] {
    return groupId === undefined ? [] : [groupId, ...this.#ancestry(this.#groups.get(groupId)!.parentId)];
  }

  #borderPort(kind: 'input-port' | 'output-port', groupId: string): ComponentNode {
    const number = (this.#borderPorts.get(groupId + kind) ?? 0) + 1;
    this.#borderPorts.set(groupId + kind, number);
    const name = `${this.#groups.get(groupId)!.name} ${kind === 'input-port' ? 'input' : 'output'} ${number}`;
    return this.addComponent({ kind, name, groupId });
  }

  // MiNiFi C++ takes only UUIDs as ids.
  #nextId(): string {
    return `00000000-0000-4000-8000-${(++this.#count).toString(16).padStart(12, '0')}`;
  }
}

export function freezeDeeply<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(freezeDeeply);
  return value;
}
