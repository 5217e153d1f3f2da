import { randomUUID } from 'node:crypto';
import type { FlowFile, ProcessSession } from '../api/session';

/** Numbers the pieces of a FlowFile, so that MergeContent can put them together again, and sends all on. */
export function transferFragments(
  session: ProcessSession,
  original: FlowFile,
  fragments: readonly FlowFile[],
  {
    relationship,
    firstIndex,
    counts = true,
  }: { readonly relationship: string; readonly firstIndex: number; readonly counts?: boolean },
): void {
  const family = { 'fragment.identifier': randomUUID(), 'fragment.count': `${fragments.length}` };
  const shared = {
    ...family,
    ...(!counts && { 'fragment.count': undefined }),
    'segment.original.filename': original.attributes['filename'],
  };
  fragments.forEach((each, index) =>
    session.putAttributes(each, { ...shared, 'fragment.index': `${firstIndex + index}` }),
  );
  session.transfer(fragments, relationship);
  session.putAttributes(original, family);
  session.transfer(original, 'original');
}
