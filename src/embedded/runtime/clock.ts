import { epochMs } from '../../common/real-time';
import type { ClockSetting } from '../../flow/time';
import type { EngineHost } from '../host';

/** The time that everything in a flow reads. It runs at real speed, and can jump forward. */
export class Clock {
  readonly timeZone: string;
  #offsetMs: number;

  /** Without a setting, the clock shows the real time. */
  constructor({ env }: Pick<EngineHost, 'env'>, { nowMs, timeZone }: Partial<ClockSetting> = {}) {
    this.timeZone = timeZone ?? (env.TZ || 'Etc/UTC');
    this.#offsetMs = nowMs === undefined ? 0 : Math.round(nowMs) - epochMs();
  }

  /** Whole milliseconds since the epoch. */
  now(): number {
    return epochMs() + this.#offsetMs;
  }

  jumpTo(atMs: number): void {
    this.#offsetMs += Math.max(0, Math.ceil(atMs) - this.now());
  }
}
