import { FlowIndex } from '../flow/flow-index';
import { isProcessor, type FlowGraph } from '../flow/graph';
import { outletKey, type FailureStatus, type Outlet, type ProvenanceEvent, type Snapshot } from '../flow/runtime';
import { ErrorLedger, type Runs } from './error-ledger';
import { isFailure, isWritten, needsHandling } from './failures';

const SHOWN_NAMES = 10;
const DELIVERIES = new Set(['SEND', 'UPLOAD']);

/** One FlowFile's latest failure. */
interface Failure {
  readonly outlet: Outlet;
  readonly filename: string;
  /** Where it has failed so far. A success at any of these ends the failure. */
  readonly componentIds: ReadonlySet<string>;
  /** The uuids of the FlowFile and of those descendants that are still in the flow. */
  readonly carriers: Set<string>;
  readonly trail: Map<string, FailureStatus['trail'][number]>;
  readonly ends: Map<string, Outlet>;
}

/**
 * Follows each FlowFile that takes a failure relationship, with its descendants, until one of them is written, sent or
 * retried with success. An engine tells it of every move. It keeps nothing for a FlowFile that has not failed.
 */
export class FailureLedger {
  readonly #index: FlowIndex;
  readonly #open = new Set<Failure>();
  /** By uuid. A merged FlowFile carries the failures of all its parts. */
  readonly #carried = new Map<string, Set<Failure>>();
  /** The dead-end funnel before which a carrier stays, by uuid. */
  readonly #parked = new Map<string, string>();
  readonly #errors = new ErrorLedger();
  readonly #kinds = new Map<string, 'failure' | 'written' | 'other'>();
  #status: FailureStatus[] | undefined;

  constructor(graph: FlowGraph) {
    this.#index = new FlowIndex(graph);
  }

  /** A provenance event. Those of a commit come before its FlowFiles leave, and a connection's clone is told after. */
  happened({
    type,
    flowFileUuid,
    parentUuids,
    childUuids,
  }: Pick<ProvenanceEvent, 'type' | 'flowFileUuid' | 'parentUuids' | 'childUuids'>): void {
    if (this.#open.size === 0) return;
    if (DELIVERIES.has(type)) this.#close(this.#failuresOf(flowFileUuid));
    const inherited = parentUuids.flatMap((uuid) => this.#failuresOf(uuid));
    for (const uuid of childUuids) for (const failure of inherited) this.#carry(uuid, failure);
  }

  /** A FlowFile has left by an outlet, as the `position`th from zero to do so. */
  left(outlet: Outlet, position: number, uuid: string, filename: string, runs: Runs): void {
    const kind = this.#kindOf(outlet);
    const { componentId } = outlet;
    this.tried(outlet, uuid, runs);
    if (kind !== 'failure' && !this.#carried.has(uuid)) return;
    const earlier = this.#failuresOf(uuid);
    if (kind === 'failure') {
      const componentIds = new Set([componentId, ...earlier.flatMap((failure) => [...failure.componentIds])]);
      const failure: Failure = {
        outlet,
        filename,
        componentIds,
        carriers: new Set(),
        trail: new Map(),
        ends: new Map(),
      };
      this.#close(earlier);
      this.#open.add(failure);
      this.#carry(uuid, failure);
    } else this.#close(earlier.filter(({ componentIds }) => kind === 'written' || componentIds.has(componentId)));
    for (const { trail } of this.#failuresOf(uuid)) trail.set(outletKey(outlet), { ...outlet, position });
    this.#status = undefined;
    if (!this.#index.isConnected(outlet)) this.#end(uuid, outlet);
  }

  /** A FlowFile has taken an outlet, which accounts for its errors even if a transaction takes the move back. */
  tried(outlet: Outlet, uuid: string, runs: Runs): void {
    if (this.#kindOf(outlet) === 'failure') this.#errors.failed(outlet.componentId, uuid, runs);
    else this.#errors.passed(outlet.componentId, uuid);
  }

  queued(uuid: string, connectionId: string): void {
    if (!this.#carried.has(uuid)) return;
    const destinationId = this.#index.connections.get(connectionId)?.destinationId ?? '';
    if (this.#index.isDeadEnd(destinationId)) this.#parked.set(uuid, destinationId);
  }

  /** A component has removed a FlowFile, or it has expired before that component. */
  removed(componentId: string, uuid: string): void {
    this.#errors.passed(componentId, uuid);
    if (this.#carried.has(uuid)) this.#end(uuid, { componentId, relationship: '' });
  }

  /** The engine has taken a FlowFile back from a relationship that it retries, so that it never seems to have failed. */
  retried(componentId: string, uuid: string, runs: Runs): void {
    const node = this.#index.components.get(componentId)!;
    if (isProcessor(node) && node.retry?.relationships.some((name) => isFailure(node, name)))
      this.#errors.retried(componentId, uuid, runs);
  }

  /** The engine has logged an error. */
  erred(message: string, componentId: string | undefined, runs: Runs): void {
    this.#errors.erred(message, componentId, runs);
  }

  status(): Required<Pick<Snapshot, 'failures' | 'errors'>> {
    return { failures: (this.#status ??= this.#failures()), errors: this.#errors.status() };
  }

  /** Failures that went the same way are counted together, so that a snapshot stays small. */
  #failures(): FailureStatus[] {
    const groups = new Map<string, FailureStatus>();
    for (const { outlet, filename, carriers, trail, ends } of this.#open) {
      const places = [...carriers].map((uuid) => this.#parked.get(uuid));
      const isMoving = places.includes(undefined);
      const parkedAt = [...new Set(places.filter((id) => id !== undefined))];
      const key = JSON.stringify([[...trail.keys()], [...ends.keys()], parkedAt, isMoving]);
      const { count = 0, filenames = [], trail: others = [] } = groups.get(key) ?? {};
      groups.set(key, {
        ...outlet,
        count: count + 1,
        filenames: count < SHOWN_NAMES ? [...filenames, filename] : filenames,
        isMoving,
        ends: [...ends.values()],
        parkedAt,
        trail: [...trail.values()].map((step, at) =>
          (others[at]?.position ?? -1) > step.position ? others[at]! : step,
        ),
      });
    }
    return [...groups.values()];
  }

  #kindOf(outlet: Outlet): 'failure' | 'written' | 'other' {
    const key = outletKey(outlet);
    const known = this.#kinds.get(key);
    if (known) return known;
    const node = this.#index.components.get(outlet.componentId)!;
    const { relationship } = outlet;
    const kind = needsHandling(node, relationship) ? 'failure' : isWritten(node, relationship) ? 'written' : 'other';
    this.#kinds.set(key, kind);
    return kind;
  }

  #failuresOf(uuid: string): Failure[] {
    return [...(this.#carried.get(uuid) ?? [])];
  }

  #carry(uuid: string, failure: Failure): void {
    failure.carriers.add(uuid);
    this.#carried.set(uuid, (this.#carried.get(uuid) ?? new Set<Failure>()).add(failure));
    this.#status = undefined;
  }

  #end(uuid: string, place: Outlet): void {
    for (const { carriers, ends } of this.#failuresOf(uuid)) {
      carriers.delete(uuid);
      ends.set(outletKey(place), place);
    }
    this.#forget(uuid);
    this.#status = undefined;
  }

  #close(failures: readonly Failure[]): void {
    for (const failure of failures) {
      this.#open.delete(failure);
      this.#status = undefined;
      for (const uuid of failure.carriers) {
        const carried = this.#carried.get(uuid)!;
        carried.delete(failure);
        if (carried.size === 0) this.#forget(uuid);
      }
    }
  }

  #forget(uuid: string): void {
    this.#carried.delete(uuid);
    this.#parked.delete(uuid);
  }
}
