import { endRun } from '../../keeper/client/maintenance';

/** Where Jest is a container's main process, the keeper would otherwise be killed before it has cleaned up. */
export default async function teardown({ watch, watchAll }: { watch: boolean; watchAll: boolean }): Promise<void> {
  if (!watch && !watchAll) await endRun();
}
