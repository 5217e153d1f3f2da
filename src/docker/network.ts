import { randomInt } from 'node:crypto';
import { BlockList } from 'node:net';
import { networkInterfaces } from 'node:os';
import { json } from 'node:stream/consumers';
import { TestkitError, messageOf } from '../common/errors';
import { allow, type Api } from './api';
import type { Mark } from './owner';
import type { Network } from './types';

/** Subnets are /27 slices of 198.18.0.0/16, which RFC 2544 sets aside for tests and no default pool uses. */
const SUBNET_SIZE = 32;
const SUBNETS = 65_536 / SUBNET_SIZE;
const ATTEMPTS = 20;
const TAKEN = /overlap|already used|conflicts with/i;

export interface NetworkOptions {
  /** Lets containers reach the host and whatever it reaches. */
  readonly open?: boolean;
}

function addressAt(offset: number): string {
  return `198.18.${offset >> 8}.${offset & 255}`;
}

/** Runs choose at random, and the daemon refuses a subnet that one of its networks has. */
export async function createNetwork(
  api: Api,
  mark: Mark,
  options: NetworkOptions & { readonly podman: boolean },
): Promise<Network> {
  const create = options.podman ? createOnPodman : createOnDocker;
  for (let attempt = 1; ; attempt++) {
    const base = randomInt(SUBNETS) * SUBNET_SIZE;
    if (attempt < ATTEMPTS && isOnThisHost(addressAt(base))) continue;
    try {
      const id = await api.call('create a network', create(api, mark, `${addressAt(base)}/27`, !options.open));
      return new DockerNetwork(api, id, base);
    } catch (error) {
      if (attempt >= ATTEMPTS || !TAKEN.test(messageOf(error))) throw error;
    }
  }
}

function isOnThisHost(address: string): boolean {
  const local = new BlockList();
  for (const entry of Object.values(networkInterfaces()).flat()) {
    if (entry?.family !== 'IPv4' || !entry.cidr) continue;
    local.addSubnet(entry.address, Math.min(27, Number(entry.cidr.split('/')[1])));
  }
  return local.check(address);
}

async function createOnDocker(api: Api, mark: Mark, subnet: string, internal: boolean): Promise<string> {
  const network = await api.client.createNetwork({
    Name: mark.name,
    Labels: mark.labels,
    Driver: 'bridge',
    Internal: internal,
    EnableIPv6: false,
    IPAM: { Driver: 'default', Config: [{ Subnet: subnet }] },
    // An internal network still reaches the host at the bridge's address, unless the bridge has none.
    Options: internal ? { 'com.docker.network.bridge.inhibit_ipv4': 'true' } : {},
  });
  return network.id;
}

/** Only Podman's own API can turn its name server off, which also leaves an internal bridge without an address. */
async function createOnPodman(api: Api, mark: Mark, subnet: string, internal: boolean): Promise<string> {
  const settings = { ...mark, driver: 'bridge', internal, dns_enabled: false, subnets: [{ subnet }] };
  await json(await api.post('/v4.0.0/libpod/networks/create', settings));
  return mark.name;
}

export async function removeNetwork(api: Api, id: string): Promise<void> {
  await api.call('remove a network', api.client.getNetwork(id).remove().catch(allow(404)));
}

class DockerNetwork implements Network {
  /** Oldest first, as neighbours remember an address's last holder for a while. */
  private readonly free: string[];

  constructor(
    private readonly api: Api,
    readonly id: string,
    base: number,
  ) {
    // The first two addresses are the subnet's and the gateway's, and the last is for broadcasts.
    this.free = Array.from({ length: SUBNET_SIZE - 3 }, (_, index) => addressAt(base + 2 + index));
  }

  reserveAddress(): string {
    const address = this.free.shift();
    if (address) return address;
    throw new TestkitError(
      'UNSUPPORTED',
      `A cluster's network has room for ${SUBNET_SIZE - 3} containers. Spread the deployments over several clusters.`,
    );
  }

  releaseAddress(address: string): void {
    this.free.push(address);
  }

  remove(): Promise<void> {
    return removeNetwork(this.api, this.id);
  }
}
