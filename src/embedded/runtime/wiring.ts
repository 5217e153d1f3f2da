import { byId } from '../../common/collections';
import { fedComponents } from '../../flow/flow-index';
import { isProcessor, isRemotePort, type ComponentNode, type ConnectionSettings } from '../../flow/graph';
import { parseDurationMs } from '../../flow/units';
import type { BoundFlow } from './bind';
import { Queue } from './queue';
import { slotSettingsOf } from './settings';
import { ComponentSlot, type SlotSettings, type FlowResources } from './component-slot';

/** A flow's component slots, and the queues between them. */
export class Wiring {
  readonly slots = new Map<string, ComponentSlot>();
  /** By connection id. What a test sends to a component waits in a queue that has the component's id. */
  readonly queues = new Map<string, Queue>();
  /** The components that another one is connected to. */
  readonly fed: Set<string>;

  constructor(flow: BoundFlow, resources: FlowResources) {
    this.fed = fedComponents(flow.graph.connections);
    for (const node of flow.graph.components) {
      this.slots.set(node.id, new ComponentSlot(node.id, settingsOf(node, flow), resources));
    }
    for (const connection of flow.graph.connections) {
      const { id, sourceId, destinationId, relationships } = connection;
      const source = this.slots.get(sourceId)!;
      const queue = this.#connect(id, connection, this.slots.get(destinationId)!, source);
      for (const name of relationships.length > 0 ? relationships : ['']) source.exits.get(name)?.queues.push(queue);
    }
  }

  entranceOf(slot: ComponentSlot): Queue {
    return this.queues.get(slot.id) ?? this.#connect(slot.id, {}, slot);
  }

  #connect(id: string, settings: ConnectionSettings, destination: ComponentSlot, source?: ComponentSlot): Queue {
    const details = `Expiration Threshold = ${settings.flowFileExpiration}`;
    const queue = new Queue(id, settings, destination.resources.clock, {
      filled: () => destination.wake(),
      relieved: () => source?.wake(),
      expired: (record) => destination.report('EXPIRE', record, { details }),
    });
    destination.inputs.push(queue);
    this.queues.set(id, queue);
    return queue;
  }
}

function settingsOf(node: ComponentNode, { graph, catalog, relationships }: BoundFlow): SlotSettings {
  if (isProcessor(node)) {
    return slotSettingsOf(node, graph, catalog.processor(node), relationships.get(node.id) ?? []);
  }
  const remote = isRemotePort(node) ? byId(graph.remoteGroups).get(node.remoteGroupId) : undefined;
  return { relationships: [''], penaltyMs: 0, yieldMs: parseDurationMs(remote?.yieldDuration ?? '') ?? 10 };
}
