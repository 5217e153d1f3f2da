import type { IdMaker } from '../../flow/edit/ids';
import type { FlowGraph, FunnelNode } from '../../flow/graph';
import type { FlowProblem } from '../../flow/problems';
import type { Field } from './field';
import type { Entry, Scope } from './scope';
import { adviceFirst } from '../../common/advice';

const GAP = 'Missing processor ';

/**
 * Some published templates have had a processor cut out by hand, with its connections in and out left behind. The rest
 * is still worth a test, so a funnel marks the gap, and the flow is refused only when it is deployed with the gap in it.
 */
export function gapsIn({ id: groupId, header, contents }: Scope, ids: IdMaker): Entry<FunnelNode>[] {
  const held = new Set(
    contents
      .get('processors')
      .list()
      .map((field) => field.get('identifier').word()),
  );
  const missing = (end: string): Map<string, Field> => {
    const ends = contents
      .get('connections')
      .list()
      .map((connection) => connection.at(end));
    const absent = ends.filter((field) => field.at('type').word() === 'PROCESSOR' && !held.has(field.at('id').word()));
    return new Map(absent.map((field) => [field.at('id').required(), field]));
  };
  const sources = missing('source');
  return [...missing('destination')]
    .filter(([id]) => sources.has(id))
    .map(([id, field]) => ({
      node: { kind: 'funnel', id: ids.claim([id], GAP), name: GAP + id, groupId },
      field,
      owner: header,
    }));
}

export function gapProblems({ components, connections }: FlowGraph): FlowProblem[] {
  return components
    .filter(
      ({ id, kind, name }) =>
        kind === 'funnel' && name.startsWith(GAP) && connections.some((each) => each.sourceId === id),
    )
    .map(({ name }) => ({
      component: name,
      explanation: `the file has connections to and from this processor, but not the processor. ${adviceFirst('leaveOut')}.`,
    }));
}
