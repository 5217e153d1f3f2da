import { byId } from '../../common/collections';
import { isProcessor, isRemotePort, type ComponentNode, type ConnectionSettings } from '../../flow/graph';
import { parseDurationMs } from '../../flow/units';
import type { BoundFlow } from './bind';
import { Queue } from './queue';
import { stationSettingsOf } from './settings';
import { Station, type StationSettings, type Surroundings } from './station';

/** A flow's stations, and the queues between them. */
export class Network {
  readonly stations = new Map<string, Station>();
  /** By connection id. What a test sends to a component waits in a queue that has the component's id. */
  readonly queues = new Map<string, Queue>();
  /** The components that another one is connected to. */
  readonly fed = new Set<string>();

  constructor(flow: BoundFlow, surroundings: Surroundings) {
    for (const node of flow.graph.components) {
      this.stations.set(node.id, new Station(node.id, settingsOf(node, flow), surroundings));
    }
    for (const connection of flow.graph.connections) {
      const { id, sourceId, destinationId, relationships } = connection;
      const source = this.stations.get(sourceId)!;
      const queue = this.#connect(id, connection, this.stations.get(destinationId)!, source);
      for (const name of relationships.length > 0 ? relationships : ['']) source.exits.get(name)?.queues.push(queue);
      if (sourceId !== destinationId) this.fed.add(destinationId);
    }
  }

  entranceOf(station: Station): Queue {
    return this.queues.get(station.id) ?? this.#connect(station.id, {}, station);
  }

  #connect(id: string, settings: ConnectionSettings, destination: Station, source?: Station): Queue {
    const details = `Expiration Threshold = ${settings.flowFileExpiration}`;
    const queue = new Queue(id, settings, {
      filled: () => destination.wake(),
      relieved: () => source?.wake(),
      expired: (record) => destination.report('EXPIRE', record, { details }),
    });
    destination.inputs.push(queue);
    this.queues.set(id, queue);
    return queue;
  }
}

function settingsOf(node: ComponentNode, { graph, catalog, relationships }: BoundFlow): StationSettings {
  if (isProcessor(node)) {
    return stationSettingsOf(node, graph, catalog.processor(node), relationships.get(node.id) ?? []);
  }
  const remote = isRemotePort(node) ? byId(graph.remoteGroups).get(node.remoteGroupId) : undefined;
  return { relationships: [''], penaltyMs: 0, yieldMs: parseDurationMs(remote?.yieldDuration ?? '') ?? 10 };
}
