import type { Selector } from '../../flow/edit/find';
import type { Outlet } from '../../flow/runtime';
import type { OutputValidator } from '../../validators/validator';
import type { DeployedFlow } from './deployed-flow';
import type { ClusterState } from './cluster-state';

/** What matchers need of a cluster or a deployment, and users do not see. */
export type Internals = { readonly state: ClusterState } & (
  | { readonly kind: 'cluster'; readonly validator: OutputValidator | undefined }
  | {
      readonly kind: 'deployment';
      readonly deployed: DeployedFlow;
      outletOf(component: Selector, relationship: string | undefined): Outlet;
    }
);

// A registered symbol, since after `jest.resetModules()` the matchers and a cluster come from two copies of this file.
const INTERNALS = Symbol.for('nifi-testkit.inside');

export function setInternals(owner: object, value: Internals): void {
  Object.defineProperty(owner, INTERNALS, { value });
}

export function internalsOf(owner: unknown): Internals | undefined {
  return (owner as { [INTERNALS]?: Internals } | undefined)?.[INTERNALS];
}
