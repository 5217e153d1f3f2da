import { posix } from 'node:path';
import { readsFiles, watchedFolder } from '../../catalog/file-processors';
import { circlesWhileWaiting } from '../../catalog/waiting';
import { adviceFirst } from '../../common/advice';
import { messageOf, TestkitError } from '../../common/errors';
import { isWithin, posixPathOf, sharedPathOf } from '../../common/shared-paths';
import { isByType, selectorOf, type Selector } from '../../flow/edit/find';
import { fedComponents, outletsFeeding } from '../../flow/flow-index';
import { isProcessor } from '../../flow/graph';
import { outletKey, type Snapshot } from '../../flow/runtime';
import { checkReach } from '../../flow/stateless';
import type { DeployedFlow } from '../state/deployed-flow';
import type { Observation } from '../state/observation';
import { keyOf } from '../state/polled-files';

/** The components at which a check lets FlowFiles or unread input stay. */
export class Waiting {
  readonly #keys = new Set<string>();
  readonly #paths: string[] = [];
  readonly #systems: string[];

  /** A name stands for that component in every deployment that has it. */
  constructor(names: readonly Selector[], deployments: readonly DeployedFlow[], systems: readonly string[] = []) {
    this.#systems = systems.filter((name) => names.includes(name));
    for (const name of deployments.length > 0 ? names : []) {
      const errors: unknown[] = [];
      for (const deployed of deployments) {
        try {
          const { graph } = deployed.flow;
          for (const node of selectorOf(graph, graph.components, 'component')(name)) {
            const { id } = node;
            // What a stateless group holds counts at the input port or the source that brought it.
            if (!isByType(name) && fedComponents(graph.connections).has(id)) checkReach(graph, node, 'input-port');
            this.#keys.add(keyOf(deployed, id));
            deployed.named(id);
          }
        } catch (error) {
          errors.push(error);
        }
      }
      if (errors.length === deployments.length && typeof name === 'string' && isInputPath(name, deployments))
        this.#paths.push(placeOf(name));
      else if (errors.length === deployments.length && !this.#systems.includes(name as string))
        throw new TestkitError('BAD_ARGUMENT', `${adviceFirst('correctWaiting')}: ${errors.map(messageOf).join(' ')}`);
    }
  }

  has(deployed: DeployedFlow, componentId: string): boolean {
    return this.#keys.has(keyOf(deployed, componentId));
  }

  hasSystem(name: string): boolean {
    return this.#systems.includes(name);
  }

  /** Whether the test has named this file, or a folder that it is in. */
  hasFile(path: string): boolean {
    return this.#paths.some((each) => isWithin(path, each));
  }

  /** The observations without what may stay. */
  leaveOut(observations: readonly Observation[]): readonly Observation[] {
    if (this.#keys.size === 0) return observations;
    return observations.map((observation) => {
      const { deployed, snapshot } = observation;
      const queues = snapshot.queues.filter(
        ({ connectionId }) => !this.has(deployed, destinationOf(deployed, connectionId)),
      );
      const outlets = withoutCircling(observation, (id) => this.has(deployed, id));
      return { ...observation, snapshot: { ...snapshot, queues, outlets } };
    });
  }
}

/** What the test sent waits in a queue that has the id of its destination. */
export function destinationOf({ index }: DeployedFlow, connectionId: string): string {
  return index.connections.get(connectionId)?.destinationId ?? connectionId;
}

/** The counts of outlets, without those by which a waiting FlowFile goes round and round at the chosen components. */
export function withoutCircling(
  { deployed, snapshot }: Observation,
  isChosen: (componentId: string) => boolean = () => true,
): Snapshot['outlets'] {
  const { graph, components } = deployed.index;
  const circling = graph.connections
    .filter((each) => circlesWhileWaiting(each, components.get(each.sourceId)) && isChosen(each.sourceId))
    .flatMap(outletsFeeding)
    .map(outletKey);
  return snapshot.outlets.filter((outlet) => !circling.includes(outletKey(outlet)));
}

function placeOf(path: string): string {
  return sharedPathOf(posix.resolve(posixPathOf(path)));
}

/** The path of a component starts with a slash too, and a misspelled one must be reported. */
function isInputPath(name: string, deployments: readonly DeployedFlow[]): boolean {
  const folders = deployments.flatMap(({ index: { graph } }) =>
    graph.components
      .filter(isProcessor)
      .filter(readsFiles)
      .flatMap((node) => watchedFolder(node, graph) ?? []),
  );
  return name.startsWith('/tmp/') || (/^\/|\\/.test(name) && folders.some((folder) => isWithin(placeOf(name), folder)));
}
