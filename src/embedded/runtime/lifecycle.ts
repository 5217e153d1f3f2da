import { withDeadline } from '../../common/deadline';
import { messageOf } from '../../common/errors';
import { isRemotePort, type ComponentNode, type PortNode } from '../../flow/graph';
import { invalidFlow, type FlowProblem } from '../../flow/problems';
import type { TlsIdentity } from '../../flow/runtime';
import type { ProcessorDefinition } from '../api/definition';
import type { Listener } from '../../common/socket-like';
import type { BoundFlow } from './bind';
import { Configuration } from './configuration';
import { componentContext, logOf, processContext } from './contexts';
import type { Wiring } from './wiring';
import { Services } from './services';
import { Session } from './session';
import type { FlowResources } from './component-slot';
import { PASS_THROUGH, Worker } from './worker';

const START_MS = 30_000;
export const STOP_MS = 2000;

export interface SiteToSiteIdentity {
  /** The ids by which site-to-site knows the flow's public and remote ports, by component id. */
  readonly portIds: Readonly<Record<string, string>>;
  readonly tls: TlsIdentity | undefined;
}

export function isPublic(node: ComponentNode): node is PortNode {
  return 'public' in node && node.public === true;
}

/** All that has to be started and stopped for a flow: its services, workers and public ports. */
export class Lifecycle {
  /** By component id. */
  readonly workers = new Map<string, Worker>();
  readonly #flow: BoundFlow;
  readonly #wiring: Wiring;
  readonly #resources: FlowResources;
  readonly #services: Services;
  #portServer: Listener | undefined;

  constructor(flow: BoundFlow, wiring: Wiring, resources: FlowResources) {
    this.#flow = flow;
    this.#wiring = wiring;
    this.#resources = resources;
    this.#services = new Services(flow, resources);
  }

  async open(identity: SiteToSiteIdentity): Promise<void> {
    const enabled = this.#flow.graph.components.filter((node) => !('disabled' in node && node.disabled));
    const ports = enabled.filter(isPublic);
    let waitingFor = 'A controller service';
    const problems: FlowProblem[] = [];
    const attempt = async (component: string, work: () => Promise<void>): Promise<void> => {
      waitingFor = component;
      await work().catch((error: unknown) => problems.push({ component, explanation: messageOf(error) }));
    };
    const openAll = async (): Promise<void> => {
      await this.#services.enable();
      // The server empties a public output port. An input port needs a worker for what a test sends to it.
      for (const node of enabled.filter((each) => !(isPublic(each) && each.kind === 'output-port'))) {
        await attempt(node.name, () => this.#addWorker(node, identity).schedule());
      }
      if (ports[0]) await attempt(ports[0].name, () => this.#serve(ports, identity));
    };
    await withDeadline(openAll(), START_MS, () => `${waitingFor} did not start within ${START_MS} ms.`);
    if (problems.length > 0) throw invalidFlow(problems, 'The flow could not start');
  }

  /** Stops the ports, the workers and the services, even if one of them fails. Gives the errors. */
  async close(): Promise<unknown[]> {
    const errors: unknown[] = [];
    const steps = [
      async () => this.#portServer?.close(),
      () => Promise.all([...this.workers.values()].map((worker) => worker.stop())),
      () => this.#services.disable(),
    ];
    for (const step of steps) {
      await withDeadline<unknown>(step(), STOP_MS, 'A component does not stop.').catch((error) => errors.push(error));
    }
    return errors;
  }

  #addWorker(node: ComponentNode, identity: SiteToSiteIdentity): Worker {
    const configuration = this.#flow.configurations.get(node.id) ?? this.#portConfiguration(node, identity);
    const slot = this.#wiring.slots.get(node.id)!;
    const base = componentContext(configuration, logOf(node, this.#resources), this.#resources, this.#services.apis);
    const context = processContext(base, slot, this.#wiring.fed.has(node.id));
    const worker = new Worker(configuration.definition as ProcessorDefinition, context, slot);
    this.workers.set(node.id, worker);
    return worker;
  }

  #portConfiguration(node: ComponentNode, { portIds, tls }: SiteToSiteIdentity): Configuration {
    let definition = PASS_THROUGH;
    if (isRemotePort(node)) {
      const { remotePort } = require('../site-to-site/remote-port') as typeof import('../site-to-site/remote-port');
      const group = this.#flow.graph.remoteGroups.find(({ id }) => id === node.remoteGroupId)!;
      definition = remotePort({ node, group, targetId: portIds[node.id] ?? node.targetId ?? '', tls });
    }
    const { host, clock } = this.#resources;
    const scope = { parameters: new Map(), host, clock, counter: { next: 0n }, nifiVersion: this.#flow.nifiVersion };
    return new Configuration({ ...node, type: node.kind, properties: {} }, definition, scope);
  }

  async #serve(nodes: readonly PortNode[], { portIds, tls }: SiteToSiteIdentity): Promise<void> {
    const { servePublicPorts } = require('../site-to-site/server') as typeof import('../site-to-site/server');
    const ports = nodes.map((node) => {
      const slot = this.#wiring.slots.get(node.id)!;
      return {
        id: portIds[node.id]!,
        name: node.name,
        kind: node.kind,
        log: logOf(node, this.#resources),
        isFull: () => slot.isBlocked,
        createSession: () => new Session(slot),
      };
    });
    this.#portServer = await servePublicPorts({ host: this.#resources.host, tls, ports });
  }
}
