import type { ProvenanceEvent } from '../../flow/runtime';
import type { ImportedFlow } from './imported-flow';
import type { Tap } from './instrument';
import { runJob, type Job } from './job';

const MAX_EVENTS = 10_000;

interface Query extends Job {
  readonly results: { readonly provenanceEvents: readonly EventEntity[] };
}

interface EventEntity {
  readonly eventId: number;
  readonly eventType: string;
  readonly componentId: string;
  readonly flowFileUuid: string;
  readonly attributes?: readonly { readonly name: string; readonly value?: string }[];
  readonly parentUuids?: readonly string[];
  readonly childUuids?: readonly string[];
  readonly relationship?: string;
  readonly transitUri?: string;
  readonly details?: string;
}

/** The flow's events, oldest first, or those of one type. */
export async function queryProvenance(flow: ImportedFlow, eventType?: string): Promise<ProvenanceEvent[]> {
  const searchTerms = eventType && { EventType: { value: eventType, inverse: false } };
  const request = { maxResults: MAX_EVENTS, summarize: false, incrementalResults: false, searchTerms };
  const { results } = await runJob<Query>(flow.rest, {
    path: '/provenance',
    field: 'provenance',
    body: { provenance: { request } },
    late: 'NiFi did not finish a provenance query.',
  });

  const componentIds = new Set(flow.graph.components.map(({ id }) => id));
  return results.provenanceEvents
    .toSorted((first, second) => first.eventId - second.eventId)
    .flatMap(({ eventType: type, flowFileUuid, attributes = [], parentUuids = [], childUuids = [], ...event }) => {
      const componentId = flow.graphId(event.componentId);
      if (componentId === undefined || !componentIds.has(componentId)) return [];
      const values = Object.fromEntries(
        attributes.flatMap(({ name, value }) => (value === undefined ? [] : [[name, value]])),
      );
      const { relationship, transitUri, details } = event;
      return {
        type,
        componentId,
        flowFileUuid,
        attributes: values,
        parentUuids,
        childUuids,
        relationship,
        transitUri,
        details,
      };
    });
}

/**
 * The events as they would be with no taps: without the clones that were made for them and our reading of those, and
 * with the drop of each FlowFile that a tap holds in place of auto-termination. `tapped` is by uuid.
 */
export function withoutTaps(events: readonly ProvenanceEvent[], tapped: ReadonlyMap<string, Tap>): ProvenanceEvent[] {
  const own = events.filter(
    ({ type, childUuids }) => type !== 'CLONE' || childUuids.some((uuid) => tapped.get(uuid)?.isEnd !== false),
  );
  const lastSeen = new Map(
    own.flatMap((event) => [event.flowFileUuid, ...event.childUuids].map((uuid) => [uuid, event] as const)),
  );
  const drops = [...tapped].flatMap(([flowFileUuid, { isEnd, outlet }]): ProvenanceEvent | [] => {
    if (!isEnd || outlet.relationship === '') return [];
    const attributes = { ...lastSeen.get(flowFileUuid)?.attributes, uuid: flowFileUuid };
    const details = `Auto-Terminated by ${outlet.relationship} Relationship`;
    return {
      type: 'DROP',
      componentId: outlet.componentId,
      flowFileUuid,
      attributes,
      parentUuids: [],
      childUuids: [],
      terminatedOn: outlet.relationship,
      details,
    };
  });
  return [...own, ...drops];
}
