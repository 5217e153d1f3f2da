import { posix } from 'node:path';
import { readsFiles } from '../../catalog/file-processors';
import { advice } from '../../common/advice';
import { flowPathOf, INPUT, isWithin, RESOURCES } from '../../common/shared-paths';
import { extensionsOf } from '../../flow/extensions';
import { isProcessor } from '../../flow/graph';
import type { ClusterState } from '../state/cluster-state';
import { foldersOf } from '../state/flow-folders';
import { historyOf } from '../state/history';
import type { Observation } from '../state/observation';

/** Why a quiet cluster with nothing to show proves nothing: a source never ran, input is `unread`, or nothing came in. */
export function doubtAboutAbsence(
  observations: readonly Observation[],
  unread: string | undefined,
): string | undefined {
  for (const { deployed, snapshot } of observations) {
    const waiting = snapshot.sources.find(({ runs }) => runs === 0);
    if (waiting) return `${deployed.index.label(waiting.componentId)} never ran`;
  }
  if (unread !== undefined) return unread;
  const isFed = observations.some(
    ({ snapshot: { sources, outlets, queues } }) => sources.length + outlets.length + queues.length > 0,
  );
  return isFed ? undefined : 'no flow has a source that runs, and no FlowFile has passed through';
}

/** Why it proves nothing that no FlowFile has entered the flows: the test's input went to the wrong place. */
export async function doubtAboutInput(
  state: ClusterState,
  observations: readonly Observation[],
): Promise<string | undefined> {
  if (observations.some(({ snapshot }) => snapshot.outlets.length + snapshot.queues.length > 0)) return undefined;
  const [refusal] = historyOf(state).refusals;
  const reason = refusal ?? (await strayFile(state, observations));
  return reason && `no FlowFile has entered the flows, and ${reason}`;
}

/** A file at a misspelled path looks like one that the flow only needs, such as a key store, unless no flow names it. */
async function strayFile(state: ClusterState, observations: readonly Observation[]): Promise<string | undefined> {
  const graphs = observations.map(({ deployed }) => deployed.index.graph);
  if (!graphs.some(({ components }) => components.filter(isProcessor).some(readsFiles))) return undefined;
  const folders = foldersOf(await state.open());
  const settings = JSON.stringify(
    graphs.map((graph) => [extensionsOf(graph).map(({ properties }) => properties), graph.parameterContexts]),
  );
  const stray = [...historyOf(state).files.keys()]
    .map(flowPathOf)
    .filter(
      (path) =>
        ![INPUT, RESOURCES].some((folder) => isWithin(path, folder)) &&
        !folders.isWatched(path) &&
        !folders.isOutput(path),
    )
    .find((path) => !settings.includes(posix.basename(path)));
  return stray && `none of them reads ${stray}`;
}

/** Why a flow may not have done what it does when nothing watches it. */
export function doubtAboutBackPressure(observations: readonly Observation[]): string | undefined {
  const { deployed, snapshot } = observations.find((each) => each.snapshot.overfull?.length) ?? {};
  if (!deployed) return undefined;
  const { sourceId, destinationId } = deployed.index.connections.get(snapshot!.overfull![0]!)!;
  return (
    `the queue from ${deployed.index.label(sourceId)} to ${deployed.index.label(destinationId)} has reached its back ` +
    `pressure threshold, which the engine "${deployed.engineName}" cannot keep exactly there while it is watched. ` +
    `Test it with less input, or ${advice('useNifi')}`
  );
}
