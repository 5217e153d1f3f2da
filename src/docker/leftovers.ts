import { messageOf } from '../common/errors';
import { allow, type Api } from './api';
import { removeContainer } from './container';
import { removeNetwork } from './network';
import { BEACON_LABEL, OWNER_LABEL, namePrefix } from './owner';

/** Something on the daemon that a run made. */
export interface Resource {
  readonly kind: 'container' | 'network' | 'volume' | 'beacon';
  readonly name: string;
  readonly owner: string;
}

export interface Removal {
  readonly removed: readonly Resource[];
  readonly problems: readonly string[];
}

/** A beacon that has not started by now never will. */
const START_GRACE_S = 300;

export async function removeVolume(api: Api, name: string): Promise<void> {
  await api.call('remove a volume', api.client.getVolume(name).remove().catch(allow(404)));
}

export async function listResources(api: Api, ownerId?: string): Promise<Resource[]> {
  const filters = { label: [ownerId === undefined ? OWNER_LABEL : `${OWNER_LABEL}=${ownerId}`] };
  const { client } = api;
  const [containers, networks, { Volumes }] = await api.call(
    'list containers, networks and volumes',
    Promise.all([
      client.listContainers({ all: true, filters }),
      client.listNetworks({ filters }),
      client.listVolumes({ filters }),
    ]),
  );
  const found = (kind: Resource['kind'], name = '', labels?: Record<string, string>): Resource[] => {
    const owner = labels?.[OWNER_LABEL];
    // Labels are inherited through images, so a user's container can carry ours. Names are not.
    return owner && name.startsWith(namePrefix(owner)) ? [{ kind, name, owner }] : [];
  };
  return [
    ...containers.flatMap(({ Names, Labels }) =>
      found(Labels[BEACON_LABEL] ? 'beacon' : 'container', Names[0]?.slice(1), Labels),
    ),
    ...networks.flatMap(({ Name, Labels }) => found('network', Name, Labels)),
    ...(Volumes ?? []).flatMap(({ Name, Labels }) => found('volume', Name, Labels)),
  ];
}

/** What runs that have ended left behind. */
export async function listLeftovers(api: Api): Promise<Resource[]> {
  // In this order, a live run's beacon is seen whenever anything else of it is.
  const resources = await listResources(api);
  if (resources.length === 0) return [];
  const [beacons, info] = await api.call(
    'list containers',
    Promise.all([
      api.client.listContainers({ all: true, filters: { label: [BEACON_LABEL] } }),
      api.client.info() as Promise<{ SystemTime: string }>,
    ]),
  );
  const now = Date.parse(info.SystemTime) / 1000;
  const alive = beacons
    .filter(
      ({ State, Created }) =>
        ['running', 'paused'].includes(State) ||
        (!['exited', 'stopped', 'dead', 'removing'].includes(State) && now - Created < START_GRACE_S),
    )
    .map(({ Labels }) => Labels[OWNER_LABEL]);
  return resources.filter(({ owner }) => !alive.includes(owner));
}

/** Goes on past a failure, and never throws. */
export async function removeResources(api: Api, listing: Promise<readonly Resource[]>): Promise<Removal> {
  const removers = {
    container: removeContainer,
    network: removeNetwork,
    volume: removeVolume,
    beacon: removeContainer,
  };
  const removed: Resource[] = [];
  const problems: string[] = [];
  const note = (error: unknown): void => void problems.push(messageOf(error));
  const resources = (await listing.catch(note)) ?? [];
  for (const kinds of [['container'], ['network', 'volume', 'beacon']]) {
    const due = resources.filter(({ kind }) => kinds.includes(kind));
    await Promise.all(due.map((item) => removers[item.kind](api, item.name).then(() => removed.push(item), note)));
  }
  return { removed, problems };
}
