import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { DeployedFlow } from '../cluster/state/deployed-flow';
import { outletsFeeding } from '../flow/flow-index';
import { outlineOf } from '../cluster/explain/record';
import { byId, groupBy } from '../common/collections';
import { isProcessor, simpleName, type ConnectionNode, type FlowGraph } from '../flow/graph';
import { outletKey, type Snapshot } from '../flow/runtime';

/** What one deployment adds to the coverage of its flow. */
export interface CoverageSample {
  readonly flowId: string;
  readonly name: string;
  /** The whole flow, with what this deployment left out or replaced. */
  readonly graph: FlowGraph;
  /** The outlets of the components that ran as written, unused outlets included. */
  readonly outlets: Snapshot['outlets'];
  /** Processors that took a FlowFile. One may do so and pass nothing on. */
  readonly takerIds: readonly string[];
}

export interface Ratio {
  readonly covered: number;
  readonly total: number;
  readonly percent: number;
}

export interface ProcessorCoverage {
  readonly id: string;
  readonly name: string;
  readonly type: string;
  readonly covered: boolean;
  /** FlowFiles by relationship, over the whole run. */
  readonly relationships: Readonly<Record<string, number>>;
}

export interface FlowCoverage {
  readonly name: string;
  readonly deployments: number;
  readonly processors: Ratio;
  readonly relationships: Ratio;
  readonly details: readonly ProcessorCoverage[];
  readonly graph: FlowGraph;
  readonly outlets: Snapshot['outlets'];
}

export function sampleOf({ written, flow, index, lastSnapshot }: DeployedFlow): CoverageSample {
  const { outlets = [], queues = [], expired = [] } = lastSnapshot ?? {};
  const originals = byId(written.components);
  const ranAsWritten = (id: string): boolean => {
    const node = index.components.get(id);
    return node !== undefined && node.kind === originals.get(id)?.kind && !(isProcessor(node) && node.standIn);
  };
  const counts = countsOf(outlets);
  const untaken = groupBy([...queues, ...expired], ({ connectionId }) => connectionId);
  // Only an engine knows which relationship `.to()` follows.
  const connections = written.connections.map((each) =>
    ranAsWritten(each.sourceId) && index.connections.get(each.id)?.sourceId === each.sourceId
      ? { ...each, relationships: index.connections.get(each.id)!.relationships }
      : each,
  );
  return {
    flowId: shapeOf(written),
    name: nameOf(written),
    graph: outlineOf({ ...written, connections }),
    outlets: flow.outlets
      .filter(({ componentId }) => ranAsWritten(componentId))
      .map((outlet) => ({ ...outlet, count: counts.get(outletKey(outlet)) ?? 0 })),
    takerIds: flow.graph.connections
      .filter((each) => ranAsWritten(each.destinationId) && carried(each, counts) > sum(untaken.get(each.id) ?? []))
      .map(({ destinationId }) => destinationId),
  };
}

/** One entry for each flow, in the order of their names. */
export function mergeSamples(samples: readonly CoverageSample[]): FlowCoverage[] {
  const sorted = samples.toSorted(
    (first, second) => first.name.localeCompare(second.name) || first.flowId.localeCompare(second.flowId),
  );
  const flows = [...groupBy(sorted, ({ flowId }) => flowId).values()].map(mergeFlow);
  return [...groupBy(flows, ({ name }) => name).values()].flatMap((namesakes) =>
    namesakes.map((flow, index) => (index === 0 ? flow : { ...flow, name: `${flow.name} (${index + 1})` })),
  );
}

function mergeFlow(samples: readonly CoverageSample[]): FlowCoverage {
  const { name, graph } = samples[0]!;
  const versions = groupBy(
    samples.flatMap((sample) => sample.graph.connections),
    ({ id }) => id,
  );
  const connections = [...versions.values()].map(
    (same) => same.find((each) => each.relationships.length > 0) ?? same[0]!,
  );
  const outlets = [
    ...groupBy(
      samples.flatMap((sample) => sample.outlets),
      outletKey,
    ).values(),
  ].map((same) => ({
    ...same[0]!,
    count: sum(same),
  }));
  const ran = groupBy(outlets, ({ componentId }) => componentId);
  const leaving = groupBy(connections, ({ sourceId }) => sourceId);
  const takers = new Set(samples.flatMap(({ takerIds }) => takerIds));
  const details = graph.components
    .filter(isProcessor)
    .filter(({ disabled }) => !disabled)
    .map(({ id, name, type, autoTerminated = [] }): ProcessorCoverage => {
      // For a processor that no engine has run, only the relationships that the flow names are known.
      const declared = [...(leaving.get(id) ?? []).flatMap((each) => each.relationships), ...autoTerminated];
      const own = ran.get(id) ?? declared.map((relationship) => ({ relationship, count: 0 }));
      const relationships = Object.fromEntries(own.map(({ relationship, count }) => [relationship, count]));
      return { id, name, type: simpleName(type), covered: takers.has(id) || sum(own) > 0, relationships };
    });
  return {
    name,
    deployments: samples.length,
    processors: ratioOf(details.map(({ covered }) => covered)),
    relationships: ratioOf(details.flatMap((each) => Object.values(each.relationships).map((count) => count > 0))),
    details,
    graph: { ...graph, connections },
    outlets,
  };
}

export function countsOf(outlets: Snapshot['outlets']): Map<string, number> {
  return new Map(outlets.map((outlet) => [outletKey(outlet), outlet.count]));
}

/** How many FlowFiles have entered a connection. */
export function carried(connection: ConnectionNode, counts: ReadonlyMap<string, number>): number {
  return outletsFeeding(connection).reduce((total, outlet) => total + (counts.get(outletKey(outlet)) ?? 0), 0);
}

export function unusedOf({ relationships }: ProcessorCoverage): string[] {
  return Object.keys(relationships).filter((name) => relationships[name] === 0);
}

function sum(items: readonly { readonly count: number }[]): number {
  return items.reduce((total, { count }) => total + count, 0);
}

function ratioOf(hits: readonly boolean[]): Ratio {
  const covered = hits.filter(Boolean).length;
  // Rounded down, so that 100 means all.
  const percent = hits.length === 0 ? 100 : Math.floor((1000 * covered) / hits.length) / 10;
  return { covered, total: hits.length, percent };
}

/** A flow's identity ignores property values, because tests give one flow different parameters, ports and paths. */
function shapeOf({ components, connections }: FlowGraph): string {
  const shape = [
    components.map((node) => [node.id, node.name, isProcessor(node) ? (node.formerType ?? node.type) : node.kind]),
    connections.map(({ sourceId, destinationId, relationships }) => [sourceId, destinationId, relationships]),
  ];
  return createHash('sha256').update(JSON.stringify(shape)).digest('hex');
}

function nameOf({ origin, components }: FlowGraph): string {
  if (origin?.file !== undefined) return basename(origin.file);
  const names = components.map(({ name }) => name);
  return (names.length > 4 ? [...names.slice(0, 2), '…', names.at(-1)] : names).join(' → ');
}
