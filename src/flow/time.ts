/** An engine's clock, and what waits on it. Every moment is in milliseconds since the epoch, on the cluster's clock. */

export interface ClockSetting {
  /** The clock runs on from here at real speed. */
  readonly nowMs: number;
  /** An IANA name. Without it the zone is the engine's own: UTC, unless the deployment's `env` sets `TZ`. */
  readonly timeZone?: string;
}

/** What a flow that has nothing to do now will do later. */
export interface Agenda {
  /** Differs from an earlier agenda's if any FlowFile has moved in between. */
  readonly progress: string;
  /** In any order. A component may have several. */
  readonly due: readonly Due[];
  /** The components that back pressure keeps from running. Only an engine that can use a system need say. */
  readonly backPressured?: readonly string[];
}

/**
 * A moment at which a component may do something that it cannot do now. An engine lists them for sources too, and leaves
 * out those at which surely nothing happens, such as the next look of an idle source that looks all the time.
 */
export interface Due {
  /** For a penalty or an expiration, the destination of the queue. */
  readonly componentId: string;
  readonly atMs: number;
  readonly reason: DueReason;
  /** Where the component has brought FlowFiles into a stateless group: the processor in it that waits, or the group. */
  readonly innerId?: string;
}

/**
 * - `schedule`: the next run of a timer or a cron.
 * - `yield`: the end of a yield. After a run that moved nothing, a yield of up to `BRIEF_REST_MS` is not listed: the
 *   moment that the processor waits for is.
 * - `unknown`: the component has run and moved nothing, and may be watching the clock. `atMs` is the earliest that it can
 *   run again, and the cluster chooses the steps.
 */
export type DueReason =
  | 'schedule'
  | 'yield'
  | 'penalty'
  | 'expiration'
  | 'bin age'
  | 'rate limit'
  | 'signal'
  | 'inactivity'
  | 'polling interval'
  | 'file age'
  | 'transaction timeout'
  | 'unknown';

/** NiFi's default yield. A processor that rests no longer than this after a run with no result is polling. */
export const BRIEF_REST_MS = 1000;

export interface Jump {
  /** The clock never goes back: a moment that has passed leaves it as it is. */
  readonly toMs: number;
  /** Sources whose next run is at this later moment, in place of the one on the agenda. */
  readonly postponed: readonly Pick<Due, 'componentId' | 'atMs'>[];
}
