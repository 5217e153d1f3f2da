import { readsFiles } from '../../catalog/file-processors';
import { isListener } from '../../catalog/sources';
import { nextCronMs, restMsOf, takesNewInput } from '../../catalog/waiting';
import type { ProcessorNode } from '../../flow/graph';
import type { ClusterState } from '../state/cluster-state';
import type { Observation } from '../state/observation';
import { Stops } from '../time/stops';
import { historyOf } from '../state/history';

const SETTLE_MS = 20;

/**
 * Whether a quiet cluster will stay as it is for `leftMs`: the test is doing nothing but await one check, no container
 * or socket can bring input, and nothing in a flow is due.
 */
export async function staysAsItIs(
  state: ClusterState,
  observations: readonly Observation[],
  leftMs: number,
): Promise<boolean> {
  const [history, { time }] = [historyOf(state), state];
  if (history.calls > 1 || history.unawaitedCalls > 0 || history.hasSideDoor || history.hasFault) return false;
  const untilMs = time.nowMs + leftMs;
  const mayProduce = ({ deployed: { index }, snapshot }: Observation): boolean =>
    snapshot.sources.some(({ componentId }) => {
      const node = index.components.get(componentId) as ProcessorNode;
      if (readsFiles(node) || isListener(node)) return false;
      const cronMs = nextCronMs(node, index.graph, time.nowMs - leftMs, time.timeZone);
      return takesNewInput(node) || (cronMs ?? time.nowMs + restMsOf(node, index.graph) / 2) <= untilMs;
    });
  if (observations.some(mayProduce)) return false;
  const stops = await new Stops(state).find(SETTLE_MS, async () => []);
  return !!stops?.every(({ deployed, componentId, atMs }) => {
    const node = deployed.index.components.get(componentId) as ProcessorNode;
    return atMs > untilMs || (node.kind === 'processor' && (readsFiles(node) || isListener(node)));
  });
}
