import type { CoverageThreshold } from '../report/coverage-text';

/** The options of the report, which are the same in Jest, Vitest and node:test. */
export interface ReporterOptions {
  /** Relative to the project's root. Default `nifi-testkit-report`. */
  readonly outputDir?: string;
  /** Whose FlowFiles' paths are recorded on NiFi, where that costs a query for each test. Default `failed`. */
  readonly paths?: 'failed' | 'all';
  readonly threshold?: CoverageThreshold;
}
