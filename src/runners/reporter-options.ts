import type { CoverageThreshold } from '../report/coverage-text';

/** The options of the report, which are the same in Jest, Vitest and node:test. */
export interface ReporterOptions {
  /** The folder of the report, relative to the project's root. Default `nifi-testkit-report`. */
  readonly outputDir?: string;
  /**
   * On NiFi, recording the paths of FlowFiles costs time. `failed`, the default, records them where a cluster's last
   * check failed, and `all` for every test.
   */
  readonly paths?: 'failed' | 'all';
  /** The coverage that a run must reach. Default: none. */
  readonly threshold?: CoverageThreshold;
}
