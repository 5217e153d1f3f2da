import { Catalog } from '../../catalog/catalog';
import { knownTypes } from '../../catalog/known-types';
import { fromNifiManifest } from '../../catalog/read-manifest';
import type { Manifest } from '../../catalog/types';
import { extensionsOf } from '../../flow/extensions';
import type { Bundle, FlowGraph } from '../../flow/graph';
import type { AgentChannel } from './agent/channel';
import { LIKELY_NARS } from './quick-boot';
import type { Rest } from './rest';
import { undocumentedTypes } from './undocumented-types';

const ALL = '*';

/**
 * The types that one NiFi has. It boots with few of its image's NARs, and gets the others when a flow needs them.
 * A flow with a type that is still unknown gets them all, so it is judged against all that the image has.
 */
export class InstalledTypes {
  readonly #agent: AgentChannel | undefined;
  readonly #rest: () => Rest;
  readonly #asked = new Set<string>();
  /** Whether the catalog has the types of the NARs that are not loaded yet, as a primed image's has. */
  readonly #isComplete: boolean;
  #catalog: Catalog | undefined;
  /** Grows whenever NiFi has been given NARs. */
  changes = 0;

  /** With no agent, NiFi has booted with every NAR. */
  constructor(agent: AgentChannel | undefined, rest: () => Rest, saved: Manifest | undefined) {
    this.#agent = agent;
    this.#rest = rest;
    this.#catalog = saved && new Catalog(saved);
    this.#isComplete = saved !== undefined;
  }

  get catalog(): Catalog {
    return this.#catalog!;
  }

  /** Call this first. An agent that does not answer is explained when a flow is loaded. */
  loadLikely(): Promise<void> {
    return this.#load(LIKELY_NARS).catch(() => this.read());
  }

  async loadFor(graph: FlowGraph): Promise<void> {
    const nodes = extensionsOf(graph);
    // An export names each type's bundle, and the DSL does not.
    const bundleOf = (node: (typeof nodes)[number]): Bundle | undefined =>
      this.catalog.typeOf(node)?.bundle ?? node.bundle ?? knownTypes().typeOf(node)?.bundle;
    await this.#load(nodes.flatMap((node) => bundleOf(node)?.artifact ?? []));
    const unknown = (): typeof nodes => nodes.filter((node) => !this.catalog.typeOf(node));
    if (unknown().length === 0) return;
    await this.loadAll();
    const found = await undocumentedTypes(this.#rest(), unknown());
    if (found.processors.length + found.services.length === 0) return;
    const { version, processors, services } = this.catalog.manifest;
    this.#catalog = new Catalog({
      version,
      processors: [...processors, ...found.processors],
      services: [...services, ...found.services],
    });
  }

  loadAll(): Promise<void> {
    return this.#load([ALL]);
  }

  /** For when NiFi has been given a NAR that its image lacks. */
  async read(): Promise<void> {
    this.changes++;
    this.#catalog = new Catalog(fromNifiManifest(await this.#rest().get('/flow/runtime-manifest')));
  }

  async #load(artifacts: readonly string[]): Promise<void> {
    const wanted = this.#asked.has(ALL) ? [] : [...new Set(artifacts)].filter((each) => !this.#asked.has(each));
    const count = wanted.length > 0 && this.#agent ? await this.#agent.ask<number>('LoadNars', ...wanted) : 0;
    this.changes += count;
    for (const each of wanted) this.#asked.add(each);
    if (!this.#catalog || (count > 0 && !this.#isComplete)) await this.read();
  }
}
