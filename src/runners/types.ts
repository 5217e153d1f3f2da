import type { Selector } from '../flow/edit/find';
import type {} from 'expect';
import type { FlowFileExpectation, LogExpectation, MatcherOptions } from '../cluster/assert/expectations';
import type { ExpectedContent } from '../validators/content';
import type { OutputValidator } from '../validators/validator';
import type { FlowFileGoldenOptions, GoldenOptions } from '../cluster/assert/golden';
import type { RecordOptions } from '../validators/records';

export type { FlowFileExpectation, LogExpectation, MatcherOptions };

/** A validator, the content of the only file, or the contents of all files. */
export type ExpectedOutput = OutputValidator | ExpectedContent | readonly ExpectedContent[];

export interface RecordsExpectation extends RecordOptions, MatcherOptions {
  /** For a component. Default: the one that `.to()` follows. */
  readonly relationship?: string;
}

/** Every matcher waits, so `await` it. Every matcher fails on lost data or a dead container, with `.not` too. */
export interface FlowMatchers {
  /** For a cluster. With no argument, the cluster's own validator judges. */
  toHaveOutput(expected?: ExpectedOutput, options?: MatcherOptions): Promise<void>;
  /** For a deployment: such a FlowFile has left the component, at any time since the flow started. */
  toHaveFlowFile(component: Selector, expected?: FlowFileExpectation): Promise<void>;
  /** For a deployment: exactly these records have left the component, in all its FlowFiles together. */
  toHaveRecords(component: Selector, records: readonly object[], options?: RecordsExpectation): Promise<void>;
  /** For a cluster: its output files together hold exactly these records. */
  toHaveRecords(records: readonly object[], options?: Omit<RecordsExpectation, 'relationship'>): Promise<void>;
  /** For a deployment: the FlowFiles that have left the component are those in the folder. `-u` rewrites it. */
  toMatchGolden(component: Selector, folder: string, options?: FlowFileGoldenOptions): Promise<void>;
  /** For a cluster: its output files are those in the folder. `-u` rewrites it. */
  toMatchGolden(folder: string, options?: GoldenOptions): Promise<void>;
  /** For a cluster or a deployment: a log line contains the text, or matches the pattern. */
  toHaveLogged(pattern: string | RegExp, options?: LogExpectation): Promise<void>;
}

// The first declaration serves @types/jest and Vitest, and the second serves `@jest/globals`.
declare global {
  namespace jest {
    interface Matchers<R> extends FlowMatchers {}
  }
}

declare module 'expect' {
  interface Matchers<R> extends FlowMatchers {}
}
