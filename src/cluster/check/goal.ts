import type { Outlet } from '../../flow/runtime';
import type { Mismatch } from '../../validators/validator';
import type { DeployedFlow } from '../state/deployed-flow';
import type { Closing } from './closing';

/** What a check waits for. */
export interface Goal {
  readonly atLeast: boolean;
  /** The goal may be about a service alone. */
  readonly needsNoFlow?: boolean;
  /** FlowFiles that leave by this outlet reach the test, so they are not lost there. */
  readonly receives?: { readonly deployed: DeployedFlow; readonly outlet: Outlet };
  /** Set for the last look on disposal, which fails only on damage that the test has not been shown. */
  readonly closing?: Closing;
  judge(moment: { readonly isQuiet: boolean }): Promise<Judgement>;
}

export interface Judgement {
  readonly mismatch?: Mismatch;
  /** The goal is met by there being nothing, which proves something only if the input was read. */
  readonly isEmpty?: boolean;
}
