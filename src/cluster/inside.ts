import type { Outlet } from '../flow/runtime';
import type { OutputValidator } from '../validators/validator';
import type { Member } from './member';
import type { Session } from './session';

/** What matchers need of a cluster or a deployment, and users do not see. */
export type Inside = { readonly session: Session } & (
  | { readonly kind: 'cluster'; readonly validator: OutputValidator | undefined }
  | {
      readonly kind: 'deployment';
      readonly member: Member;
      outletOf(component: string, relationship: string | undefined): Outlet;
    }
);

// A registered symbol, since after `jest.resetModules()` the matchers and a cluster come from two copies of this file.
const INSIDE = Symbol.for('nifi-testkit.inside');

export function setInside(owner: object, value: Inside): void {
  Object.defineProperty(owner, INSIDE, { value });
}

export function insideOf(owner: unknown): Inside | undefined {
  return (owner as { [INSIDE]?: Inside } | undefined)?.[INSIDE];
}
