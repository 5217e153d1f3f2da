import { isListener } from '../../catalog/sources';
import { withDeadline } from '../../common/deadline';
import { poll } from '../../common/poll';
import { isProcessor, type ProcessorNode } from '../../flow/graph';
import { invalidFlow } from '../../flow/problems';
import { statelessGroupsOf } from '../../flow/stateless';
import type { Entity } from './entities';
import { STEP_TIMEOUT_MS, type ImportedFlow } from './imported-flow';
import { causeIn, componentIn, PHRASES } from './internals';
import { awaitPhrase, type NifiLog } from './log';
import { aimRemotePorts } from './remote-groups';
import { bulletinProblems } from './validation';

/** Starts a valid flow in NiFi, and waits until it runs. */
export class RunningFlow {
  readonly #flow: ImportedFlow;
  readonly #enabled: readonly ProcessorNode[];
  readonly #sources: readonly ProcessorNode[];

  constructor(flow: ImportedFlow, sources: readonly ProcessorNode[]) {
    this.#flow = flow;
    this.#enabled = flow.graph.components.filter(isProcessor).filter((node) => !node.disabled);
    this.#sources = sources;
  }

  /** NiFi calls a processor running as soon as it is asked to start it; only the log says that it has started. */
  /** `awaitLog` resolves once `log` has all that NiFi has printed so far. */
  async start(
    targetIds: Readonly<Record<string, string>>,
    log: NifiLog,
    awaitLog: () => Promise<unknown>,
  ): Promise<void> {
    const flow = this.#flow;
    await aimRemotePorts(flow, targetIds);
    // A stateless group is started as a whole, but any of its processors can fail to start.
    const stateless = statelessGroupsOf(flow.graph);
    const units = [...this.#enabled.filter(({ groupId }) => !stateless.has(groupId)), ...stateless.values()];
    const waiting = new Map(units.map((node) => [flow.nifiId(node.id), node]));
    const mayFail = new Map([...this.#enabled, ...units].map((node) => [flow.nifiId(node.id), node]));
    const started = log.next(({ level, message }) => {
      const id = componentIn(message) ?? '';
      if (PHRASES.processorStarted.test(message)) waiting.delete(id);
      return waiting.size === 0 || (level === 'error' && mayFail.has(id) && PHRASES.processorFailed.test(message));
    });
    const isEmpty = waiting.size === 0;
    await flow.setRunning(true);
    const names = (): string => [...waiting.values()].map(({ name }) => name).join(', ');
    // A processor that is still starting has an active thread, and has never been triggered.
    const haveStarted = async (): Promise<boolean> => {
      const processors = await flow.processorStatuses();
      const statuses = [...waiting.values()].map(({ id }) => processors.get(id));
      return statuses.every(
        (each) => each && (each.taskCount > 0 || (each.runStatus === 'Running' && each.activeThreadCount === 0)),
      );
    };
    const last = isEmpty
      ? undefined
      : await withDeadline(
          awaitPhrase('processorStarted', started, haveStarted),
          STEP_TIMEOUT_MS,
          () => `NiFi did not start: ${names()}.`,
        );
    const failed = last?.level === 'error' && mayFail.get(componentIn(last.message) ?? '');
    if (failed) {
      // The record grows as the lines of its stack trace come, and the last of those have the root cause.
      await awaitLog();
      throw invalidFlow(
        [{ component: failed.name, explanation: `failed to start: ${causeIn(last.message)}` }],
        'The flow did not start',
      );
    }
    await this.#awaitListeners();
  }

  /** NiFi starts what was running by itself, but only some time after it has booted. */
  async resume(): Promise<void> {
    const areRunning = async (): Promise<boolean> => {
      const processors = await this.#flow.processorStatuses();
      return this.#enabled.every(({ id }) => processors.get(id)!.runStatus === 'Running');
    };
    await poll(areRunning, STEP_TIMEOUT_MS, () => 'NiFi did not start its flow again.');
    await this.#awaitListeners();
  }

  /** A listener binds in its first run. On a port that is taken it goes on running, and only a bulletin tells. */
  async #awaitListeners(): Promise<void> {
    const flow = this.#flow;
    const listeners = this.#sources.filter((node) => isListener(node) && node.schedule?.strategy !== 'cron');
    if (listeners.length === 0) return;
    const haveRun = async (): Promise<boolean> => {
      const processors = await flow.processorStatuses();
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
