import { posix } from 'node:path';
import { readsFiles } from '../catalog/sources';
import type { ProcessorNode } from '../flow/graph';
import { INPUT, type SiteFiles } from '../helper/files';
import { listed } from '../validators/describe';
import type { Observation } from './observation';

/** Why a quiet cluster with nothing to show proves nothing: a source never ran, or input was never read. */
export async function doubtAboutAbsence(
  observations: readonly Observation[],
  files: SiteFiles,
): Promise<string | undefined> {
  for (const { member, snapshot } of observations) {
    const waiting = snapshot.sources.find(({ runs }) => runs === 0);
    if (waiting) return `${member.index.components.get(waiting.componentId)!.name} never ran`;
  }
  const unread = await unreadInputs(observations, files);
  return unread.length > 0 ? `no flow read ${listed(unread)}` : undefined;
}

/** A file that is still there was read if a source has made a FlowFile of it, as ListFile and TailFile do. */
export async function unreadInputs(observations: readonly Observation[], files: SiteFiles): Promise<string[]> {
  const left = new Set((await files.names(INPUT)).map((name) => `${INPUT}/${name}`));
  for (const { member, snapshot } of observations) {
    const readers = snapshot.sources.filter(({ componentId }) =>
      keepsFiles(member.index.components.get(componentId) as ProcessorNode),
    );
    for (const outlet of snapshot.outlets.filter((each) =>
      readers.some(({ componentId }) => componentId === each.componentId),
    )) {
      for (const { attributes } of left.size > 0 ? await member.engine.flowFiles(outlet, 0) : []) {
        left.delete(
          posix.normalize(
            attributes['tailfile.original.path'] ?? `${attributes['absolute.path']}/${attributes['filename']}`,
          ),
        );
      }
    }
  }
  return [...left];
}

function keepsFiles(source: ProcessorNode): boolean {
  return readsFiles(source) && (!source.type.endsWith('GetFile') || source.properties['Keep Source File'] === 'true');
}
