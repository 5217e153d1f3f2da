/** Once an at-least check has what it wants, it watches this long for a loss, unless the cluster goes quiet first. */
const LOSS_WATCH_MS = 500;
/** A proof of quiet that is under way at the deadline gets this long to finish. */
const PROOF_GRACE_MS = 500;

/** What one round of a check saw. Each text is a reason, in words that a failure can show. */
export interface Findings {
  /** What no waiting can undo: a container died, a stub threw, or a FlowFile was lost. */
  readonly damage?: string;
  /** Why there is nothing to judge yet, such as a flow that has not started. */
  readonly notReady?: string;
  /** Why more may still come. A cluster with no unrest is quiet. */
  readonly unrest?: string;
  /** No queue holds anything, so the unrest may end within a few rounds. */
  readonly isSettling?: boolean;
  /** The goal asks for at least something, so what comes later cannot undo it. */
  readonly atLeast: boolean;
  readonly isMet: boolean;
  /** Why a goal that is met by there being nothing proves nothing, such as input that no flow read. */
  readonly doubt?: string;
  /** The time since an earlier round met the goal, if one did. */
  readonly metForMs?: number;
  /** The time from the deadline to the start of this round. It is negative before the deadline. */
  readonly overdueMs: number;
}

export type Verdict =
  | { readonly kind: 'pass' }
  /** There is no cause where the difference between expected and received says it all. */
  | { readonly kind: 'fail'; readonly cause?: string }
  | { readonly kind: 'wait'; readonly reason: string };

/**
 * The promise that a pass is a proof. Damage fails a check whatever the output is. An exact check passes only when its
 * goal is met in a quiet cluster. An at-least check may pass in a busy one, after it has watched for a loss.
 */
export function verdictOf(findings: Findings): Verdict {
  const { damage, notReady, unrest, isSettling, atLeast, isMet, doubt, metForMs, overdueMs } = findings;
  const isLate = overdueMs >= 0;
  const waitOrFail = (reason: string, cause: string | undefined): Verdict =>
    isLate && !(isSettling && overdueMs < PROOF_GRACE_MS) ? { kind: 'fail', cause } : { kind: 'wait', reason };

  if (damage !== undefined) return { kind: 'fail', cause: damage };
  if (notReady !== undefined) return waitOrFail(notReady, notReady);
  if (unrest !== undefined && !atLeast) return waitOrFail(unrest, `the cluster did not go quiet: ${unrest}`);
  if (!isMet) return waitOrFail('what was received is not what is expected', undefined);
  if (doubt !== undefined) return waitOrFail(doubt, doubt);
  if (unrest === undefined) return { kind: 'pass' };
  // The round that passes must have begun after the goal was met, or its snapshots could be older than a loss.
  const hasWatched = metForMs !== undefined && (isLate || metForMs > LOSS_WATCH_MS);
  return hasWatched ? { kind: 'pass' } : { kind: 'wait', reason: 'the goal is met, but a FlowFile may still be lost' };
}
