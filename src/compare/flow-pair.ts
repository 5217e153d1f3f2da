import { Secrets } from '../cluster/state/secrets';
import { byId, groupBy } from '../common/collections';
import { extensionsOf } from '../flow/extensions';
import type { FlowGraph } from '../flow/graph';
import { labelsOf } from '../flow/labels';
import { show } from '../records/compare';
import { both, type Pair } from './pair';
import { editsBetween, identityOf, isRewiring, nodesOf, type Edit, type Identity, type Node } from './edits';
import { isStandIn, type Recording } from './recording';

/** Two revisions of a flow as they were exported, and the edits between them. Ids are those of `identity`. */
export class FlowPair {
  readonly graphs: Pair<FlowGraph>;
  readonly identity: Identity;
  readonly edits: ReadonlyMap<string, readonly Edit[]>;
  /** The edits that some run has put to work. */
  readonly reached = new Set<Edit>();
  readonly #labels = new Map<string, string>();
  readonly #nodes = new Map<string, Node>();
  readonly #secrets = new Secrets();
  /** By side and id: the sensitive properties of each component that an engine has loaded. */
  readonly #sensitive = new Map<string, readonly string[]>();

  constructor(graphs: Pair<FlowGraph>) {
    this.graphs = graphs;
    this.identity = identityOf(graphs);
    const all = graphs[0] === graphs[1] ? [] : editsBetween(graphs, this.identity);
    // The settings of a queue that only one side has say no more than its route does.
    const isTold = ({ key, values }: Edit): boolean => key.startsWith('queue ') && values.includes(undefined);
    const rewired = new Set(all.filter(isRewiring).map(({ id, relationship }) => `${id} ${relationship}`));
    this.edits = groupBy(
      all.filter((edit) => !isTold(edit) || !rewired.has(`${edit.id} ${edit.relationship}`)),
      ({ id }) => id,
    );
    both(graphs, (graph, side) => {
      this.#secrets.learn(graph);
      for (const [id, label] of labelsOf(graph)) this.#labels.set(this.identity(side, id), label);
      for (const node of nodesOf(graph)) this.#nodes.set(this.identity(side, node.id), node);
    });
  }

  label(id: string): string {
    return this.#labels.get(id) ?? id;
  }

  /** Masks the secrets of the files themselves, which a run does not see if its test gives other values. */
  mask<T>(data: T): T {
    return this.#secrets.mask(data);
  }

  /** The edits of a component and of the services that it uses. */
  editsAt(id: string): Edit[] {
    return [...this.#withServices([id])].flatMap((each) => this.edits.get(each) ?? []);
  }

  /** One line. `at` is the component under which it stands. */
  describe(edit: Edit, at: string, mask: (text: string) => string): string {
    const { id, subject, values, property } = edit;
    const owner = id === at ? '' : `service ${this.label(id)}: `;
    if (edit.key === 'presence') return owner + subject;
    // Only an engine can tell which properties are sensitive.
    const isOpen = (name: string | undefined, side: number): boolean =>
      name === undefined || this.#sensitive.get(`${side} ${id}`)?.includes(name) === false;
    if ((property && !property.every(isOpen)) || edit.key === 'annotationData') return `${owner}${subject} changed`;
    const [from, to] = both(values, (value) => (value === undefined ? 'none' : show(mask(this.mask(value)))));
    return `${owner}${subject}: ${from} → ${to}`;
  }

  /** An edit was put to work if data came to it, and the test did not override it or stand something in for it. */
  noteRuns(runs: Pair<Recording>): void {
    if (this.edits.size === 0) return;
    const deployed = both(runs, ({ graph }) => graph);
    const live = new Set(editsBetween(deployed, this.identity).map(({ id, key }) => `${id} ${key}`));
    const [busy, used] = [new Set<string>(), new Set<string>()];
    both(runs, ({ graph, outlets, items }, side) => {
      const components = byId(graph.components);
      const erring = items.filter(({ kind }) => kind === 'error').flatMap(({ componentId }) => componentId ?? []);
      for (const id of [...outlets.map(({ componentId }) => componentId), ...erring])
        if (components.has(id) && !isStandIn(components.get(id)!)) busy.add(this.identity(side, id));
      for (const { componentId, relationship } of outlets)
        used.add(`${this.identity(side, componentId)} ${relationship}`);
      for (const node of extensionsOf(graph))
        if (!node.disabled && !(node.kind === 'processor' && isStandIn(node)))
          this.#sensitive.set(`${side} ${this.identity(side, node.id)}`, node.sensitiveProperties ?? []);
    });
    const working = this.#withServices(busy);
    for (const edit of [...this.edits.values()].flat()) {
      const { id, key, relationship } = edit;
      const hasData = relationship === undefined ? working.has(id) : used.has(`${id} ${relationship}`);
      if (hasData && live.has(`${id} ${key}`)) this.reached.add(edit);
    }
  }

  #withServices(ids: Iterable<string>): Set<string> {
    const all = new Set(ids);
    for (const id of all) {
      const node = this.#nodes.get(id);
      for (const value of Object.values((node && 'properties' in node && node.properties) || {}))
        if (this.#nodes.get(value ?? '')?.kind === 'service') all.add(value!);
    }
    return all;
  }
}
