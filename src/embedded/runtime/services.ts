import { messageOf } from '../../common/errors';
import type { ServiceNode } from '../../flow/graph';
import { invalidFlow } from '../../flow/problems';
import type { ServiceDefinition } from '../api/definition';
import { componentContext, logOf } from './contexts';
import type { BoundFlow } from './bind';
import type { FlowResources } from './component-slot';

/** A flow's controller services. Each is enabled after those that it uses, and disabled before them. */
export class Services {
  readonly apis = new Map<string, unknown>();
  readonly #flow: BoundFlow;
  readonly #resources: FlowResources;
  readonly #disablers: (() => Promise<void>)[] = [];

  constructor(flow: BoundFlow, resources: FlowResources) {
    this.#flow = flow;
    this.#resources = resources;
  }

  async enable(): Promise<void> {
    for (const node of this.#flow.graph.services) await this.#enable(node, []);
  }

  /** Disables them all, and then rejects with the first failure. */
  async disable(): Promise<void> {
    const errors: unknown[] = [];
    for (const disable of this.#disablers.splice(0).reverse()) await disable().catch((error) => errors.push(error));
    if (errors.length > 0) throw errors[0];
  }

  async #enable(node: ServiceNode, users: readonly ServiceNode[]): Promise<void> {
    const configuration = this.#flow.configurations.get(node.id);
    if (!configuration || this.apis.has(node.id)) return;
    if (users.includes(node)) throw invalidFlow([{ component: node.name, explanation: 'depends on itself' }]);
    const used = node.serviceProperties?.map((name) => node.properties[name]) ?? [];
    for (const other of this.#flow.graph.services.filter(({ id }) => used.includes(id))) {
      await this.#enable(other, [...users, node]);
    }
    const definition = configuration.definition as ServiceDefinition;
    const log = logOf(node, this.#resources);
    const context = componentContext(configuration, log, this.#resources, this.apis);
    try {
      const api = await definition.onEnabled(context);
      this.apis.set(node.id, api);
      this.#disablers.push(async () => definition.onDisabled?.(context, api));
    } catch (error) {
      throw invalidFlow([{ component: node.name, explanation: messageOf(error) }], 'A service could not be enabled');
    }
  }
}
