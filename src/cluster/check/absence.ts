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
