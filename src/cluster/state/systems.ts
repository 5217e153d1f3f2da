import type { SystemKind, SystemUser } from '../../catalog/systems';
import type { Selector } from '../../flow/edit/find';
import type { FlowGraph } from '../../flow/graph';
import type { PropertyValue } from '../../flow/parts';
import type { ClusterState } from './cluster-state';
import type { DeployedFlow } from './deployed-flow';
import type { Observation } from './observation';

/** Something that the test gave a system as input, and that no flow has read. */
export interface UnreadInput {
  /** Such as `sftp:/in/a.csv`. */
  readonly text: string;
  /** The source that is meant to read it. */
  readonly reader?: { readonly deployed: DeployedFlow; readonly componentId: string };
  /** The reader will take it on a later run. Until then the cluster is not quiet, and a check skips time to that run. */
  readonly mayYetBeRead: boolean;
  /** The reader is connected, and gets it in real time. The clock does not jump meanwhile, unless the reader rests. */
  readonly isOnItsWay?: boolean;
}

/** What deployments and checks ask of a ready-made server. */
export interface SystemHooks {
  /**
   * Readies the server for a component that uses it, and gives the properties that the component needs; null clears
   * one. If the test has `pointed` it here, its address and its obstacles must go too.
   */
  serve(node: SystemUser, graph: FlowGraph, pointed: boolean): Promise<Readonly<Record<string, PropertyValue>>>;
  /** Some of its input may be `isOnItsWay`. */
  readonly delivers?: boolean;
  beforeStart?(deployed: DeployedFlow): Promise<void>;
  /** Asked in every round of a check, but not during the server's outages. */
  unread?(observations: readonly Observation[]): Promise<readonly UnreadInput[]>;
}

export interface RunningSystem {
  readonly kind: SystemKind;
  /** In lower case. The first is the one that messages use. */
  readonly names: readonly string[];
  readonly components: readonly Selector[];
  readonly hooks: SystemHooks;
  /** The ids of the components that it serves, by the name of their deployment. */
  readonly served: Map<string, Set<string>>;
  /** The test has stopped it, paused it or cut it off. */
  readonly isAway: boolean;
}

interface Systems {
  readonly running: RunningSystem[];
  /** A deployment waits for these, so that a test may start both at once. */
  readonly starting: Set<Promise<unknown>>;
}

const systems = new WeakMap<ClusterState, Systems>();

export function systemsOf(state: ClusterState): Systems {
  if (!systems.has(state)) systems.set(state, { running: [], starting: new Set() });
  return systems.get(state)!;
}

/** `mayStay` says whether the test lets input stay at a source, or in a system as a whole. */
export async function unreadInSystems(
  state: ClusterState,
  observations: readonly Observation[],
  mayStay?: { has(deployed: DeployedFlow, componentId: string): boolean; hasSystem(name: string): boolean },
): Promise<(UnreadInput & { readonly system: string })[]> {
  const asked = systemsOf(state).running.filter(({ isAway, names }) => !isAway && !mayStay?.hasSystem(names[0]!));
  const inputs = asked.map(async ({ hooks, names }) =>
    ((await hooks.unread?.(observations)) ?? []).map((input) => ({ ...input, system: names[0]! })),
  );
  return (await Promise.all(inputs))
    .flat()
    .filter(({ reader }) => !reader || !mayStay?.has(reader.deployed, reader.componentId));
}
