import { FailureLedger } from '../../../catalog/failure-ledger';
import { byId } from '../../../common/collections';
import { FlowIndex } from '../../../flow/flow-index';
import type { FlowGraph } from '../../../flow/graph';
import { outletKey, type Outlet, type Snapshot } from '../../../flow/runtime';
import { statelessGroupsOf } from '../../../flow/stateless';
import type { ImportedFlow } from '../imported-flow';
import { componentIn, withoutComponent } from '../internals';
import { isForeign } from '../foreign-errors';

/** A line of the journal of moves, in NiFi's ids. `left` ends with the FlowFile's place in the journal of FlowFiles. */
export type Move =
  | readonly [
      'left',
      componentId: string,
      relationship: string,
      uuid: string,
      filename: string,
      queueId: string | null,
      offset: number,
      length: number,
    ]
  | readonly ['tried', componentId: string, relationship: string, uuid: string]
  | readonly ['removed', componentId: string | null, uuid: string, queueId: string | null]
  | readonly ['cloned', uuid: string, queueId: string]
  | readonly ['event', type: string, uuid: string, parentUuids: string[], childUuids: string[]]
  | readonly ['retried', componentId: string, uuid: string]
  | readonly ['commit', runs: OpenRuns]
  | readonly ['error', message: string, runs: OpenRuns];

type OpenRuns = readonly (readonly [componentId: string, run: number])[];

/** Where the FlowFiles that left by an outlet are in the journal, oldest first. */
export interface Departures extends Outlet {
  readonly offsets: number[];
  readonly lengths: number[];
}

/** All that a flow's FlowFiles have done so far, in the ids of the user's graph. */
export class Moves {
  readonly #flow: ImportedFlow;
  readonly #own: ReadonlyMap<string, unknown>;
  readonly #index: FlowIndex;
  readonly #inlets: ReadonlyMap<string, string>;
  readonly #ledger: FailureLedger;
  readonly #departures = new Map<string, Departures>();
  readonly #expired = new Map<string, number>();
  /** What the events of a commit said of FlowFiles whose own moves are still to come, by uuid. */
  readonly #clonedFrom = new Map<string, string>();
  readonly #expiring = new Set<string>();
  /** Of the commit whose moves are being read. */
  #runs: OpenRuns = [];

  /** `graph` is the user's. What the harness has added to it is left out. `inlets` has the target of each queue that the test sends through. */
  constructor(flow: ImportedFlow, graph: FlowGraph, inlets: ReadonlyMap<string, string>) {
    this.#index = new FlowIndex(graph);
    this.#inlets = inlets;
    this.#flow = flow;
    this.#own = byId<{ id: string }>([
      ...graph.components,
      ...graph.connections,
      ...graph.services,
      ...statelessGroupsOf(graph).values(),
    ]);
    this.#ledger = new FailureLedger(graph);
  }

  ownId(nifiId: string | null | undefined): string | undefined {
    const id = this.#flow.graphId(nifiId ?? '');
    return id !== undefined && this.#own.has(id) ? id : undefined;
  }

  departuresBy(outlet: Outlet): Departures | undefined {
    return this.#departures.get(outletKey(outlet));
  }

  status(): Pick<Snapshot, 'outlets' | 'expired' | 'failures' | 'errors'> {
    return {
      outlets: [...this.#departures.values()].map(({ componentId, relationship, offsets }) => ({
        componentId,
        relationship,
        count: offsets.length,
      })),
      expired: [...this.#expired].map(([connectionId, count]) => ({ connectionId, count })),
      ...this.#ledger.status(),
    };
  }

  add(move: Move): void {
    switch (move[0]) {
      case 'commit':
        return void (this.#runs = move[1]);
      case 'retried': {
        const [, nifiId, uuid] = move;
        const componentId = this.ownId(nifiId);
        return componentId === undefined
          ? undefined
          : this.#ledger.retried(componentId, uuid, runsOf(nifiId, this.#runs));
      }
      case 'tried': {
        const [, nifiId, relationship, uuid] = move;
        const componentId = this.ownId(nifiId);
        if (componentId !== undefined)
          this.#ledger.tried({ componentId, relationship }, uuid, runsOf(nifiId, this.#runs));
        return;
      }
      case 'left':
        return this.#left(move);
      case 'removed':
        return this.#removed(move);
      case 'cloned': {
        const [, uuid, queueId] = move;
        const parent = this.#clonedFrom.get(uuid) ?? '';
        this.#clonedFrom.delete(uuid);
        this.#ledger.happened({ type: 'CLONE', flowFileUuid: parent, parentUuids: [parent], childUuids: [uuid] });
        return this.#ledger.queued(uuid, this.ownId(queueId) ?? '');
      }
      case 'event': {
        const [, type, flowFileUuid, parentUuids, childUuids] = move;
        if (type === 'EXPIRE') this.#expiring.add(flowFileUuid);
        if (type === 'CLONE') for (const uuid of childUuids) this.#clonedFrom.set(uuid, flowFileUuid);
        return this.#ledger.happened({ type, flowFileUuid, parentUuids, childUuids });
      }
      case 'error': {
        const [, message, runs] = move;
        const nifiId = componentIn(message);
        const componentId = this.ownId(nifiId);
        if (!isForeign(message, (id) => this.#flow.graphId(id)))
          this.#ledger.erred(componentId ? withoutComponent(message) : message, componentId, runsOf(nifiId, runs));
      }
    }
  }

  #left([, nifiId, relationship, uuid, filename, queueId, offset, length]: Extract<Move, { 0: 'left' }>): void {
    this.#clonedFrom.delete(uuid);
    const target = this.#inlets.get(queueId ?? '') ?? '';
    const componentId = this.#index.isDeadEnd(target) ? target : this.ownId(nifiId);
    if (componentId === undefined) return;
    const outlet = { componentId, relationship };
    const departures = this.departuresBy(outlet) ?? { ...outlet, offsets: [], lengths: [] };
    if (departures.offsets.length === 0) this.#departures.set(outletKey(outlet), departures);
    this.#ledger.left(outlet, departures.offsets.length, uuid, filename, runsOf(nifiId, this.#runs));
    this.#ledger.queued(uuid, this.ownId(queueId) ?? '');
    departures.offsets.push(offset);
    departures.lengths.push(length);
  }

  #removed([, nifiId, uuid, queueId]: Extract<Move, { 0: 'removed' }>): void {
    this.#clonedFrom.delete(uuid);
    const connectionId = this.ownId(queueId);
    if (this.#expiring.delete(uuid) && connectionId !== undefined)
      this.#expired.set(connectionId, (this.#expired.get(connectionId) ?? 0) + 1);
    const componentId = this.ownId(nifiId);
    if (componentId !== undefined) this.#ledger.removed(componentId, uuid);
  }
}

function runsOf(nifiId: string | undefined, runs: OpenRuns): number[] {
  return runs.filter(([id]) => id === nifiId).map(([, run]) => run);
}
