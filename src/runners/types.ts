import type {} from 'expect';
import type { ExpectedContent } from '../validators/content';
import type { OutputValidator } from '../validators/validator';

export interface MatcherOptions {
  /** Default 5,000. */
  readonly timeoutMs?: number;
}

/** A validator, the content of the only file, or the contents of all files. */
export type ExpectedOutput = OutputValidator | ExpectedContent | readonly ExpectedContent[];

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

/** Each waits, so `await` it. Each fails on lost data or a dead container, with `.not` too. */
export interface FlowMatchers {
  /** For a cluster. With no argument, the cluster's own validator judges. */
  toHaveOutput(expected?: ExpectedOutput, options?: MatcherOptions): Promise<void>;
  /** For a deployment: such a FlowFile has left the component, at any time since the flow started. */
  toHaveFlowFile(component: string, expected?: FlowFileExpectation): Promise<void>;
  /** For a cluster or a deployment: a log line contains the text, or matches the pattern. */
  toHaveLogged(pattern: string | RegExp, options?: LogExpectation): Promise<void>;
}

// The first is for the globals of @types/jest, and the second for `import { expect } from '@jest/globals'`.
declare global {
  namespace jest {
    interface Matchers<R> extends FlowMatchers {}
  }
}

declare module 'expect' {
  interface Matchers<R> extends FlowMatchers {}
}
