import { stripVTControlCharacters } from 'node:util';
import { lookAgain, recordOf, type DeploymentRecord } from '../cluster/record';
import type { Session } from '../cluster/session';
import { abridged } from '../report/abridge';
import { sampleOf } from '../report/coverage';
import type { TestEntry } from '../report/entries';
import { addEntry, type Spool } from './spool';

const UNTRACED = "On NiFi, the paths of FlowFiles are recorded after a failed check, or with the option paths: 'all'.";

/** Takes what the report shows of a cluster while its engines are still there. */
export async function record({ tracesAll }: Spool, session: Session, isSuspect: boolean): Promise<DeploymentRecord[]> {
  await lookAgain(session);
  const records = await recordOf(session, ({ engineName }) =>
    tracesAll || isSuspect || engineName !== 'nifi' ? undefined : UNTRACED,
  );
  return records.map(abridged);
}

/** Once for each cluster, as its counts only grow. */
export function addCoverage(spool: Spool, { members, secrets }: Session): void {
  for (const member of members) addEntry(spool, { kind: 'coverage', sample: secrets.mask(sampleOf(member)) });
}

export function addTest(
  spool: Spool,
  test: Pick<TestEntry, 'id' | 'file' | 'title' | 'errors'>,
  records: ReadonlyMap<Session, readonly DeploymentRecord[]>,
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
