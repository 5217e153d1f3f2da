import { isDeepStrictEqual } from 'node:util';
import type { Catalog } from '../../catalog/catalog';
import { extensionsOf } from '../../flow/extensions';
import type { FlowGraph } from '../../flow/graph';
import type { AgentChannel } from './agent/channel';
import type { ImportedFlow } from './imported-flow';
import { hasBatchSettings, inletIds } from './instrument';
import { PHRASES } from './internals';
import { importAndValidate, plan, prepared, validateAgain, type Loaded } from './load';
import { awaitPhrase, type NifiLog } from './log';
import { differOnlyInValues, setParameters } from './parameter-contexts';
import { insist, removeFlow, stopFlow } from './removal';
import type { Rest } from './rest';

/** These types run a script when they are made or validated, which a flow that is kept would do between tests. */
const SCRIPTED_TYPE = /\.(InvokeScriptedProcessor|(Simple)?Scripted\w+)$/;

/** A flow as a test gave it, and what NiFi made of it. */
interface Valid {
  readonly graph: FlowGraph;
  readonly catalog: Catalog;
  readonly loaded: Loaded;
}

/**
 * The one flow that a NiFi holds. After its test it stays imported where it can, stopped and empty, since a suite
 * tests one flow many times. It then gets new processors and services, which is quicker than an import.
 */
export class FlowSlot {
  imported: ImportedFlow | undefined;
  /** A failed import leaves part of a group behind. */
  hasFailedImport = false;
  readonly #agent: AgentChannel;
  readonly #log: NifiLog;
  readonly #unblock: () => Promise<void>;
  #valid: Valid | undefined;
  #isKept = false;

  constructor(agent: AgentChannel, log: NifiLog, unblock: () => Promise<void>) {
    this.#agent = agent;
    this.#log = log;
    this.#unblock = unblock;
  }

  /** Renews the kept flow if it is this one, and removes it otherwise. */
  async prepareFor(graph: FlowGraph, catalog: Catalog): Promise<void> {
    const kept = this.#isKept ? this.#valid : undefined;
    const fits =
      kept?.catalog === catalog && (isDeepStrictEqual(kept.graph, graph) || (await this.#takeValues(kept, graph)));
    if (!fits) return this.remove();
    this.#isKept = false;
    await this.#agent.ask('Unshelve', kept.loaded.imported.id);
  }

  /** Follows `prepareFor`, with the same flow. */
  async load(rest: Rest, graph: FlowGraph, catalog: Catalog): Promise<Loaded> {
    if (this.#valid && (await validateAgain(this.#valid.loaded, catalog))) return this.#valid.loaded;
    await this.remove();
    const loaded = await importAndValidate(rest, this.#agent, graph, catalog, {
      importing: () => (this.hasFailedImport = true),
      imported: (flow) => {
        this.hasFailedImport = false;
        this.imported = flow;
      },
      remove: () => this.remove(),
    });
    this.#valid = { graph, catalog, loaded };
    return loaded;
  }

  /** Ends a test. */
  async vacate({ wasStarted, mayKeep }: { wasStarted: boolean; mayKeep: boolean }): Promise<void> {
    const flow = this.imported;
    if (!flow || this.#isKept) return;
    await stopFlow(flow, wasStarted, this.#unblock);
    if (mayKeep && canKeep(flow.graph)) this.#isKept = await this.#shelve(flow);
    if (!this.#isKept) await this.remove();
  }

  /** The log comes by another way than the answer, so we wait for its last line about this flow. */
  async remove(): Promise<void> {
    const flow = this.imported;
    if (!flow) return;
    const logged = this.#log.next(({ message }) => message.includes(flow.id) && PHRASES.groupRemoved.test(message));
    await removeFlow(flow, this.#unblock);
    await awaitPhrase('groupRemoved', logged);
    this.#log.clear();
    this.imported = this.#valid = undefined;
    this.#isKept = false;
  }

  /** True if the kept flow could be made this one by giving its parameters other values. */
  async #takeValues({ graph: old, catalog, loaded }: Valid, graph: FlowGraph): Promise<boolean> {
    if (!differOnlyInValues(old, graph)) return false;
    const { imported } = loaded;
    try {
      const { resolved, instrumented } = plan(prepared(graph, catalog), catalog, loaded.resolved.relationships);
      if (!differOnlyInValues(imported.graph, instrumented)) return false;
      await setParameters(imported.rest, imported.graph, instrumented);
      imported.graph = instrumented;
      this.#valid = { graph, catalog, loaded: { resolved, imported } };
      return true;
    } catch {
      // An import explains what is wrong with the values.
      return false;
    }
  }

  /** False in a NiFi that keeps its provenance or its components in a way that the agent cannot empty. */
  async #shelve(flow: ImportedFlow): Promise<boolean> {
    const own = new Set(flow.graph.components.map(({ id }) => id));
    const added = [...own].map(inletIds).filter(({ funnelId }) => flow.has(funnelId) && !own.has(funnelId));
    const words = [flow.id, ...added.map(({ funnelId }) => flow.nifiId(funnelId))];
    const logged = this.#log.next(({ message }) => message.includes(flow.id) && PHRASES.shelved.test(message));
    let isShelved = true;
    await insist(() => this.#agent.askWith<boolean>('Shelve', words).catch(() => !(isShelved = false)), this.#unblock);
    for (const id of added.flatMap(Object.values)) flow.forget(id);
    if (isShelved) await awaitPhrase('shelved', logged);
    return isShelved;
  }
}

/** Site-to-site and a group's batches have state of their own, which goes only with the flow. */
function canKeep(graph: FlowGraph): boolean {
  return (
    graph.remoteGroups.length === 0 &&
    !graph.components.some((node) => 'public' in node && node.public) &&
    !graph.groups.some(hasBatchSettings) &&
    !extensionsOf(graph).some(({ type }) => SCRIPTED_TYPE.test(type))
  );
}
