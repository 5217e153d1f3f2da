import { channel } from 'node:diagnostics_channel';
import type { ExplainedFailure } from '../explain/evidence';
import type { ClusterState } from '../state/cluster-state';

/** What clusters tell the test runner that watches them. */
export type ClusterEvent = { readonly state: ClusterState } & (
  | { readonly kind: 'made' }
  /** A matcher has begun. `unawaited` is the error for a test that ends before it does. */
  | { readonly kind: 'matching'; readonly result: Promise<unknown>; readonly unawaited: Error }
  | { readonly kind: 'checked'; readonly failed?: ExplainedFailure }
  | { readonly kind: 'failedLate'; readonly error: Error }
  /** The test disposes of the cluster. A runner that calls `postpone` must dispose of it again later. */
  | { readonly kind: 'ending'; postpone(): void }
  /** The engines stay as they are until every promise given to `delay` has settled. */
  | { readonly kind: 'disposing'; delay(work: Promise<unknown>): void }
);

// Node's own modules are the same inside Jest's sandbox and outside it, and so is this channel.
const clusters = channel('nifi-testkit:clusters');

export function announce(event: ClusterEvent): void {
  clusters.publish(event);
}

export function isWatched(): boolean {
  return clusters.hasSubscribers;
}

/**
 * Fails the running test when it ends, beside any error of its own. After the last test, it fails the file.
 * Gives false where no runner listens, and the caller must then report the error itself.
 */
export function failTestAtEnd(state: ClusterState, error: Error): boolean {
  announce({ kind: 'failedLate', state, error });
  return isWatched();
}

/** Gives the function that ends the watch. */
export function watchClusters(listener: (event: ClusterEvent) => void): () => void {
  const onMessage = (message: unknown): void => listener(message as ClusterEvent);
  clusters.subscribe(onMessage);
  return () => clusters.unsubscribe(onMessage);
}
