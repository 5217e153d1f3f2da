import type { FailureLedger } from '../../catalog/failure-ledger';
import type { Retry } from '../../flow/graph';
import type { LogLine, ProvenanceEvent } from '../../flow/runtime';
import type { DueReason } from '../../flow/time';
import type { EngineHost } from '../host';
import type { Clock } from './clock';
import type { ContentStore } from './content';
import { Journal } from './journal';
import type { OpenRuns } from './open-runs';
import type { Queue } from './queue';
import type { FlowFileRecord, Queued } from './record';

/** What all components of one flow share. */
export interface FlowResources {
  readonly host: EngineHost;
  readonly clock: Clock;
  readonly contents: ContentStore;
  readonly logs: Journal<LogLine>;
  readonly provenance: Journal<ProvenanceEvent>;
  readonly ledger: FailureLedger;
  readonly runs: OpenRuns;
  readonly signal: AbortSignal;
  /** Hears each log line as it is written. */
  readonly echo?: (line: LogLine, componentName: string) => void;
}

export interface SlotSettings {
  readonly relationships: readonly string[];
  readonly penaltyMs: number;
  readonly yieldMs: number;
  readonly retry?: Omit<Retry, 'maxBackoffPeriod'> & { readonly maxBackoffMs: number };
}

interface Exit {
  readonly queues: Queue[];
  /** Everything that has left this way. */
  readonly history: Journal<FlowFileRecord>;
}

/** A component's place in a flow: the queues around it, and the FlowFiles that have left it. */
export class ComponentSlot {
  readonly id: string;
  readonly settings: SlotSettings;
  readonly resources: FlowResources;
  readonly inputs: Queue[] = [];
  readonly exits: ReadonlyMap<string, Exit>;
  /** Rises whenever a FlowFile is taken or made, which tells a busy run from an idle one. */
  moves = 0;
  /** How many FlowFiles the component has taken from its queues. */
  takes = 0;
  /** FlowFiles that its sessions hold. */
  inFlight = 0;
  yieldUntil = 0;
  /** What the latest run said that it waits for: the earliest moment of each kind. */
  readonly awaited = new Map<DueReason, number>();
  isRunOnce = false;
  /** Called when the component may be able to run. */
  wake: () => void = () => {};
  #nextInput = 0;

  constructor(id: string, settings: SlotSettings, resources: FlowResources) {
    this.id = id;
    this.settings = settings;
    this.resources = resources;
    this.exits = new Map(
      settings.relationships.map((name) => [
        name,
        { queues: [], history: new Journal<FlowFileRecord>(resources.contents) },
      ]),
    );
  }

  get readyAt(): number {
    return this.inputs.reduce((earliest, queue) => Math.min(earliest, queue.readyAt), Infinity);
  }

  /** A full loop does not stop a processor that can take from it. */
  get isBlocked(): boolean {
    for (const { queues } of this.exits.values()) {
      if (queues.some((queue) => queue.isFull && !(this.inputs.includes(queue) && queue.readyAt < Infinity)))
        return true;
    }
    return false;
  }

  isAvailable(relationship: string): boolean {
    return !this.exits.get(relationship)?.queues.some((queue) => queue.isFull);
  }

  yield(): void {
    this.yieldUntil = this.resources.clock.now() + this.settings.yieldMs;
  }

  /** Takes from each input in turn. */
  take(): { readonly queue: Queue; readonly queued: Queued } | undefined {
    for (let tries = this.inputs.length; tries > 0; tries--) {
      const queue = this.inputs[this.#nextInput++ % this.inputs.length]!;
      const queued = queue.take();
      if (!queued) continue;
      this.takes++;
      return { queue, queued };
    }
    return undefined;
  }

  report(type: string, { attributes }: FlowFileRecord, more: Partial<ProvenanceEvent> = {}): void {
    const flowFileUuid = attributes.uuid!;
    const event = {
      type,
      componentId: this.id,
      flowFileUuid,
      attributes,
      parentUuids: NONE,
      childUuids: NONE,
      ...more,
    };
    this.resources.provenance.push(event);
    this.resources.ledger.happened(event);
    if (type === 'EXPIRE') this.resources.ledger.removed(this.id, flowFileUuid);
  }
}

const NONE: readonly string[] = Object.freeze([]);
