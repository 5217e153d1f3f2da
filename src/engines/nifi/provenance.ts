import { poll } from '../../common/poll';
import type { ProvenanceEvent } from '../../flow/runtime';
import { STEP_TIMEOUT_MS, type ImportedFlow } from './imported-flow';
import type { Tap } from './instrument';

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

  const componentIds = new Set(flow.graph.components.map(({ id }) => id));
  return provenance.results.provenanceEvents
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
      details,
    };
  });
  return [...own, ...drops];
}
