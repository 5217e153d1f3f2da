import type { FlowGraph } from '../../../flow/graph';
import { BRIEF_REST_MS, type Due } from '../../../flow/time';
import { duesOf, type Moments, type Reads, type Standing } from './dues';
import { QUEUES } from './waits';

/** The queues in a stateless group are of a class of their own. */
const PENALTIES = `${QUEUES}/flowFiles/*/getPenaltyExpirationMillis()`;
/** Only its own processor knows what a queue in the group holds, so each is asked as if it had input. */
const SOME_INPUT = [{ availability: 'FLOWFILE_AVAILABLE', expirationMs: 0 }] as unknown as Standing['queues'];

/**
 * What an open transaction of a stateless group waits for. It is due at `entry`, if that is an input port or a source that
 * may have brought the FlowFiles, since a snapshot shows them there.
 */
export async function transactionDues(
  entry: Standing,
  groupId: string,
  members: readonly Standing[],
  graph: FlowGraph,
  reads: Reads,
  moments: Moments,
): Promise<Due[]> {
  const { id: componentId, look, queues, processor } = entry;
  if (queues.length === 0 && !(processor && look!.needsNoInput)) return [];
  const nowMs = moments.settlingSinceMs;
  const waitsIn = async (member: Standing): Promise<Due[]> => {
    const running = { ...member.look!, nextRunMs: nowMs, yieldEndMs: 0 };
    const polling = { ...member, look: running, queues: SOME_INPUT, hasWork: true, hasPolled: true, periodMs: 0 };
    const [waits, penalties = []] = await Promise.all([
      duesOf(polling, graph, reads, moments),
      reads.numbers(member.nifiId, PENALTIES),
    ]);
    const penalized = penalties
      .filter((endMs) => endMs > nowMs)
      .map((endMs) => ({ reason: 'penalty', atMs: endMs + 1 }) as const);
    return [...waits, ...penalized].map(({ reason, atMs }) => ({ componentId, innerId: member.id, reason, atMs }));
  };
  const inner = members.filter((member) => member.processor && !member.look!.needsNoInput);
  const known = (await Promise.all(inner.map(waitsIn))).flat().filter(({ reason }) => reason !== 'unknown');
  const ofGroup = (reason: Due['reason'], atMs: number): Due => ({ componentId, innerId: groupId, reason, atMs });
  // Whatever is due before the timeout gets its turn first.
  const endMs = look!.transactionEndMs!;
  const timeout = ofGroup('transaction timeout', endMs - nowMs > 2 * BRIEF_REST_MS ? endMs - BRIEF_REST_MS : endMs);
  return [timeout, ...(known.length > 0 ? known : [ofGroup('unknown', nowMs)])];
}
