import { poll } from '../../common/poll';
import type { ProvenanceEvent } from '../../flow/runtime';
import { STEP_TIMEOUT_MS, type ImportedFlow } from './imported-flow';

const MAX_EVENTS = 10_000;

interface Query {
  readonly provenance: {
    readonly id: string;
    readonly finished: boolean;
    readonly results: { readonly provenanceEvents: readonly EventEntity[] };
  };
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
  let { provenance } = await flow.rest.call<Query>('POST', '/provenance', { provenance: { request } });
  const path = `/provenance/${provenance.id}`;
  const isFinished = async (): Promise<boolean> =>
    provenance.finished || ({ provenance } = await flow.rest.get<Query>(path)).provenance.finished;
  await poll(isFinished, STEP_TIMEOUT_MS, () => 'NiFi did not finish a provenance query.');
  await flow.rest.call('DELETE', path);

  return provenance.results.provenanceEvents
    .toSorted((first, second) => first.eventId - second.eventId)
    .flatMap(({ eventType: type, flowFileUuid, attributes = [], parentUuids = [], childUuids = [], ...event }) => {
      const componentId = flow.graphId(event.componentId);
      if (componentId === undefined) return [];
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

/** A tap makes NiFi clone each FlowFile that also goes on. Those clones, and their ends, are not the flow's doing. */
export function withoutTaps(events: readonly ProvenanceEvent[], tapped: ReadonlySet<string>): ProvenanceEvent[] {
  return events.flatMap((event) => {
    if (event.type === 'DROP' && tapped.has(event.flowFileUuid)) return [];
    const childUuids = event.childUuids.filter((uuid) => !tapped.has(uuid));
    return event.type !== 'CLONE' ? event : childUuids.length > 0 ? { ...event, childUuids } : [];
  });
}
