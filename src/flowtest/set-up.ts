import type { SystemKind } from '../catalog/systems';
import type { Stub } from '../cluster/network/stubs';
import type { System } from '../cluster/systems/system';
import type { TestCluster } from '../cluster/test-cluster';
import { about, type Shape } from './shapes';

/** What has been set up around a flow. Steps find each thing here by its name. */
export interface Surroundings {
  readonly cluster: TestCluster;
  /** By `host:port`. `checked` counts the requests that a step has looked at. */
  readonly stubs: Map<string, { readonly stub: Stub; checked: number }>;
  /** Each with its names, in lower case. */
  readonly systems: { readonly kind: SystemKind; readonly names: readonly string[]; readonly system: System }[];
}

/** A key that puts something into the cluster. */
export interface SetUpKey<T> extends Shape<T> {
  setUp(value: T, around: Surroundings): Promise<void>;
}

export function setUp<T>(description: string, shape: Shape<T>, work: SetUpKey<T>['setUp']): SetUpKey<T> {
  return { ...about(description, shape), setUp: work };
}
