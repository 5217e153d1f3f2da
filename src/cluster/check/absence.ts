import type { Observation } from '../state/observation';

/** Why a quiet cluster with nothing to show proves nothing: a source never ran, or nothing came in. */
export function doubtAboutAbsence(observations: readonly Observation[]): string | undefined {
  for (const { deployed, snapshot } of observations) {
    const waiting = snapshot.sources.find(({ runs }) => runs === 0);
    if (waiting) return `${deployed.index.label(waiting.componentId)} never ran`;
  }
  const isFed = observations.some(({ snapshot }) => snapshot.sources.length > 0 || snapshot.outlets.length > 0);
  return isFed ? undefined : 'no flow has a source that runs, and no FlowFile has passed through';
}
