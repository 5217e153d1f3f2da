import type { DeploymentRecord } from '../cluster/explain/record';
import type { CoverageSample } from './coverage';

/** One test that used a cluster, with secrets masked. */
export interface TestEntry {
  readonly kind: 'test';
  /** The same for every attempt of a test that is retried. */
  readonly id: string;
  readonly file: string;
  readonly title: string;
  /** Empty for a test that passed. */
  readonly errors: readonly string[];
  readonly deployments: readonly DeploymentRecord[];
}

/** What the processes of a run hand to its reporter. */
export type Entry = TestEntry | { readonly kind: 'coverage'; readonly sample: CoverageSample };
