import { takesNewInput } from '../../catalog/waiting';
import { servicesUsedBy } from '../../flow/edit/usage';
import type { ProcessorNode } from '../../flow/graph';
import type { PostgresClient } from '../../sandbox/servers';
import type { Observation } from '../state/observation';
import type { UnreadInput } from '../state/systems';
import type { Server } from './system';

const ONLY_READS = /^\s*(select|table|show)\b[^;]*;?\s*$/i;

/** After the test has changed the database, each source that queries it for new rows owes a run. */
export class PostgresInput {
  readonly #server: Server<PostgresClient>;
  /** By source: its count of runs at the first look since the change, and whether one was under way then. */
  readonly #owing = new Map<ProcessorNode, { readonly runs: number; readonly active: boolean } | undefined>();

  constructor(server: Server<PostgresClient>) {
    this.#server = server;
  }

  noteSql(text: string): void {
    if (ONLY_READS.test(text)) return;
    for (const { name, index } of this.#server.state.deployments) {
      const pools = [...(this.#server.served.get(name) ?? [])];
      for (const node of index.components.values()) {
        if (node.kind !== 'processor' || !takesNewInput(node)) continue;
        const used = servicesUsedBy(index.graph, [node]);
        if (pools.some((id) => used.has(id))) this.#owing.set(node, undefined);
      }
    }
  }

  unread(observations: readonly Observation[]): UnreadInput[] {
    return observations.flatMap(({ deployed, snapshot }) =>
      snapshot.sources.flatMap((status) => {
        const { componentId, runs } = status;
        const node = deployed.index.components.get(componentId) as ProcessorNode;
        if (!this.#owing.has(node)) return [];
        const mark = this.#owing.get(node) ?? status;
        this.#owing.set(node, mark);
        // Engines count runs over a window of minutes, so the count can also fall.
        if (Math.abs(runs - mark.runs) > (mark.active ? 1 : 0) && this.#owing.delete(node)) return [];
        const text = `what the test has changed in "${this.#server.name}"`;
        return { text, reader: { deployed, componentId }, mayYetBeRead: true };
      }),
    );
  }
}
