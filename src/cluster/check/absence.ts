import { keepsFiles, sourceFileOf } from '../../catalog/file-processors';
import { isListener } from '../../catalog/sources';
import type { ProcessorNode } from '../../flow/graph';
import { INPUT } from '../../common/shared-paths';
import type { SandboxFiles } from '../../sandbox/files';
import { listed } from '../../common/text';
import type { Observation } from '../state/observation';

/** Why a quiet cluster with nothing to show proves nothing: a source never ran or only failed, nothing came in, or input was never read. */
export async function doubtAboutAbsence(
  observations: readonly Observation[],
  files: SandboxFiles,
): Promise<string | undefined> {
  for (const { deployed, snapshot } of observations) {
    const waiting = snapshot.sources.find(({ runs }) => runs === 0);
    if (waiting) return `${deployed.index.components.get(waiting.componentId)!.name} never ran`;
  }
  const failure = (await Promise.all(observations.map(failedSource))).find(Boolean);
  if (failure) return failure;
  const unread = await unreadInputs(observations, files);
  if (unread.length > 0) return `no flow read ${listed(unread)}`;
  const isFed = observations.some(({ snapshot }) => snapshot.sources.length > 0 || snapshot.outlets.length > 0);
  return isFed ? undefined : 'no flow has a source that runs, and no FlowFile has passed through';
}

/** A source that fails has no FlowFile to route to failure, so only its log tells. A listener's errors are its clients'. */
async function failedSource({ deployed, snapshot }: Observation): Promise<string | undefined> {
  const withoutOutput = snapshot.sources
    .map(({ componentId }) => deployed.index.components.get(componentId) as ProcessorNode)
    .filter(
      (node) =>
        !isListener(node) &&
        !node.excused?.length &&
        !snapshot.outlets.some(({ componentId }) => componentId === node.id),
    );
  const errors =
    withoutOutput.length === 0 ? [] : (await deployed.engine.logs()).filter(({ level }) => level === 'error');
  const failed = withoutOutput.find(({ id }) => errors.some(({ componentId }) => componentId === id));
  return failed && `${failed.name} logged an error and gave no FlowFile`;
}

/** A file that is still there was read if a source has made a FlowFile of it, as ListFile and TailFile do. */
export async function unreadInputs(observations: readonly Observation[], files: SandboxFiles): Promise<string[]> {
  const left = new Set((await files.names(INPUT)).map((name) => `${INPUT}/${name}`));
  for (const { deployed, snapshot } of observations) {
    const readers = snapshot.sources.filter(({ componentId }) =>
      keepsFiles(deployed.index.components.get(componentId) as ProcessorNode, deployed.index.graph),
    );
    for (const outlet of snapshot.outlets.filter((each) =>
      readers.some(({ componentId }) => componentId === each.componentId),
    )) {
      for (const { attributes } of left.size > 0 ? await deployed.engine.flowFiles(outlet, 0) : []) {
        left.delete(sourceFileOf(attributes));
      }
    }
  }
  return [...left];
}
