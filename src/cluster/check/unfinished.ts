import { advice } from '../../common/advice';
import { counted } from '../../common/text';
import type { SourceStatus } from '../../flow/runtime';
import type { ClusterState } from '../state/cluster-state';
import { historyOf, type SentStream } from '../state/history';
import type { Observation } from '../state/observation';
import type { Waiting } from '../time/waiting';

/** Tells of a listener that was sent part of a message. It makes no FlowFile of that, even when the connection closes. */
export function describeUnfinished(
  state: ClusterState,
  observations: readonly Observation[],
  waiting: Waiting,
): string | undefined {
  for (const { deployed, snapshot } of observations) {
    const streams = [...historyOf(state).streams].filter(({ host }) => host === deployed.name.toLowerCase());
    for (const source of snapshot.sources) {
      const problem = waiting.has(deployed, source.componentId) ? undefined : problemOf(source, streams);
      if (problem === undefined) continue;
      const name = deployed.index.label(source.componentId);
      return `${name} ${problem}. If part of a message may stay unread, ${advice('letWait', name)}`;
    }
  }
  return undefined;
}

function problemOf({ unfinishedBytes, framing }: SourceStatus, streams: readonly SentStream[]): string | undefined {
  const hint = 'with no delimiter at the end, of which it makes no FlowFile';
  if (unfinishedBytes) return `was sent ${counted(unfinishedBytes, 'byte')} ${hint}`;
  const ends = streams.filter(({ port }) => port === framing?.port).map(({ end }) => end);
  if (!framing || ends.length === 0) return undefined;
  if (framing.hasTls) return 'was sent data over TLS, and its engine cannot show whether the last message was whole';
  return ends.every((end) => end.toString().endsWith(framing.delimiter)) ? undefined : `was sent data ${hint}`;
}
