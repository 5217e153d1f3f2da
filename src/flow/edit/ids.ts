import { createHash } from 'node:crypto';
import type { FlowGraph } from '../graph';

/** Hands out ids that are unique in one graph, and the same ones each time. */
export class IdMaker {
  readonly #taken: Set<string>;

  constructor(graph?: FlowGraph) {
    const nodes = graph ? [graph.groups, graph.components, graph.connections, graph.services, graph.remoteGroups] : [];
    this.#taken = new Set(nodes.flatMap((kind) => kind.map(({ id }) => id)));
  }

  /** The first of `wanted` that is free, or else a new UUID, which is the only kind of id that MiNiFi C++ takes. */
  claim(wanted: readonly string[], seed: string): string {
    let id = wanted.find((each) => !this.#taken.has(each));
    for (let attempt = this.#taken.size; id === undefined || this.#taken.has(id); attempt++) {
      const hex = createHash('sha256').update(`${attempt} ${seed}`).digest('hex');
      id = hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
    }
    this.#taken.add(id);
    return id;
  }
}
