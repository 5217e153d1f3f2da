import type { Trace } from '../../common/trace';
import type { Progress } from '../../docker/types';
import type { SandboxEvents } from '../../sandbox/sandbox';
import type { LeaseTerms } from '../protocol';
import type { BootTally } from './boot-tally';

/** The cluster that holds a lease, as the keeper tells it things. Nothing here fails if the cluster has gone. */
export interface Tenant {
  readonly worker: string;
  readonly tally: BootTally;
  readonly progress: Progress;
  readonly trace: Trace;
  /** For a text that will be shown after the cluster has ended, or to another cluster. */
  mask(text: string): Promise<string>;
}

export function tenantOf({ worker, isTraced }: LeaseTerms, events: SandboxEvents, tally: BootTally): Tenant {
  return {
    worker,
    tally,
    progress: (line) => void events.progress(line).catch(() => {}),
    trace: (topic, line) => void (isTraced && events.trace(topic, line).catch(() => {})),
    mask: (text) => events.mask(text).catch(() => 'its cluster ended while it was being emptied'),
  };
}
