import { randomUUID } from 'node:crypto';
import { poll } from '../../common/poll';
import type { FlowGraph } from '../../flow/graph';
import type { FlowDefinition } from '../../formats/flow-definition';
import { writeFlowDefinition } from '../../formats/flow-definition-writer';
import type { AgentChannel } from './agent/channel';
import type { Entity, GroupStatus, ProcessorStatus, ProcessorVerdict, ServiceEntity } from './entities';
import { isStillLoading } from './internals';
import type { Rest } from './rest';

export const STEP_TIMEOUT_MS = 60_000;

/** A process group in NiFi that was made from a graph. NiFi gives everything new ids; this class maps them to the graph's. */
export class ImportedFlow {
  /** A secured NiFi gets a new one with each certificate. */
  rest: Rest;
  readonly agent: AgentChannel;
  readonly id: string;
  /** Only the values of its parameters ever change. */
  graph: FlowGraph;
  readonly #nifiIds = new Map<string, string>();
  readonly #graphIds = new Map<string, string>();
  #revision: Entity['revision'];

  private constructor(rest: Rest, agent: AgentChannel, { id, revision }: Entity, graph: FlowGraph) {
    this.#revision = revision;
    this.rest = rest;
    this.agent = agent;
    this.id = id;
    this.graph = graph;
    this.learn(graph.groups[0]!.id, id);
  }

  static async import(rest: Rest, agent: AgentChannel, graph: FlowGraph): Promise<ImportedFlow> {
    return new ImportedFlow(
      rest,
      agent,
      await importGroup(rest, writeFlowDefinition(graph), graph.groups[0]!.name),
      graph,
    );
  }

  nifiId(graphId: string): string {
    return this.#nifiIds.get(graphId)!;
  }

  has(graphId: string): boolean {
    return this.#nifiIds.has(graphId);
  }

  graphId(nifiId: string): string | undefined {
    return this.#graphIds.get(nifiId);
  }

  learn(graphId: string | undefined, nifiId: string): void {
    if (graphId === undefined) return;
    this.#nifiIds.set(graphId, nifiId);
    this.#graphIds.set(nifiId, graphId);
  }

  /** Changes the stopped flow in place. What both graphs have keeps its id. */
  async update(graph: FlowGraph): Promise<void> {
    const entity = { processGroupRevision: this.#revision, versionedFlowSnapshot: writeFlowDefinition(graph) };
    const path = `/process-groups/${this.id}/flow-contents`;
    this.#revision = (await this.rest.call<typeof entity>('PUT', path, entity)).processGroupRevision;
  }

  forget(graphId: string): void {
    this.#graphIds.delete(this.nifiId(graphId));
    this.#nifiIds.delete(graphId);
  }

  /** Learns the ids in every group, and gives the processors once NiFi has validated them. */
  processors(): Promise<ProcessorVerdict[]> {
    type Description = { ids: Record<string, string>; processors: ProcessorVerdict[] };
    const isDecided = ({ component }: ProcessorVerdict): boolean =>
      (component.validationStatus !== 'VALIDATING' && !component.validationErrors?.some(isStillLoading)) ||
      component.state === 'DISABLED';
    const read = async (): Promise<ProcessorVerdict[] | false> => {
      const { ids, processors } = await this.agent.ask<Description>('Describe', this.id);
      for (const [nifiId, graphId] of Object.entries(ids)) this.learn(graphId, nifiId);
      return processors.every(isDecided) && processors;
    };
    return poll(read, STEP_TIMEOUT_MS, () => 'NiFi did not finish validating the flow.');
  }

  async services(): Promise<ServiceEntity[]> {
    const query = 'includeAncestorGroups=false&includeDescendantGroups=true&includeReferencingComponents=false';
    const path = `/flow/process-groups/${this.id}/controller-services?${query}`;
    const { controllerServices } = await this.rest.get<{ controllerServices: ServiceEntity[] }>(path);
    for (const { id, component } of controllerServices) this.learn(component.versionedComponentId, id);
    return controllerServices;
  }

  /** By the graph's id. */
  async processorStatuses(): Promise<ReadonlyMap<string, ProcessorStatus>> {
    const path = `/flow/process-groups/${this.id}/status?recursive=true`;
    const { processGroupStatus } = await this.rest.get<{ processGroupStatus: { aggregateSnapshot: GroupStatus } }>(
      path,
    );
    const groups = [processGroupStatus.aggregateSnapshot];
    for (const group of groups)
      groups.push(...group.processGroupStatusSnapshots.map((each) => each.processGroupStatusSnapshot));
    const statuses = groups.flatMap((group) =>
      group.processorStatusSnapshots.map((each) => each.processorStatusSnapshot),
    );
    return new Map(statuses.map((status) => [this.graphId(status.id) ?? status.id, status]));
  }

  async setRunning(isRunning: boolean): Promise<void> {
    if (this.graph.remoteGroups.length > 0) await setTransmitting(this.rest, this.id, isRunning);
    this.rest.edits++;
    await this.agent.ask(isRunning ? 'Start' : 'Stop', this.id);
  }
}

export function importGroup(rest: Rest, flowSnapshot: FlowDefinition, groupName: string): Promise<Entity> {
  const upload = {
    groupName,
    positionDTO: { x: 0, y: 0 },
    revisionDTO: { clientId: randomUUID(), version: 0 },
    flowSnapshot,
  };
  return rest.call<Entity>('POST', '/process-groups/root/process-groups/import', upload);
}

/** Starting or stopping a group leaves out its remote groups, which need a call of their own. */
async function setTransmitting(rest: Rest, id: string, isRunning: boolean): Promise<void> {
  const state = isRunning ? 'TRANSMITTING' : 'STOPPED';
  await rest.call('PUT', `/remote-process-groups/process-group/${id}/run-status`, { state });
}

/** Over REST alone, for whoever has no agent to ask. */
export async function setGroupRunning(rest: Rest, id: string, graph: FlowGraph, isRunning: boolean): Promise<void> {
  if (graph.remoteGroups.length > 0) await setTransmitting(rest, id, isRunning);
  await rest.call('PUT', `/flow/process-groups/${id}`, { id, state: isRunning ? 'RUNNING' : 'STOPPED' });
}
