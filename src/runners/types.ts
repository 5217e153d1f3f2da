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

/** The options of `toHaveRecords`. */
export interface RecordsExpectation extends RecordOptions, MatcherOptions {
  /** For a component: the relationship by which the records left. Default: the main one, such as `success`. */
  readonly relationship?: string;
}

/** Every matcher waits, so `await` it. Every matcher fails on lost data or a dead container, with `.not` too. */
export interface FlowMatchers {
  /**
   * For a cluster: its output files are as expected. With no argument, the cluster's own validator judges.
   *
   * @example
   * await expect(cluster).toHaveOutput(['the content of one file', /a pattern in another/]);
   */
  toHaveOutput(expected?: ExpectedOutput, options?: MatcherOptions): Promise<void>;
  /**
   * For a deployment: such a FlowFile has left the component, at any time since the flow started.
   *
   * @example
   * await expect(flow).toHaveFlowFile('Validate', { relationship: 'invalid', attributes: { filename: 'bad.csv' } });
   */
  toHaveFlowFile(component: Selector, expected?: FlowFileExpectation): Promise<void>;
  /**
   * For a deployment: exactly these records have left the component, in all its FlowFiles together.
   *
   * @example
   * await expect(flow).toHaveRecords('Convert', [{ id: 1 }, { id: 2 }], { order: 'any', ignore: ['loadedAt'] });
   * @see node_modules/nifi-testkit/docs/records.md
   */
  toHaveRecords(component: Selector, records: readonly object[], options?: RecordsExpectation): Promise<void>;
  /** For a cluster: its output files together, in the order of their names, hold exactly these records. */
  toHaveRecords(records: readonly object[], options?: Omit<RecordsExpectation, 'relationship'>): Promise<void>;
  /** For a deployment: the FlowFiles that have left the component are those in the folder. `-u` rewrites it. */
  toMatchGolden(component: Selector, folder: string, options?: FlowFileGoldenOptions): Promise<void>;
  /**
   * For a cluster: its output files are those in the folder. `-u` rewrites it.
   *
   * @example
   * await expect(cluster).toMatchGolden('golden/orders');
   */
  toMatchGolden(folder: string, options?: GoldenOptions): Promise<void>;
  /**
   * For a cluster or a deployment: a log line contains the text, or matches the pattern.
   *
   * @example
   * await expect(flow).toHaveLogged(/not valid/, { level: 'warn' });
   */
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
