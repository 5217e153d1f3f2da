import type { ProvenanceEvent } from '../../flow/runtime';

export type Step = Pick<
  ProvenanceEvent,
  'type' | 'componentId' | 'relationship' | 'terminatedOn' | 'transitUri' | 'details'
>;

/** One FlowFile, from its source or from the fork that made it. */
export interface FlowFilePath {
  readonly flowFileUuid: string;
  /** Places in the list of paths. */
  readonly parents: readonly number[];
  /** As last seen. */
  readonly attributes: Readonly<Record<string, string>>;
  readonly steps: readonly Step[];
}

/** In the order in which the FlowFiles came to be. */
export function pathsOf(events: readonly ProvenanceEvent[]): FlowFilePath[] {
  const paths = new Map<string, FlowFilePath & { place: number; steps: Step[]; parents: number[] }>();
  for (const event of events) {
    const { type, componentId, relationship, terminatedOn, transitUri, details, attributes, childUuids } = event;
    for (const flowFileUuid of new Set([event.flowFileUuid, ...childUuids])) {
      const parents = childUuids.includes(flowFileUuid)
        ? event.parentUuids.flatMap((uuid) => paths.get(uuid)?.place ?? [])
        : [];
      const path = paths.get(flowFileUuid) ?? { flowFileUuid, place: paths.size, parents, attributes, steps: [] };
      path.steps.push({ type, componentId, relationship, terminatedOn, transitUri, details });
      paths.set(flowFileUuid, flowFileUuid === event.flowFileUuid ? { ...path, attributes } : path);
    }
  }
  return [...paths.values()].map(({ place: _place, ...path }) => path);
}
