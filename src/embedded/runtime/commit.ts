import type { Handle } from './handle';
import { publishNotes } from './provenance';
import type { Queue } from './queue';
import { cloneRecord, type FlowFileRecord } from './record';
import type { ComponentSlot } from './component-slot';

/** Makes a session's work visible, all in one turn of the event loop. Every handle has a fate. */
export function commit(slot: ComponentSlot, handles: ReadonlySet<Handle>): void {
  const retried = toRetry(slot, handles);
  const kept = [...handles].filter((handle) => !retried.has(handle));
  for (const handle of kept) publishNotes(slot, handle);
  for (const { fate, record, origin } of kept) {
    if (fate === 'requeued') origin!.queue.put(record);
    else if (fate === 'removed') slot.resources.ledger.removed(slot.id, record.attributes.uuid!);
    else leave(slot, record, fate!.relationship);
    origin?.queue.release(origin.queued);
  }
  for (const handle of retried) retry(slot, handle);
}

function leave(slot: ComponentSlot, current: FlowFileRecord, relationship: string): void {
  const record = current.retries === 0 ? current : { ...current, retries: 0 };
  const { queues, history } = slot.exits.get(relationship)!;
  const { ledger, runs } = slot.resources;
  const { uuid = '', filename = '' } = record.attributes;
  const put = (queue: Queue, each: FlowFileRecord): void => {
    ledger.queued(each.attributes.uuid!, queue.id);
    queue.put(each);
  };
  ledger.left({ componentId: slot.id, relationship }, history.length, uuid, filename, runs.of(slot.id));
  history.push(record);
  if (queues[0]) put(queues[0], record);
  for (const queue of queues.slice(1)) {
    const clone = cloneRecord(record);
    slot.report('CLONE', record, { parentUuids: [uuid], childUuids: [clone.attributes.uuid!] });
    put(queue, clone);
  }
  if (queues.length === 0 && relationship !== '') {
    slot.report('DROP', record, {
      terminatedOn: relationship,
      details: `Auto-Terminated by ${relationship} Relationship`,
    });
  }
}

/** A retry undoes the work on a FlowFile's whole family, so each child has to stop with its parent. */
function toRetry({ settings: { retry } }: ComponentSlot, handles: ReadonlySet<Handle>): Set<Handle> {
  const retried = new Set<Handle>();
  if (!retry) return retried;
  for (const handle of handles) {
    if (typeof handle.fate !== 'object' || !retry.relationships.includes(handle.fate.relationship)) continue;
    if (retried.has(handle)) continue;
    const family = new Set([handle]);
    for (const member of family) for (const each of member.relatives) if (handles.has(each)) family.add(each);
    if ([...family].some(({ origin }) => origin && origin.queued.record.retries < retry.count)) {
      for (const member of family) retried.add(member);
    }
  }
  return retried;
}

function retry(slot: ComponentSlot, { origin }: Handle): void {
  if (!origin) return;
  const { penaltyMs, yieldMs, retry: policy } = slot.settings;
  const { record } = origin.queued;
  slot.resources.ledger.retried(slot.id, record.attributes.uuid!, slot.resources.runs.of(slot.id));
  const until = (baseMs: number): number =>
    slot.resources.clock.now() + Math.min(policy!.maxBackoffMs, 2 ** record.retries * baseMs);
  const penalizes = policy!.backoff === 'PENALIZE_FLOWFILE';
  if (!penalizes) slot.yieldUntil = until(yieldMs);
  const again = { ...record, retries: record.retries + 1, penalizedUntil: penalizes ? until(penaltyMs) : 0 };
  origin.queue.putBack({ ...origin.queued, record: again });
}
