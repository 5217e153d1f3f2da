import { byId, groupBy } from '../../common/collections';
import { isProcessor, type ConnectionNode } from '../../flow/graph';
import { parseDurationMs } from '../../flow/units';
import type { EditableFlow } from './editable-flow';
import { splitQueue } from './split-queues';
import { addTap, type Tap } from './taps';
import { PASS_ON, type Exit, type TranslatedFlow } from './translate/flow';
import type { Step } from './translate/translator';

/**
 * Of several connections on one relationship, any one gets the FlowFile, and the others get clones, which have no penalty
 * and whose age starts anew. Where the flow could notice that, a relay stands between the exit and its connections.
 */
interface Relay {
  readonly step: Step;
  /** The relationships that lead to the flow's connections and to the tap. */
  readonly onward: string;
  readonly tapped: string;
  /** An attribute that the relay sets on the tap's copy. */
  readonly addedAttribute?: string;
}

/** A penalty is served in the relay's queue, before the ways part. */
const AFTER_PENALTY: Relay = { step: PASS_ON, onward: 'success', tapped: 'success' };

/** With no conditions, RouteText passes the FlowFile itself on, and makes a child with all of its content. */
const KEEPING_AGE: Relay = {
  step: {
    type: 'RouteText',
    properties: {
      'Routing Strategy': 'Route On All',
      'Matching Strategy': 'Equals',
      'Segmentation Strategy': 'Full Text',
    },
  },
  onward: 'original',
  tapped: 'matched',
  addedAttribute: 'RouteText.Group',
};

/** Adds a tap to every exit, without changing where or when FlowFiles go. */
export function tapExits(editable: EditableFlow, flow: TranslatedFlow): Tap[] {
  const outgoing = groupBy(editable.connections, ({ sourceId }) => sourceId);
  const incoming = groupBy(editable.connections, ({ destinationId }) => destinationId);
  const nodes = byId(editable.components);
  const linksOf = ({ sourceId, relationship }: Exit): ConnectionNode[] =>
    outgoing.get(sourceId)?.filter(({ relationships }) => relationships.includes(relationship)) ?? [];
  const withUpstream = (links: readonly ConnectionNode[]): Set<ConnectionNode> => {
    const found = new Set(links);
    for (const { sourceId } of found) for (const link of incoming.get(sourceId) ?? []) found.add(link);
    return found;
  };
  const ageing = withUpstream(editable.connections.filter((link) => parseDurationMs(link.flowFileExpiration ?? '')));
  const isPenalized = (exit: Exit): boolean => exit.isFailure && linksOf(exit).length > 0;
  const relayOf = (exit: Exit): Relay | undefined =>
    linksOf(exit).some((link) => ageing.has(link)) ? KEEPING_AGE : isPenalized(exit) ? AFTER_PENALTY : undefined;

  // A penalty that delays nothing in the flow would only keep the tap from being read.
  const penalizing = new Set(flow.exits.filter(isPenalized).map(({ sourceId }) => sourceId));
  editable.components = editable.components.map((node) =>
    isProcessor(node) && !penalizing.has(node.id) ? { ...node, penaltyDuration: '0 ms' } : node,
  );
  const diverted = groupBy(flow.exits.filter(relayOf), ({ sourceId }) => sourceId);
  editable.connections = editable.connections.flatMap((link) => {
    const relationships = link.relationships.filter(
      (name) => !diverted.get(link.sourceId)?.some((exit) => exit.relationship === name),
    );
    return relationships.length > 0 ? { ...link, relationships } : [];
  });

  return flow.exits.map((exit, index): Tap => {
    const relay = relayOf(exit);
    if (!relay) return addTap(editable, `~tap${index}`, exit.outlet, exit);
    const links = linksOf(exit);
    const relayId = editable.add(`${exit.outlet.componentId}/relay${index}`, relay.step, {
      name: nodes.get(exit.sourceId)!.name,
    });
    // On a loop, a full queue makes the agent ignore back pressure, so no queue there may fill sooner than as written.
    const upstream = withUpstream(incoming.get(exit.sourceId) ?? []);
    const share = links.some((link) => upstream.has(link)) ? undefined : relayShare(links, exit.isFailure);
    const queueId = `${links[0]!.id}/queue${index}`;
    editable.connections.push(
      {
        ...links[0]!,
        id: queueId,
        relationships: [exit.relationship],
        destinationId: relayId,
        backPressureObjectThreshold: share ?? links[0]!.backPressureObjectThreshold,
        // FlowFiles expire, or are dropped for being empty, after the tap has counted them.
        flowFileExpiration: undefined,
        settings: undefined,
      },
      ...links.map(({ backPressureObjectThreshold: limit, ...link }) => ({
        ...link,
        id: `${link.id}/relayed${index}`,
        sourceId: relayId,
        relationships: [relay.onward],
        backPressureObjectThreshold: limit && Math.max(1, limit - (share ?? 0)),
      })),
    );
    return {
      ...addTap(editable, `~tap${index}`, exit.outlet, { sourceId: relayId, relationship: relay.tapped }),
      relationship: relay.onward,
      relay: {
        id: relayId,
        queueId,
        servesPenalty: exit.isFailure,
        addedAttribute: relay.addedAttribute,
        splitQueues: links.map((link) =>
          splitQueue(
            `${link.id}/relayed${index}`,
            link,
            share !== undefined && link.backPressureObjectThreshold! > share,
          ),
        ),
      },
    };
  });
}

/**
 * How many of the FlowFiles that these connections hold may wait before the relay, where they cannot be received yet.
 * Only those that serve a penalty have a reason to.
 */
function relayShare(links: readonly ConnectionNode[], servesPenalty: boolean): number | undefined {
  const limits = links.flatMap(({ backPressureObjectThreshold: limit }) => limit || []);
  return limits.length === 0 ? undefined : servesPenalty ? Math.ceil(Math.min(...limits) / 2) : 1;
}
