import type { Runs } from '../../catalog/error-ledger';

/** The runs of a flow's processors that are under way, so that an error can be tied to what its own run did. */
export class OpenRuns {
  readonly #open = new Map<string, Set<number>>();
  #count = 0;
  #acting: number | undefined;

  begin(componentId: string): number {
    this.#open.set(componentId, (this.#open.get(componentId) ?? new Set<number>()).add(++this.#count));
    return this.#count;
  }

  end(componentId: string, run: number): void {
    this.#open.get(componentId)!.delete(run);
  }

  /** What `act` does at once is the work of this run, although its processor may have several under way. */
  within(run: number, act: () => void): void {
    this.#acting = run;
    try {
      act();
    } finally {
      this.#acting = undefined;
    }
  }

  of(componentId: string): Runs {
    return this.#acting === undefined ? [...(this.#open.get(componentId) ?? [])] : [this.#acting];
  }
}
