import { clearTimeout, monotonicMs, nextTurn, setTimeout, sleep } from '../../common/real-time';
import type { SandboxFiles } from '../../sandbox/files';

const LONGEST_REST_MS = 50;

export interface Pace {
  /** When anything in the cluster last moved. */
  readonly stillSince: number;
  readonly isBusy: boolean;
  readonly deadline: number;
  /** How long the last look took. A wait for the engines to settle is no part of that, since it was a rest already. */
  readonly roundMs: number;
}

/**
 * Spaces the rounds of a check. New output ends a rest at once. Queues announce nothing, so they are looked at
 * again soon after a change and ever more rarely without one.
 */
export class Pacer {
  readonly #files: SandboxFiles;
  readonly #startedAt = monotonicMs();
  #version = 0;
  #isWatching = false;
  #wake: (() => void) | undefined;
  #isCued = false;
  #wasCued = false;

  constructor(files: SandboxFiles, ended: Promise<void>) {
    this.#files = files;
    void ended.then(() => this.#cue());
  }

  async rest({ stillSince, isBusy, deadline, roundMs }: Pace): Promise<void> {
    const now = monotonicMs();
    const restMs = Math.min(
      LONGEST_REST_MS,
      isBusy ? Math.max(roundMs, (now - this.#startedAt) / 10) : (now - stillSince) / 10,
      deadline - now,
    );
    // A flood of output must not turn the check into a rival of the flow.
    if (isBusy && this.#wasCued) await sleep(Math.min(Math.max(restMs, roundMs), deadline - now));
    else if (restMs < 1 || this.#isCued) await nextTurn();
    else await this.#untilCue(restMs);
    this.#wasCued = this.#isCued;
    this.#isCued = false;
  }

  #untilCue(limitMs: number): Promise<void> {
    this.#watch();
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, limitMs);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  #watch(): void {
    if (this.#isWatching) return;
    this.#isWatching = true;
    this.#files.outputChanged(this.#version).then(
      (version) => {
        this.#version = version;
        this.#isWatching = false;
        this.#cue();
      },
      // The check hears of a lost helper as a death.
      () => {},
    );
  }

  #cue(): void {
    this.#isCued = true;
    this.#wake?.();
  }
}
