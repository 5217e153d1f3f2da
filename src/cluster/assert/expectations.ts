import type { ExpectedContent } from '../../validators/content';
import type { CheckLimits } from '../state/options';

export type MatcherOptions = CheckLimits;

export interface FlowFileExpectation extends MatcherOptions {
  /** Default: the one that `.to()` follows. */
  readonly relationship?: string;
  readonly content?: ExpectedContent;
  /** Text must equal the value, and a pattern is searched for in it. Other attributes may be there too. */
  readonly attributes?: Readonly<Record<string, string | RegExp>>;
  /** Exactly this many such FlowFiles once the cluster is quiet. Default: at least one. */
  readonly count?: number;
}

export interface LogExpectation extends MatcherOptions {
  /** This level or a graver one. Default `info`. */
  readonly level?: 'info' | 'warn' | 'error';
  readonly component?: string;
}
