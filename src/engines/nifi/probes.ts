import { pullFlowFiles, pushFlowFiles } from '../../site-to-site/http-client';
import { poll } from '../../common/poll';
import type { ComponentNode } from '../../flow/graph';
import { isRemotePort } from '../../flow/graph';
import type { FlowFileData } from '../../flow/runtime';
import type { Entity } from './entities';
import { STEP_TIMEOUT_MS, type ImportedFlow } from './imported-flow';
import { isLocalPort, UNBOUNDED_QUEUE, type Tap } from './instrument';
import { runJob, type Job } from './job';

/** NiFi lists no more FlowFiles of a queue than this. */
const LISTING_LIMIT = 100;
/** Up to this many FlowFiles, reading them one by one is quicker than opening a port on their queue. */
const FEW = 8;
const NEW = { version: 0 };

interface Listing extends Job {
  readonly flowFileSummaries?: readonly { readonly uuid: string }[];
}

/** Opens a public port to the harness's own client. Only a secured NiFi has anything to do. */
export type PortGrant = (kind: 'input' | 'output', portId: string) => Promise<void>;

/** Puts FlowFiles into a running flow and reads its taps. Ports are added on first use, as each costs NiFi idle time. */
export class Probes {
  readonly #flow: ImportedFlow;
  readonly #grant: PortGrant;
  readonly #inlets = new Map<string, string>();
  readonly #outlets = new Map<Tap, string>();
  readonly #read = new Map<Tap, Map<string, FlowFileData>>();
  readonly #pulled = new Map<Tap, number>();
  /** The connections from our ports to the components, by NiFi's id. */
  readonly inletTargets = new Map<string, string>();

  constructor(flow: ImportedFlow, grant: PortGrant) {
    this.#flow = flow;
    this.#grant = grant;
  }

  /** How many FlowFiles have been taken out of a tap's queue. */
  pulled(tap: Tap): number {
    return this.#pulled.get(tap) ?? 0;
  }

  /** The taps were emptied by a restart. */
  forget(): void {
    this.#read.clear();
    this.#pulled.clear();
  }

  async send(target: ComponentNode, flowFiles: readonly FlowFileData[]): Promise<void> {
    const isPublicInput = target.kind === 'input-port' && target.public;
    const portId = isPublicInput
      ? this.#flow.nifiId(target.id)
      : (this.#inlets.get(target.id) ?? (await this.#openInlet(target)));
    await pushFlowFiles(this.#flow.rest.endpoint, portId, flowFiles);
  }

  async read(tap: Tap): Promise<FlowFileData[]> {
    const total = this.pulled(tap) + ((await this.#flow.status()).connections.get(tap.id)?.flowFilesQueued ?? 0);
    const read = this.#readFrom(tap);
    const isListable = (): boolean => total - this.pulled(tap) <= LISTING_LIMIT;
    // A port does not give out penalized FlowFiles. A listing shows them, once they are few enough.
    if (total - read.size > FEW || (read.size < total && !isListable())) {
      const stuck = (): string =>
        `NiFi shows no more than ${LISTING_LIMIT} penalized FlowFiles at once. Shorten the processor's penaltyDuration.`;
      await poll(() => this.drain(tap).then(isListable), STEP_TIMEOUT_MS, stuck);
    }
    if (read.size < total) {
      for (const uuid of await this.#list(tap)) if (!read.has(uuid)) read.set(uuid, await this.#fetch(tap, uuid));
    }
    return [...read.values()];
  }

  /** The uuids of a tap's FlowFiles. Their content is read only if a listing cannot show them all. */
  async uuids(tap: Tap, queued: number): Promise<string[]> {
    if (queued > LISTING_LIMIT) await this.read(tap);
    return [...new Set([...this.#readFrom(tap).keys(), ...(queued > 0 ? await this.#list(tap) : [])])];
  }

  async drain(tap: Tap): Promise<void> {
    const portId = this.#outlets.get(tap) ?? (await this.#openOutlet(tap));
    const flowFiles = await pullFlowFiles(this.#flow.rest.endpoint, portId);
    this.#pulled.set(tap, this.pulled(tap) + flowFiles.length);
    for (const flowFile of flowFiles) this.#readFrom(tap).set(flowFile.attributes['uuid']!, flowFile);
  }

  #readFrom(tap: Tap): Map<string, FlowFileData> {
    return this.#read.get(tap) ?? this.#read.set(tap, new Map()).get(tap)!;
  }

  async #list(tap: Tap): Promise<string[]> {
    const { flowFileSummaries = [] } = await runJob<Listing>(this.#flow.rest, {
      path: `/flowfile-queues/${this.#flow.nifiId(tap.id)}/listing-requests`,
      field: 'listingRequest',
      late: 'NiFi did not list a queue.',
    });
    return flowFileSummaries.map(({ uuid }) => uuid);
  }

  async #fetch(tap: Tap, uuid: string): Promise<FlowFileData> {
    const { rest } = this.#flow;
    const path = `/flowfile-queues/${this.#flow.nifiId(tap.id)}/flowfiles/${uuid}`;
    const { attributes, size } = (
      await rest.get<{ flowFile: { attributes: Record<string, string>; size: number } }>(path)
    ).flowFile;
    return { attributes, content: size === 0 ? new Uint8Array() : await rest.bytes('GET', `${path}/content`) };
  }

  async #openOutlet(tap: Tap): Promise<string> {
    const { rest } = this.#flow;
    const groupId = this.#flow.nifiId(tap.groupId);
    const port = await this.#addPort('output', groupId, tap.id);
    const id = this.#flow.nifiId(tap.id);
    const { revision } = await rest.get<Entity>(`/connections/${id}`);
    await rest.call('PUT', `/connections/${id}`, {
      revision,
      component: { id, destination: { id: port.id, groupId, type: 'OUTPUT_PORT' } },
    });
    await this.#start('output-ports', port);
    this.#outlets.set(tap, port.id);
    return port.id;
  }

  /** Site-to-site adds attributes of its own, so a processor between the port and the target takes them off. */
  async #openInlet(target: ComponentNode): Promise<string> {
    const flow = this.#flow;
    const group = flow.graph.groups.find(({ id }) => id === target.groupId)!;
    const groupId = flow.nifiId(target.kind === 'input-port' && isLocalPort(target) ? group.parentId! : group.id);
    const config = { properties: { 'Delete Attributes Expression': 's2s\\.(host|address|port\\.id)' } };
    const type = 'org.apache.nifi.processors.attributes.UpdateAttribute';
    const [port, cleaner] = await Promise.all([
      this.#addPort('input', groupId, `inlet-${target.id}`),
      flow.rest.call<Entity>('POST', `/process-groups/${groupId}/processors`, {
        revision: NEW,
        component: { type, config },
      }),
    ]);
    const connect = async (
      source: object,
      destination: object,
      selectedRelationships: readonly string[],
    ): Promise<void> => {
      const component = { source, destination, selectedRelationships, ...UNBOUNDED_QUEUE };
      const { id } = await flow.rest.call<Entity>('POST', `/process-groups/${groupId}/connections`, {
        revision: NEW,
        component,
      });
      this.inletTargets.set(id, target.id);
    };
    const middle = { id: cleaner.id, groupId, type: 'PROCESSOR' };
    const end = {
      id: flow.nifiId(target.id),
      groupId: flow.nifiId(isRemotePort(target) ? target.remoteGroupId : target.groupId),
      type: target.kind.toUpperCase().replaceAll('-', '_'),
    };
    await connect({ id: port.id, groupId, type: 'INPUT_PORT' }, middle, []);
    await connect(middle, end, ['success']);
    const isValid = async (): Promise<boolean> =>
      (await flow.rest.get<Entity<{ validationStatus: string }>>(`/processors/${cleaner.id}`)).component
        .validationStatus === 'VALID';
    await poll(isValid, STEP_TIMEOUT_MS, () => `NiFi did not accept a connection to "${target.name}".`);
    await Promise.all([this.#start('processors', cleaner), this.#start('input-ports', port)]);
    this.#inlets.set(target.id, port.id);
    return port.id;
  }

  async #addPort(kind: 'input' | 'output', groupId: string, name: string): Promise<Entity> {
    const entity = { revision: NEW, component: { name, allowRemoteAccess: true } };
    const port = await this.#flow.rest.call<Entity>('POST', `/process-groups/${groupId}/${kind}-ports`, entity);
    await this.#grant(kind, port.id);
    return port;
  }

  async #start(collection: string, { id, revision }: Entity): Promise<void> {
    await this.#flow.rest.call('PUT', `/${collection}/${id}/run-status`, { revision, state: 'RUNNING' });
  }
}
