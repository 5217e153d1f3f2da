import type Dockerode from 'dockerode';
import { messageOf } from '../common/errors';
import { allow, type Api } from './api';
import { removeContainer } from './container';
import { removeNetwork } from './network';
import { BEACON_LABEL, MANAGER_LABEL, OWNER_LABEL, namePrefix } from './owner';
import { removeService } from './swarm/service';

/** Something on the daemon that a run made. */
export interface Resource {
  readonly kind: 'service' | 'container' | 'network' | 'volume';
  readonly name: string;
  readonly owner: string;
}

export interface Removal {
  readonly removed: readonly Resource[];
  readonly problems: readonly string[];
}

/** A beacon that has not started by now never will. */
const START_GRACE_S = 300;
const UNSTARTED = ['created', 'configured', 'initialized'];

export async function removeVolume(api: Api, name: string): Promise<void> {
  await api.call('remove a volume', api.client.getVolume(name).remove().catch(allow(404)));
}

/** `managerId` is the daemon's, if it manages a Swarm. */
export async function listResources(api: Api, managerId: string | undefined, ownerId?: string): Promise<Resource[]> {
  const filters = { label: [ownerId === undefined ? OWNER_LABEL : `${OWNER_LABEL}=${ownerId}`] };
  const { client } = api;
  const [services, containers, networks, { Volumes }] = await api.call(
    'list containers, networks and volumes',
    Promise.all([
      managerId === undefined ? [] : client.listServices({ filters }).catch(allow(500, 503)),
      client.listContainers({ all: true, filters }),
      client.listNetworks({ filters }),
      client.listVolumes({ filters }),
    ]),
  );
  const found = (kind: Resource['kind'], name = '', labels?: Record<string, string>): Resource[] => {
    const { [OWNER_LABEL]: owner, [MANAGER_LABEL]: manager = managerId } = labels ?? {};
    // Labels are inherited through images, so a user's container can carry ours. Names are not.
    return owner && name.startsWith(namePrefix(owner)) && manager === managerId ? [{ kind, name, owner }] : [];
  };
  return [
    ...(services ?? []).flatMap(({ Spec }) => found('service', Spec?.Name, Spec?.Labels)),
    ...containers.flatMap(({ Names, Labels }) => found('container', Names?.[0]?.slice(1), Labels)),
    ...networks.flatMap(({ Name, Labels }) => found('network', Name, Labels)),
    ...(Volumes ?? []).flatMap(({ Name, Labels }) => found('volume', Name, Labels)),
  ];
}

/** What runs that have ended left behind. */
export async function listLeftovers(api: Api, managerId: string | undefined): Promise<Resource[]> {
  // In this order, a live run's beacon is seen whenever anything else of it is.
  const resources = await listResources(api, managerId);
  if (resources.length === 0) return [];
  const [beacons, { SystemTime }] = await api.call(
    'list containers',
    Promise.all([
      api.client.listContainers({ all: true, filters: { label: [BEACON_LABEL] } }),
      api.client.info() as Promise<{ SystemTime: string }>,
    ]),
  );
  const isAlive = ({ State, Created }: Dockerode.ContainerInfo): boolean =>
    UNSTARTED.includes(State)
      ? Date.parse(SystemTime) / 1000 - Created < START_GRACE_S
      : State === 'running' || State === 'paused';
  const alive = new Set(beacons.filter(isAlive).map(({ Labels }) => Labels[OWNER_LABEL]));
  return resources.filter(({ owner }) => !alive.has(owner));
}

/** Goes on past a failure, and never throws. */
export async function removeResources(api: Api, listing: Promise<readonly Resource[]>): Promise<Removal> {
  const remove = { service: removeService, container: removeContainer, network: removeNetwork, volume: removeVolume };
  const problems = new Map<Resource | undefined, string>();
  const resources = (await listing.catch((error: unknown) => void problems.set(undefined, messageOf(error)))) ?? [];
  const removed = new Set<Resource>();
  // Containers get a second pass, as Podman keeps one while another shares its processes.
  for (const kinds of [['service'], ['container'], ['container'], ['network', 'volume']]) {
    const due = resources.filter((item) => kinds.includes(item.kind) && !removed.has(item));
    await Promise.all(
      due.map((item) =>
        remove[item.kind](api, item.name).then(
          () => removed.add(item) && problems.delete(item),
          (error: unknown) => problems.set(item, messageOf(error)),
        ),
      ),
    );
  }
  return { removed: [...removed], problems: [...problems.values()] };
}
