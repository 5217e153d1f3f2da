import type { FlowFile, ProvenanceReporter } from '../api/session';
import type { Handle, Note } from './handle';
import type { ComponentSlot } from './component-slot';

const BIRTHS = new Set(['CREATE', 'RECEIVE', 'FETCH', 'JOIN']);

export function reporterOf(own: (flowFile: FlowFile) => Handle): ProvenanceReporter {
  const note = (flowFile: FlowFile, event: Note): void => void own(flowFile).notes.push(event);
  // The session has already noted the forks and joins that it saw. The processor's own account replaces that.
  const restate = (flowFile: FlowFile, event: Note): void => {
    const handle = own(flowFile);
    const first = handle.notes.findIndex(({ type }) => type === event.type);
    const children = event.children && [...new Set([...(handle.notes[first]?.children ?? []), ...event.children])];
    handle.notes[first < 0 ? handle.notes.length : first] = { ...event, children };
  };
  return {
    create: (flowFile, details) => note(flowFile, { type: 'CREATE', details }),
    receive: (flowFile, transitUri, details) => note(flowFile, { type: 'RECEIVE', transitUri, details }),
    fetch: (flowFile, transitUri, details) => note(flowFile, { type: 'FETCH', transitUri, details }),
    send: (flowFile, transitUri, details) =>
      note(flowFile, { type: 'SEND', transitUri, details, record: own(flowFile).record }),
    fork: (parent, children, details) =>
      restate(parent, { type: 'FORK', parents: [own(parent)], children: children.map(own), details }),
    join: (parents, child, details) =>
      restate(child, { type: 'JOIN', parents: parents.map(own), children: [own(child)], details }),
    modifyContent: (flowFile, details) => note(flowFile, { type: 'CONTENT_MODIFIED', details }),
    modifyAttributes: (flowFile, details) => note(flowFile, { type: 'ATTRIBUTES_MODIFIED', details }),
    route: (flowFile, relationship, details) => note(flowFile, { type: 'ROUTE', relationship, details }),
  };
}

/** Records what a committed session did to a FlowFile: what was noted, and what the processor did not report. */
export function publishNotes(slot: ComponentSlot, handle: Handle): void {
  if (handle.wasNeverCommitted) return;
  const { notes, record, origin, fate } = handle;
  const has = (type: string): boolean => notes.some((each) => each.type === type);
  const uuids = (handles: readonly Handle[] = []): string[] =>
    handles.filter((each) => !each.wasNeverCommitted).map((each) => each.attributes.uuid!);

  if (!origin && handle.relatives.length === 0 && !notes.some(({ type }) => BIRTHS.has(type))) {
    slot.report('CREATE', record);
  }
  for (const { type, parents, children, record: then = record, ...texts } of notes) {
    const family = children && { parentUuids: uuids(parents), childUuids: uuids(children) };
    if (family?.childUuids.length !== 0) slot.report(type, then, { ...texts, ...family });
  }
  if (!origin) return;
  const before = origin.queued.record;
  if (fate === 'removed') {
    slot.report('DROP', record, { details: record.attributes['discard.reason'] });
  } else if (record.content !== before.content) {
    if (!has('CONTENT_MODIFIED')) slot.report('CONTENT_MODIFIED', record);
  } else if (record.attributes !== before.attributes && notes.length === 0) {
    slot.report('ATTRIBUTES_MODIFIED', record);
  }
}
