import type { Catalog } from '../../catalog/catalog';
import { isListener, sourcesOf } from '../../catalog/sources';
import { withDeadline } from '../../common/deadline';
import { poll } from '../../common/poll';
import { Turns } from '../../common/turns';
import { isProcessor, type ProcessorNode } from '../../flow/graph';
import { invalidFlow } from '../../flow/problems';
import type { FlowFileData, Outlet, ProvenanceEvent, QueueStatus, Snapshot } from '../../flow/runtime';
import { parseDurationMs } from '../../flow/units';
import type { Entity } from './entities';
import { STEP_TIMEOUT_MS, type ImportedFlow } from './imported-flow';
import type { Instrumented, Tap } from './instrument';
import { causeIn, componentIn, PHRASES } from './internals';
import { awaitPhrase, type NifiLog } from './log';
import { Probes, type PortGrant } from './probes';
import { queryProvenance, withoutTaps } from './provenance';
import { aimRemotePorts } from './remote-groups';
import { bulletinProblems } from './validation';

const QUEUE_STATES = {
  HEAD_OF_QUEUE_PENALIZED: 'penalized',
  ACTIVE_QUEUE_EMPTY: 'held',
  FLOWFILE_AVAILABLE: 'waiting',
} as const;

/** A valid flow in NiFi: starts it and watches it. */
export class RunningFlow {
  readonly #flow: ImportedFlow;
  readonly #instrumented: Instrumented;
  readonly #enabled: readonly ProcessorNode[];
  readonly #sources: readonly ProcessorNode[];
  readonly #probes: Probes;
  /** A tap's count is right only while nothing is being taken out of it. */
  readonly #turns = new Turns();

  constructor(flow: ImportedFlow, instrumented: Instrumented, catalog: Catalog, grant: PortGrant) {
    this.#flow = flow;
    this.#instrumented = instrumented;
    this.#enabled = flow.graph.components.filter(isProcessor).filter((node) => !node.disabled);
    this.#sources = sourcesOf(instrumented.graph, catalog);
    this.#probes = new Probes(flow, grant);
  }

  /** NiFi calls a processor running as soon as it is asked to start it; only the log says that it has started. */
  async start(targetIds: Readonly<Record<string, string>>, log: NifiLog): Promise<void> {
    const flow = this.#flow;
    await aimRemotePorts(flow, targetIds);
    const waiting = new Map(this.#enabled.map((node) => [flow.nifiId(node.id), node]));
    const started = log.next(({ level, message }) => {
      const id = componentIn(message) ?? '';
      if (PHRASES.processorStarted.test(message)) waiting.delete(id);
      return waiting.size === 0 || (level === 'error' && waiting.has(id) && PHRASES.processorFailed.test(message));
    });
    const isEmpty = waiting.size === 0;
    await flow.setRunning(true);
    const names = (): string => [...waiting.values()].map(({ name }) => name).join(', ');
    // A processor that is still starting has an active thread, and has never been triggered.
    const haveStarted = async (): Promise<boolean> => {
      const { processors } = await flow.status();
      const statuses = [...waiting.values()].map(({ id }) => processors.get(id)!);
      return statuses.every(
        (each) => each.taskCount > 0 || (each.runStatus === 'Running' && each.activeThreadCount === 0),
      );
    };
    const last = isEmpty
      ? undefined
      : await withDeadline(
          awaitPhrase('processorStarted', started, haveStarted),
          STEP_TIMEOUT_MS,
          () => `NiFi did not start: ${names()}.`,
        );
    const failed = waiting.get(componentIn(last?.message ?? '') ?? '');
    if (failed)
      throw invalidFlow(
        [{ component: failed.name, explanation: `failed to start: ${causeIn(last!.message)}` }],
        'The flow did not start',
      );
    await this.#awaitListeners();
  }

  /** NiFi starts what was running by itself, but only some time after it has booted. */
  async resume({ isDurable, wasStarted }: { isDurable: boolean; wasStarted: boolean }): Promise<void> {
    if (!isDurable) this.#probes.forget();
    if (!wasStarted) return;
    const areRunning = async (): Promise<boolean> => {
      const { processors } = await this.#flow.status();
      return this.#enabled.every(({ id }) => processors.get(id)!.runStatus === 'Running');
    };
    await poll(areRunning, STEP_TIMEOUT_MS, () => 'NiFi did not start its flow again.');
    await this.#awaitListeners();
  }

  snapshot(): Promise<Snapshot> {
    return this.#turns.take(async () => {
      const { taps, connectionIds } = this.#instrumented;
      const { connections, processors } = await this.#flow.status();
      const queues = [...connections].flatMap(([id, status]): QueueStatus | [] => {
        const target = this.#probes.inletTargets.get(id);
        const connectionId = target ?? connectionIds.get(id);
        if (connectionId === undefined || status.flowFilesQueued === 0) return [];
        const state = QUEUE_STATES[status.flowFileAvailability ?? 'FLOWFILE_AVAILABLE'];
        return { connectionId, count: status.flowFilesQueued, bytes: status.bytesQueued, state };
      });
      const outlets = taps
        .map((tap) => ({ ...tap.outlet, count: connections.get(tap.id)!.flowFilesQueued + this.#probes.pulled(tap) }))
        .filter(({ count }) => count > 0);
      // A processor that the test has sent to has a connection, and is no longer a source.
      const fed = new Set(this.#probes.inletTargets.values());
      const sources = this.#sources
        .filter(({ id }) => !fed.has(id))
        .map(({ id }) => {
          const { taskCount, activeThreadCount } = processors.get(id)!;
          return { componentId: id, runs: taskCount, active: activeThreadCount > 0 };
        });
      for (const tap of taps)
        if (tap.blocksGroup && connections.get(tap.id)!.flowFilesQueued > 0) await this.#probes.drain(tap);
      return { queues, outlets, sources, expired: await this.#expired() };
    });
  }

  send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    const target = this.#flow.graph.components.find(({ id }) => id === componentId)!;
    return this.#turns.take(() => this.#probes.send(target, flowFiles));
  }

  flowFiles({ componentId, relationship }: Outlet): Promise<FlowFileData[]> {
    const tap = this.#instrumented.taps.find(
      ({ outlet }) => outlet.componentId === componentId && outlet.relationship === relationship,
    );
    return this.#turns.take(async () => (tap ? this.#probes.read(tap) : []));
  }

  provenance(): Promise<ProvenanceEvent[]> {
    return this.#turns.take(async () => {
      const events = await queryProvenance(this.#flow);
      const { connections } = await this.#flow.status();
      const tapped = new Map<string, Tap>();
      for (const tap of this.#instrumented.taps) {
        for (const uuid of await this.#probes.uuids(tap, connections.get(tap.id)!.flowFilesQueued))
          tapped.set(uuid, tap);
      }
      return withoutTaps(events, tapped);
    });
  }

  /** Expiry shows in provenance alone, as an event of the queue's destination. */
  async #expired(): Promise<Snapshot['expired']> {
    const expiring = this.#flow.graph.connections.filter(({ flowFileExpiration = '' }) =>
      parseDurationMs(flowFileExpiration),
    );
    const events = expiring.length === 0 ? [] : await queryProvenance(this.#flow, 'EXPIRE');
    return [...new Map(expiring.map((connection) => [connection.destinationId, connection])).values()]
      .map(({ id, destinationId }) => ({
        connectionId: this.#instrumented.connectionIds.get(id)!,
        count: events.filter(({ componentId }) => componentId === destinationId).length,
      }))
      .filter(({ count }) => count > 0);
  }

  /** A listener binds in its first run. On a port that is taken it goes on running, and only a bulletin tells. */
  async #awaitListeners(): Promise<void> {
    const flow = this.#flow;
    const listeners = this.#sources.filter((node) => isListener(node) && node.schedule?.strategy !== 'cron');
    if (listeners.length === 0) return;
    const haveRun = async (): Promise<boolean> => {
      const { processors } = await flow.status();
      return listeners.every(({ id }) => processors.get(id)!.taskCount > 0);
    };
    await poll(haveRun, STEP_TIMEOUT_MS, () => `NiFi did not start: ${listeners.map(({ name }) => name).join(', ')}.`);
    const entities = await Promise.all(
      listeners.map(({ id }) => flow.rest.get<Entity>(`/processors/${flow.nifiId(id)}`)),
    );
    const problems = entities.flatMap(bulletinProblems);
    if (problems.length > 0) throw invalidFlow(problems, 'The flow did not start');
  }
}
