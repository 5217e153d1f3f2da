import { stripVTControlCharacters } from 'node:util';
import { refreshSnapshots, recordOf, type DeploymentRecord } from '../cluster/explain/record';
import type { ClusterState } from '../cluster/state/cluster-state';
import { abridged } from './abridge';
import { sampleOf } from './coverage';
import type { TestEntry } from './entries';
import { addEntry, type Spool } from './spool';

const UNTRACED = "On NiFi, the paths of FlowFiles are recorded after a failed check, or with the option paths: 'all'.";

/** Takes what the report shows of a cluster while its engines are still there. */
export async function record(
  { tracesAll }: Spool,
  state: ClusterState,
  isSuspect: boolean,
): Promise<DeploymentRecord[]> {
  await refreshSnapshots(state);
  const records = await recordOf(state, ({ capabilities }) =>
    tracesAll || isSuspect || capabilities.provenance !== 'slow' ? undefined : UNTRACED,
  );
  return records.map(abridged);
}

/** Call this once for each cluster, at its end, because a cluster's counts are totals. */
export function addCoverage(spool: Spool, { deployments, secrets }: ClusterState): void {
  for (const deployed of deployments) addEntry(spool, { kind: 'coverage', sample: secrets.mask(sampleOf(deployed)) });
}

export function addTest(
  spool: Spool,
  test: Pick<TestEntry, 'id' | 'file' | 'title' | 'errors'>,
  records: ReadonlyMap<ClusterState, readonly DeploymentRecord[]>,
): void {
  const errors = test.errors.map((text) =>
    stripVTControlCharacters(text).replace(/\n +at .*(node_modules|node:|<anonymous>\)).*/g, ''),
  );
  const masked = [...records.keys()].reduce((each, { secrets }) => secrets.mask(each), {
    ...test,
    errors: errors as readonly string[],
  });
  addEntry(spool, { kind: 'test', ...masked, deployments: [...records.values()].flat() });
}
