import type { ClusterState } from '../state/cluster-state';
import { historyOf } from '../state/history';

/**
 * Takes a server away from the flows, and brings it back. Each call resolves once it has taken effect, and is safe to
 * repeat. After the first, an error that a flow logs about a connection no longer fails a check; a lost FlowFile does.
 *
 * @example
 * const api = await cluster.stub('api.example.com', 80);
 * await api.stop();
 * await cluster.clock.advance('10 min');
 * await api.start();
 */
export interface Outages {
  /** Shuts the server down. Its open connections close, and new ones fail. */
  stop(): Promise<void>;
  /** Starts a stopped server again with its names and its data, and resolves once it is ready. */
  start(): Promise<void>;
  /** Freezes the server. Connections to it stay open and get no answer. */
  pause(): Promise<void>;
  /** Lets a paused server answer again. */
  unpause(): Promise<void>;
  /** Cuts the server off from the network, so that calls to it time out. It runs on. */
  disconnect(): Promise<void>;
  /** Puts a server that was cut off back on the network. */
  reconnect(): Promise<void>;
}

/** Makes public calls of a server's own. An outage counts as input, so that no check finds the cluster quiet meanwhile. */
export function outagesOf(
  state: ClusterState,
  server: Readonly<Record<keyof Outages, () => Promise<unknown>>>,
): Outages {
  const call = (name: keyof Outages) => (): Promise<void> =>
    state.run(name, async () => {
      historyOf(state).hasFault = true;
      await state.input(() => server[name]());
    });
  return {
    stop: call('stop'),
    start: call('start'),
    pause: call('pause'),
    unpause: call('unpause'),
    disconnect: call('disconnect'),
    reconnect: call('reconnect'),
  };
}
