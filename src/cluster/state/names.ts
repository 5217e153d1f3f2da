import { TestkitError } from '../../common/errors';
import type { ClusterState } from './cluster-state';

const LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/i;

export function isHostName(name: string): boolean {
  const labels = String(name).split('.');
  // Java takes a name whose last part begins with a digit for a broken address.
  const isAddress = (labels.length === 1 ? /^\d+$/ : /^\d/).test(labels.at(-1)!);
  return (
    typeof name === 'string' &&
    name.length <= 253 &&
    labels.every((label) => LABEL.test(label)) &&
    !isAddress &&
    !/^localhost$/i.test(name)
  );
}

/** Reserves a host name on the cluster's network. Returns how to free it. */
export function claimName(state: ClusterState, name: string): () => void {
  if (!isHostName(name)) {
    const rule =
      'Use letters, digits and inner hyphens, with dots between parts of up to 63 characters; not a number, and not "localhost".';
    throw new TestkitError('BAD_ARGUMENT', `${JSON.stringify(name)} cannot be a host name. ${rule}`);
  }
  const key = name.toLowerCase();
  if (state.names.has(key)) {
    throw new TestkitError(
      'BAD_ARGUMENT',
      `This cluster already has a host named "${name}". Choose another name, or leave it out.`,
    );
  }
  state.names.add(key);
  return () => state.names.delete(key);
}
