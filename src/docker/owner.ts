import type { Api } from './api';
import { ATTACHED, UNLOGGED, startAttached } from './container';
import type { Attachment } from './attachment';

export const OWNER_LABEL = 'nifi-testkit.owner';
export const BEACON_LABEL = 'nifi-testkit.beacon';

/** What makes a container, network or volume recognisable as one run's. */
export interface Mark {
  readonly name: string;
  readonly labels: Record<string, string>;
}

export function namePrefix(ownerId: string): string {
  return `nifi-testkit-${ownerId}-`;
}

/**
 * One run's claim on what it makes. Its beacon is an idle container that ends when the run's connection does, so any
 * machine that shares the daemon can tell whether the run lives. The beacon is made first and removed last.
 */
export class Owner {
  private beacon: Promise<{ readonly lit: Promise<Attachment> }> | undefined;
  private count = 0;

  constructor(
    private readonly api: Api,
    readonly id: string,
    private readonly beaconImage: () => Promise<string>,
  ) {}

  /** Runs `create` with a new mark. The beacon starts meanwhile. */
  async make<T>(role: string, create: (mark: Mark) => Promise<T>): Promise<T> {
    this.beacon ??= this.createBeacon().catch((error: unknown) => {
      this.beacon = undefined;
      throw error;
    });
    await this.beacon;
    return create(this.mark(role));
  }

  /** Waits for a beacon that is starting, and lets go of it. */
  async release(): Promise<void> {
    const { beacon } = this;
    this.beacon = undefined;
    await beacon?.then(async ({ lit }) => (await lit).close()).catch(() => {});
  }

  private mark(role: string): Mark {
    return { name: `${namePrefix(this.id)}${++this.count}-${role}`, labels: { [OWNER_LABEL]: this.id } };
  }

  private async createBeacon(): Promise<{ readonly lit: Promise<Attachment> }> {
    const { name, labels } = this.mark('beacon');
    const creating = this.api.client.createContainer({
      name,
      Labels: { ...labels, [BEACON_LABEL]: 'true' },
      Image: await this.beaconImage(),
      Entrypoint: ['sh', '-c', 'read line'],
      ...ATTACHED,
      NetworkDisabled: true,
      HostConfig: { ...UNLOGGED, NetworkMode: 'none' },
    });
    const { id } = await this.api.call('create a container', creating);
    const lit = startAttached(this.api, id, 'a container');
    lit.catch(() => {});
    return { lit };
  }
}
