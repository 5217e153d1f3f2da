import type { SocketHandle } from '../../rpc/sockets';
import type { ClusterState } from '../state/cluster-state';
import { historyOf, type SentStream } from '../state/history';

/** Longer than any delimiter. */
const KEPT_BYTES = 256;

/** Counts what the test writes to a deployment's port as input, so that no check passes while it is on its way. */
export function asInput(state: ClusterState, name: string, port: number, handle: SocketHandle): SocketHandle {
  const stream: SentStream = { host: name.toLowerCase(), port, end: Buffer.alloc(0) };
  if (!isDeployment(state, name)) return handle;
  return {
    read: () => handle.read(),
    write(bytes) {
      stream.end = Buffer.concat([stream.end, bytes.subarray(-KEPT_BYTES)]).subarray(-KEPT_BYTES);
      if (bytes.length > 0) historyOf(state).streams.add(stream);
      return state.input(() => handle.write(bytes));
    },
    end: () => handle.end(),
    destroy: () => handle.destroy(),
  };
}

/** Notes a deployment's refusal of an upload until the test reads its status. A listener logs none for a wrong path. */
export function noteRefusal(state: ClusterState, response: Response, url: URL): Response {
  const { status } = response;
  if (status < 400 || !isDeployment(state, url.hostname)) return response;
  const { refusals } = historyOf(state);
  const refusal = `${url.host}${url.pathname} answered ${status}`;
  const noticed = (value: unknown): PropertyDescriptor => ({
    get() {
      refusals.delete(refusal);
      return value;
    },
  });
  refusals.add(refusal);
  return Object.defineProperties(response, { status: noticed(status), ok: noticed(false) });
}

function isDeployment({ deployments }: ClusterState, name: string): boolean {
  return deployments.some((each) => each.name.toLowerCase() === name.toLowerCase());
}
