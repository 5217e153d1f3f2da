import type { FlowFile, ProcessSession } from '../../api/session';

export interface BinLimits {
  readonly minBytes: number;
  readonly maxBytes: number;
  readonly minEntries: number;
  readonly maxEntries: number;
}

export const NO_LIMITS: BinLimits = { minBytes: 0, maxBytes: Infinity, minEntries: Infinity, maxEntries: Infinity };

/** FlowFiles that wait to be merged. Its own session holds them, so they still count in their queue. */
export class Bin {
  readonly session: ProcessSession;
  readonly contents: FlowFile[] = [];
  readonly createdAt: number;
  /** Why the bin became ready for merging, in NiFi's words. */
  reason = 'UNSET';
  /** A FlowFile met the Bin Termination Check, so the bin takes no more. */
  isClosed = false;
  #limits: BinLimits;
  readonly #indexes: Set<string> | undefined;
  #bytes = 0;
  #refusalsInARow = 0;

  /** Without limits, the bin collects the fragments of one FlowFile. */
  constructor(session: ProcessSession, limits: BinLimits | undefined, now: number) {
    this.createdAt = now;
    this.session = session;
    this.#limits = limits ?? NO_LIMITS;
    this.#indexes = limits ? undefined : new Set();
  }

  /** Takes the FlowFile over from its session, if it fits. */
  offer(flowFile: FlowFile, from: ProcessSession): boolean {
    const { maxBytes, maxEntries } = this.#limits;
    const hasRoom = !this.isClosed && this.#bytes + flowFile.size <= maxBytes && this.contents.length < maxEntries;
    if (!hasRoom || !this.#admitsFragment(flowFile)) {
      this.#refusalsInARow++;
      return false;
    }
    from.migrate([flowFile], this.session);
    this.contents.push(flowFile);
    this.#bytes += flowFile.size;
    this.#refusalsInARow = 0;
    return true;
  }

  /** While FlowFiles still arrive, a bin that has only reached its minimum waits for more. */
  reasonToLeave(isIdle: boolean, isOld: boolean): string | undefined {
    const { minBytes, maxBytes, minEntries, maxEntries } = this.#limits;
    if (this.isClosed) return 'BIN_TERMINATION_SIGNAL';
    if (this.#bytes >= maxBytes) return 'MAX_BYTES_THRESHOLD_REACHED';
    if (this.contents.length >= maxEntries) return 'MAX_ENTRIES_THRESHOLD_REACHED';
    const hasMinimum = this.#bytes >= minBytes && this.contents.length >= minEntries;
    if (hasMinimum && (isIdle || this.#refusalsInARow > 5)) return 'MIN_THRESHOLDS_REACHED';
    return isOld ? 'TIMEOUT' : undefined;
  }

  #admitsFragment({ attributes: { 'fragment.index': index, 'fragment.count': count = '' } }: FlowFile): boolean {
    if (!this.#indexes) return true;
    if (!index || this.#indexes.has(index)) return false;
    this.#indexes.add(index);
    if (/^\d+$/.test(count)) this.#limits = { ...NO_LIMITS, minEntries: Number(count), maxEntries: Number(count) };
    return true;
  }
}
