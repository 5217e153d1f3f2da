import type { ExpectedContent } from '../../validators/content';
import type { CheckLimits } from '../state/options';

/** The options that every matcher takes. */
export type MatcherOptions = CheckLimits;

/** The FlowFile that `toHaveFlowFile` looks for. */
export interface FlowFileExpectation extends MatcherOptions {
  /** The relationship by which it left. Default: the main one, such as `success`. */
  readonly relationship?: string;
  /** Its whole content, or a pattern that is searched for in it. Default: any content. */
  readonly content?: ExpectedContent;
  /** Text must equal the value, and a pattern is searched for in it. Other attributes may be there too. */
  readonly attributes?: Readonly<Record<string, string | RegExp>>;
  /** Exactly this many such FlowFiles once the cluster is quiet. Default: at least one. */
  readonly count?: number;
}

/** Which log lines `toHaveLogged` searches. */
export interface LogExpectation extends MatcherOptions {
  /** This level or a graver one. Default `info`. */
  readonly level?: 'info' | 'warn' | 'error';
  /** Only the lines of the component that has this name. */
  readonly component?: string;
}
