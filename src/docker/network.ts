import { randomInt } from 'node:crypto';
import { BlockList } from 'node:net';
import { networkInterfaces } from 'node:os';
import { json } from 'node:stream/consumers';
import { TestkitError, messageOf } from '../common/errors';
import { poll } from '../common/poll';
import { allow, LIBPOD, type Api } from './api';
import type { Mark, Network } from './types';

const ATTEMPTS = 20;
const TAKEN = /overlap|already used|conflicts with/i;
const DETACH_TIMEOUT_MS = 20_000;

/** Subnets are slices of 198.18.0.0/16, which RFC 2544 sets aside for tests and no default pool uses. */
function addressAt(offset: number): string {
  return `198.18.${offset >> 8}.${offset & 255}`;
}

/** Runs choose at random, and the daemon refuses a subnet that one of its networks has. */
export async function createNetwork(api: Api, mark: Mark, kind: 'bridge' | 'overlay' | 'podman'): Promise<Network> {
  // On an overlay, each node takes an address too.
  const prefix = kind === 'overlay' ? 25 : 27;
  const size = 2 ** (32 - prefix);
  const taken = kind === 'overlay' ? await overlaySubnets(api) : [];
  for (let attempt = 1; ; attempt++) {
    const base = randomInt(65_536 / size) * size;
    const subnet = `${addressAt(base)}/${prefix}`;
    if (attempt < ATTEMPTS && (isOnThisHost(addressAt(base), prefix) || taken.includes(subnet))) continue;
    try {
      const creating = kind === 'podman' ? createOnPodman(api, mark, subnet) : createOnDocker(api, mark, subnet, kind);
      return new DockerNetwork(api, await api.call('create a network', creating), base, size);
    } catch (error) {
      if (attempt >= ATTEMPTS || !TAKEN.test(messageOf(error))) throw error;
    }
  }
}

/** Swarm accepts an overlapping subnet, and then never allocates the network. */
async function overlaySubnets(api: Api): Promise<(string | undefined)[]> {
  const networks = await api.call('list networks', api.client.listNetworks({ filters: { driver: ['overlay'] } }));
  return networks.flatMap(({ IPAM }) => IPAM?.Config ?? []).map(({ Subnet }) => Subnet);
}

function isOnThisHost(address: string, prefix: number): boolean {
  const local = new BlockList();
  for (const entry of Object.values(networkInterfaces()).flat()) {
    if (entry?.family !== 'IPv4' || !entry.cidr) continue;
    local.addSubnet(entry.address, Math.min(prefix, Number(entry.cidr.split('/')[1])));
  }
  return local.check(address);
}

async function createOnDocker(api: Api, mark: Mark, subnet: string, driver: string): Promise<string> {
  const network = await api.client.createNetwork({
    Name: mark.name,
    Labels: mark.labels,
    Driver: driver,
    Attachable: true,
    Internal: true,
    EnableIPv6: false,
    IPAM: { Driver: 'default', Config: [{ Subnet: subnet }] },
    // An internal bridge still leads to the host at the bridge's own address, unless it has none.
    Options: driver === 'bridge' ? { 'com.docker.network.bridge.inhibit_ipv4': 'true' } : {},
  });
  return network.id;
}

/** Only Podman's own API can turn its name server off, which also leaves an internal bridge without an address. */
async function createOnPodman(api: Api, mark: Mark, subnet: string): Promise<string> {
  const settings = { ...mark, driver: 'bridge', internal: true, dns_enabled: false, subnets: [{ subnet }] };
  await json(await api.post(`${LIBPOD}/networks/create`, settings));
  return mark.name;
}

export async function removeNetwork(api: Api, id: string): Promise<void> {
  const attempt = (): Promise<boolean> =>
    api.call('remove a network', api.client.getNetwork(id).remove().catch(allow(404))).then(
      () => true,
      // Swarm forgets a task some time after its container is gone.
      (error: unknown) => (/in use by task/.test(messageOf(error)) ? false : Promise.reject(error)),
    );
  await poll(attempt, DETACH_TIMEOUT_MS, () => `Could not remove the network ${id}, which a task still uses.`);
}

class DockerNetwork implements Network {
  /** Free addresses, oldest first, since ARP caches remember an address's last holder for a while. */
  private readonly free: string[];
  private readonly room: number;

  constructor(
    private readonly api: Api,
    readonly id: string,
    base: number,
    size: number,
  ) {
    // The subnet, its gateway and broadcasts take three. Ours go from the top down, as Swarm's go from the bottom up.
    this.room = size - 3;
    this.free = Array.from({ length: this.room }, (_, index) => addressAt(base + size - 2 - index));
  }

  reserveAddress(): string {
    const address = this.free.shift();
    if (address) return address;
    throw new TestkitError(
      'UNSUPPORTED',
      `A cluster's network has room for ${this.room} containers. Spread the deployments over several clusters.`,
    );
  }

  releaseAddress(address: string): void {
    this.free.push(address);
  }

  remove(): Promise<void> {
    return removeNetwork(this.api, this.id);
  }
}
