import { TestkitError } from '../common/errors';
import type { Api } from './api';
import type { Attachment } from './attachment';
import { ATTACHED, UNLOGGED, createContainer, startAttached } from './container';
import { Memo } from './memo';
import type { Mark } from './types';

export const OWNER_LABEL = 'nifi-testkit.owner';
export const BEACON_LABEL = 'nifi-testkit.beacon';
/** Names the node that has the owner's beacon, which alone can tell whether a Swarm-wide resource is a leftover. */
export const MANAGER_LABEL = 'nifi-testkit.manager';

/** The longest name that Swarm accepts. */
const LONGEST_NAME = 63;

export function namePrefix(ownerId: string): string {
  return `nifi-testkit-${ownerId}-`;
}

/**
 * One run's claim on what it makes. Its beacon is an idle container that ends when the run's connection does, so any
 * machine that shares the daemon can tell whether the run lives.
 */
export class Owner {
  readonly labels: Record<string, string>;
  /** Resolves when the beacon ends. */
  readonly lost: Promise<void>;
  private onLost = (): void => {};
  private readonly beacon = new Memo<void>();
  private readonly creating = new Set<Promise<unknown>>();
  private beaconStream: Promise<Attachment> | undefined;
  private released = false;
  private count = 0;

  constructor(
    private readonly api: Api,
    readonly id: string,
    private readonly beaconImage: () => Promise<string>,
  ) {
    this.labels = { [OWNER_LABEL]: id };
    this.lost = new Promise((resolve) => (this.onLost = resolve));
  }

  /** Runs `create` with a new mark, once the beacon exists. */
  async make<T>(role: string, create: (mark: Mark) => Promise<T>): Promise<T> {
    const image = await this.beaconImage();
    if (this.released) throw new TestkitError('DISPOSED', 'The test run is over, so nothing more can be created.');
    const work = this.beacon.get('', () => this.createBeacon(image)).then(() => create(this.mark(role)));
    this.creating.add(work);
    return work.finally(() => this.creating.delete(work));
  }

  /** Refuses further work, waits for what is being created, and lets the beacon end. */
  async release(): Promise<void> {
    this.released = true;
    await Promise.allSettled(this.creating);
    await this.beaconStream?.then((attachment) => attachment.close()).catch(() => {});
  }

  private mark(role: string): Mark {
    const name = `${namePrefix(this.id)}${++this.count}-${role}`.slice(0, LONGEST_NAME).replace(/\W+$/, '');
    return { name, labels: this.labels };
  }

  private async createBeacon(image: string): Promise<void> {
    const { name, labels } = this.mark('beacon');
    const mark = { name, labels: { ...labels, [BEACON_LABEL]: 'true' } };
    const { id } = await createContainer(this.api, mark, {
      Image: image,
      Entrypoint: ['sh', '-c', 'read line'],
      ...ATTACHED,
      NetworkDisabled: true,
      HostConfig: { ...UNLOGGED, NetworkMode: 'none' },
    });
    // A beacon that is still starting counts as alive, so nothing waits for it.
    this.beaconStream = startAttached(this.api, id, 'a container');
    this.beaconStream.then((attachment) => attachment.drain()).then(this.onLost, this.onLost);
  }
}
