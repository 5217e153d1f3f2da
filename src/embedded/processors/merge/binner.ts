import type { FlowFile, ProcessSession } from '../../api/session';
import { Bin, NO_LIMITS, type BinLimits } from './bin';

export interface BinningRules extends BinLimits {
  readonly defragments: boolean;
  readonly maxBins: number;
  readonly maxAgeMs: number;
  /** A bin leaves at its age even while FlowFiles keep arriving. */
  readonly agesWhileBusy: boolean;
  /** Where a FlowFile that ends a bin goes, in NiFi's words. */
  readonly insertion: string;
  endsBin(flowFile: FlowFile): boolean;
  newSession(): ProcessSession;
  now(): number;
}

/** Sorts FlowFiles into bins by group, and decides when a bin is ready to be merged. */
export class Binner {
  readonly ready: Bin[] = [];
  readonly #rules: BinningRules;
  readonly #groups = new Map<string | undefined, Bin[]>();
  /** The bins of all groups, oldest first. */
  readonly #open = new Set<Bin>();
  #hasTurnedAway = false;

  constructor(rules: BinningRules) {
    this.#rules = rules;
  }

  get hasRoom(): boolean {
    return this.#open.size <= this.#rules.maxBins;
  }

  /** When the oldest bin reaches the Max Bin Age. */
  get timeoutAt(): number {
    return (this.#oldest?.createdAt ?? Infinity) + this.#rules.maxAgeMs;
  }

  get #oldest(): Bin | undefined {
    return this.#open.values().next().value;
  }

  add(group: string | undefined, flowFile: FlowFile, from: ProcessSession): void {
    if (flowFile.size <= this.#rules.maxBytes && this.#place(group, flowFile, from)) return;
    const alone = new Bin(this.#rules.newSession(), NO_LIMITS, this.#rules.now());
    alone.offer(flowFile, from);
    this.ready.push(alone);
    this.#hasTurnedAway = true;
  }

  /** Moves bins to `ready`. If none is, and there are too many, the oldest has to go. */
  sweep(isIdle: boolean): void {
    const { maxBins, maxAgeMs, agesWhileBusy } = this.#rules;
    const [before, now] = [this.#open.size, this.#rules.now()];
    this.#release((bin) => bin.reasonToLeave(isIdle, (isIdle || agesWhileBusy) && now >= bin.createdAt + maxAgeMs));
    if (this.#open.size === before && before + Number(this.#hasTurnedAway) > maxBins) {
      const oldest = this.#oldest;
      this.#release((bin) => (bin === oldest ? 'BIN_MANAGER_FULL' : undefined));
    }
    this.#hasTurnedAway = false;
  }

  rollback(): void {
    for (const { session } of [...this.#open, ...this.ready]) session.rollback();
  }

  #place(group: string | undefined, flowFile: FlowFile, from: ProcessSession): boolean {
    const rules = this.#rules;
    const ends = rules.endsBin(flowFile);
    const bins = this.#groups.get(group) ?? this.#groups.set(group, []).get(group)!;
    const startsBin = ends && rules.insertion !== 'Last in Bin';
    const previous = startsBin ? bins.find(({ isClosed }) => !isClosed) : undefined;
    if (previous) previous.isClosed = true;
    let bin = startsBin ? undefined : bins.find((each) => each.offer(flowFile, from));
    if (!bin) {
      bins.push((bin = new Bin(rules.newSession(), rules.defragments ? undefined : rules, rules.now())));
      this.#open.add(bin);
      if (!bin.offer(flowFile, from)) return false;
    }
    bin.isClosed = ends && rules.insertion !== 'First in New Bin';
    return true;
  }

  #release(reasonOf: (bin: Bin) => string | undefined): void {
    for (const [group, bins] of this.#groups) {
      const staying = bins.filter((bin) => {
        const reason = reasonOf(bin);
        if (reason === undefined) return true;
        this.ready.push(Object.assign(bin, { reason }));
        this.#open.delete(bin);
        return false;
      });
      if (staying.length > 0) this.#groups.set(group, staying);
      else this.#groups.delete(group);
    }
  }
}
