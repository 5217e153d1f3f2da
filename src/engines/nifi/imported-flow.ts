import { randomUUID } from 'node:crypto';
import { poll } from '../../common/poll';
import type { FlowGraph } from '../../flow/graph';
import { writeFlowDefinition } from '../../formats/flow-definition-writer';
import type { Entity, GroupFlow, GroupStatus, ProcessorEntity, ProcessorStatus, ServiceEntity } from './entities';
import { isStillLoading } from './internals';
import type { Rest } from './rest';

export const STEP_TIMEOUT_MS = 60_000;

/** A process group in NiFi that was made from a graph. NiFi gives everything new ids; this class maps them to the graph's. */
export class ImportedFlow {
  readonly rest: Rest;
  readonly id: string;
  readonly graph: FlowGraph;
  readonly #nifiIds = new Map<string, string>();
  readonly #graphIds = new Map<string, string>();
  #revision: Entity['revision'];

  private constructor(rest: Rest, { id, revision }: Entity, graph: FlowGraph) {
    this.#revision = revision;
    this.rest = rest;
    this.id = id;
    this.graph = graph;
    this.learn(graph.groups[0]!.id, id);
  }

  static async import(rest: Rest, graph: FlowGraph): Promise<ImportedFlow> {
    const upload = {
      groupName: graph.groups[0]!.name,
      positionDTO: { x: 0, y: 0 },
      revisionDTO: { clientId: randomUUID(), version: 0 },
      flowSnapshot: writeFlowDefinition(graph),
    };
    const group = await rest.call<Entity>('POST', '/process-groups/root/process-groups/import', upload);
    return new ImportedFlow(rest, group, graph);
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

  async delete(): Promise<void> {
    await this.rest.call('DELETE', `/process-groups/${this.id}?version=${this.#revision.version}`);
  }

  /** Reads every group, learns the ids in it, and gives the processors once NiFi has validated them. */
  processors(): Promise<ProcessorEntity[]> {
    const isDecided = ({ component }: ProcessorEntity): boolean =>
      (component.validationStatus !== 'VALIDATING' && !component.validationErrors?.some(isStillLoading)) ||
      component.state === 'DISABLED';
    const read = async (): Promise<ProcessorEntity[] | false> => {
      const processors = await this.#readGroup(this.id);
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

  setRunning(isRunning: boolean): Promise<void> {
    return setGroupRunning(this.rest, this.id, this.graph, isRunning);
  }

  async #readGroup(id: string): Promise<ProcessorEntity[]> {
    const { flow } = (await this.rest.get<GroupFlow>(`/flow/process-groups/${id}?uiOnly=true`)).processGroupFlow;
    const { processGroups, processors, inputPorts, outputPorts, funnels, connections, remoteProcessGroups } = flow;
    for (const entity of [
      processGroups,
      processors,
      inputPorts,
      outputPorts,
      funnels,
      connections,
      remoteProcessGroups,
    ].flat()) {
      this.learn(entity.component.versionedComponentId, entity.id);
    }
    for (const { contents } of remoteProcessGroups.map(({ component }) => component)) {
      for (const port of [contents?.inputPorts ?? [], contents?.outputPorts ?? []].flat())
        this.learn(port.versionedComponentId, port.id);
    }
    const nested = await Promise.all(processGroups.map((group) => this.#readGroup(group.id)));
    return [...processors, ...nested.flat()];
  }
}

/** Starting or stopping a group leaves out its remote groups, which need a call of their own. */
export async function setGroupRunning(rest: Rest, id: string, graph: FlowGraph, isRunning: boolean): Promise<void> {
  if (graph.remoteGroups.length > 0) {
    const state = isRunning ? 'TRANSMITTING' : 'STOPPED';
    await rest.call('PUT', `/remote-process-groups/process-group/${id}/run-status`, { state });
  }
  await rest.call('PUT', `/flow/process-groups/${id}`, { id, state: isRunning ? 'RUNNING' : 'STOPPED' });
}
