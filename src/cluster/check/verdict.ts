/** Once an at-least check has what it wants, it watches this long for a loss, unless the cluster goes quiet first. */
const LOSS_WATCH_MS = 500;
/** A proof of quiet that is under way at the deadline gets this long to finish. */
const PROOF_GRACE_MS = 500;

/** What one round of a check saw. Each text is a reason, in words that a failure can show. */
export interface Findings {
  /** What no waiting can undo: a container died, a stub threw, a FlowFile was lost, or a stray error was logged. */
  readonly damage?: string;
  /** An error that a FlowFile may yet account for, by taking a failure relationship. */
  readonly openError?: string;
  /** Why there is nothing to judge yet, such as a flow that has not started. */
  readonly notReady?: string;
  /** Why more may still come. A cluster with no unrest is quiet. */
  readonly unrest?: string;
  /** No queue holds anything, so the unrest may end within a few rounds. */
  readonly isSettling?: boolean;
  /** Input that no flow has read, and that the test has not let stay. */
  readonly unread?: string;
  /** The cluster is quiet, and nothing can end that before the deadline. */
  readonly isFinal?: boolean;
  /** A FlowFile waits out a penalty that the check can skip. */
  readonly hasPenalty?: boolean;
  /** The goal asks for at least something, so what comes later cannot undo it. */
  readonly atLeast: boolean;
  readonly isMet: boolean;
  /** Why a goal that is met by there being nothing proves nothing, such as a source that never ran. */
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
 * The promise that a pass is a proof. Damage or an open error keeps any check from passing, whatever the output is. An
 * exact check passes only when its goal is met in a quiet cluster that has read all its input. An at-least check may
 * pass in a busy one, after it has served penalties and watched for a loss; disposal looks at what it leaves.
 */
export function verdictOf(findings: Findings): Verdict {
  const { damage, openError, notReady, unrest, isSettling, unread, isFinal, hasPenalty } = findings;
  const { atLeast, isMet, doubt, metForMs, overdueMs } = findings;
  const isLate = overdueMs >= 0;
  const isOver = (isFinal && !atLeast) || (isLate && !(isSettling && overdueMs < PROOF_GRACE_MS));
  const waitOrFail = (reason: string, cause: string | undefined): Verdict =>
    isOver ? { kind: 'fail', cause } : { kind: 'wait', reason };

  if (damage !== undefined) return { kind: 'fail', cause: damage };
  if (notReady !== undefined) return waitOrFail(notReady, notReady);
  if (openError !== undefined) return waitOrFail(openError, openError);
  if (unrest !== undefined && !atLeast) return waitOrFail(unrest, `the cluster did not go quiet: ${unrest}`);
  if (!isMet) return waitOrFail('what was received is not what is expected', undefined);
  if (doubt !== undefined) return waitOrFail(doubt, doubt);
  if (unread !== undefined && !atLeast) return waitOrFail(unread, unread);
  if (unrest === undefined) return { kind: 'pass' };
  // The round that passes must have begun after the goal was met, or its snapshots could be older than a loss.
  const hasWatched = metForMs !== undefined && (isLate || (metForMs > LOSS_WATCH_MS && !hasPenalty));
  return hasWatched ? { kind: 'pass' } : { kind: 'wait', reason: 'the goal is met, but a FlowFile may still be lost' };
}
