import { randomUUID } from 'node:crypto';
import { poll } from '../../common/poll';
import type { EngineContainer } from '../driver';
import type { Entity } from './entities';
import { STEP_TIMEOUT_MS, type ImportedFlow } from './imported-flow';
import { DATA } from './launch';

export const FLOW_FILE = `${DATA}/flow.json.gz`;

/** NiFi saves a changed flow up to a second later, and tells nobody. So we set a comment, and wait until the file has it. */
export async function awaitSaved({ rest, id }: ImportedFlow, container: EngineContainer): Promise<void> {
  const comments = randomUUID();
  const { revision } = await rest.get<Entity>(`/process-groups/${id}`);
  await rest.call('PUT', `/process-groups/${id}`, { revision, component: { id, comments } });
  const isSaved = async (): Promise<boolean> =>
    (await container.exec(['sh', '-c', `gzip -dc ${FLOW_FILE} | grep -q ${comments}`])).exitCode === 0;
  await poll(isSaved, STEP_TIMEOUT_MS, () => 'NiFi did not save its flow.');
}
