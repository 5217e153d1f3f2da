import { groupBy } from '../../common/collections';
import { codeOf, TestkitError } from '../../common/errors';
import { isProcessor, simpleName, type ProcessorNode } from '../../flow/graph';
import { invalidFlow } from '../../flow/problems';
import type { ErrorStatus, FlowFileData, LogLine, Outlet, Snapshot } from '../../flow/runtime';
import { parseDurationMs } from '../../flow/units';
import { writeMinifiCppConfig } from '../../formats/minifi-cpp-config';
import type { LogRecord } from '../log-records';
import type { MinifiClient } from './client';
import { Inlet } from './inlets';
import { layOut, type Layout, type LayoutInput } from './layout';
import { levelOf, startProblems, withoutIds } from './log';
import type { Reading } from './reading';
import { Observer } from './observer';
import { unopenedPorts } from './open-ports';
import { Counters } from './counters';
import type { Copy, Tap } from './taps';

/** A source that runs at least this often is not disturbed by one run more. */
const FREQUENT_MS = 1000;

/** A translated flow on an agent: starts it, watches it, and feeds it. Calls must not overlap. */
export class RunningFlow {
  readonly observer: Observer;
  readonly #input: LayoutInput;
  readonly #inlets = new Map<string, Inlet>();
  readonly #byType: ReadonlyMap<string, readonly ProcessorNode[]>;
  #counters: Counters;
  #layout: Layout;

  constructor(agent: MinifiClient, input: LayoutInput) {
    this.observer = new Observer(agent, input);
    this.#byType = groupBy(input.flow.graph.components.filter(isProcessor), ({ type }) => simpleName(type));
    this.#input = input;
    this.#counters = new Counters(input.flow.resolved.graph);
    this.#layout = layOut(input, []);
  }

  async start(): Promise<void> {
    this.observer.expectStart();
    const records = await this.observer.agent.swap(JSON.stringify(writeMinifiCppConfig(this.#layout.graph)));
    const nodes = this.#input.flow.graph.components.filter(isProcessor);
    const problems = startProblems(records).map((problem) => {
      const value = nodes.find(({ name }) => name === problem.component)?.properties[problem.subject ?? ''];
      return value ? { ...problem, input: value } : problem;
    });
    if (problems.length === 0)
      problems.push(...(await unopenedPorts(this.observer.agent.container, this.#input.flow.graph)));
    if (problems.length > 0) throw invalidFlow(problems, 'The flow did not start on MiNiFi C++');
  }

  /** Call it before the restarted agent's log is heard. */
  restarting(keptQueues: boolean): void {
    this.observer.expectBoot(keptQueues);
    if (keptQueues) this.#counters.carryOver(this.#layout.taps, (tap) => this.observer.copies.releasedBy(tap));
    else this.#counters = new Counters(this.#input.flow.resolved.graph);
  }

  async snapshot(): Promise<Snapshot> {
    const reading = await this.observer.until(
      (each) => this.#layout.taps.every(({ valveId }) => each.busy(valveId) === 0),
      'count FlowFiles',
    );
    const snapshot = this.#counters.snapshot(reading, this.#layout, (id) => this.observer.isPenalizing(id));
    return { ...snapshot, errors: this.#errors() };
  }

  stopSource(componentId: string): Promise<void> {
    return this.observer.agent.stop(this.#input.ids.of(componentId));
  }

  async flowFiles({ componentId, relationship }: Outlet, offset: number): Promise<FlowFileData[]> {
    const tap = this.#layout.taps.find(
      ({ outlet }) => outlet.componentId === componentId && outlet.relationship === relationship,
    );
    const copies = tap ? await this.#drain(tap) : [];
    const read = async ({ path, attributes }: Copy): Promise<FlowFileData> => ({
      attributes: Object.fromEntries(
        Object.entries(attributes).filter(([name]) => name !== tap?.relay?.addedAttribute),
      ),
      content: await this.observer.agent.container.shared.read(path),
    });
    return Promise.all(copies.slice(offset).map(read));
  }

  async send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void> {
    const { shared } = this.observer.agent.container;
    const known = this.#inlets.get(componentId);
    const inlet =
      known ?? new Inlet(this.#inlets.size, this.#input.flow.entries.get(componentId)!, this.observer.agent.folder);
    const isReady = inlet.knows(flowFiles) && known !== undefined;
    if (!isReady) {
      await this.#settle(componentId);
      this.#inlets.set(componentId, inlet);
      inlet.learn(flowFiles);
    }
    const sentBefore = isReady ? (await this.observer.reading()).taken(inlet.lastId) : 0;
    const { folder, files } = inlet.filesFor(flowFiles);
    await Promise.all(files.map(([path, content]) => shared.write(path, content)));
    if (isReady) await this.observer.agent.runOnce(this.#input.ids.of(inlet.id));
    else {
      this.#layout = layOut(this.#input, [...this.#inlets.values()]);
      await this.start();
    }
    await this.#awaitInlets(inlet, sentBefore + flowFiles.length);
    await shared.remove(folder);
  }

  /** The agent's log in the user's ids, without what it says of the processors that we added. */
  logs(): LogLine[] {
    return this.observer.records().flatMap((record) => this.#lineOf(record) ?? []);
  }

  #lineOf(record: LogRecord): LogLine | undefined {
    const [level, { logger, message }] = [levelOf(record), record];
    // ListenHTTP's server has threads and a logger of its own, which tell only the processor's type.
    const [only, second] = level === 'info' ? [] : (this.#byType.get(logger) ?? []);
    const key = this.observer.subjectOf(record) ?? (second ? undefined : only?.id);
    if (level === 'info' && (key === undefined || key.startsWith('~'))) return undefined;
    const componentId = key && this.#counters.ownerOf(key);
    return { level, message: withoutIds(message), ...(componentId && { componentId }) };
  }

  /** The agent's messages name no FlowFile in one form, so each error goes by what its run did. */
  #errors(): ErrorStatus[] {
    const errors = [...this.observer.errors].map(([record, hasFailed]): ErrorStatus => {
      const { componentId, message } = this.#lineOf(record)!;
      return { componentId, message, count: 1, flowFile: hasFailed ? 'failed' : 'none' };
    });
    const groups = groupBy(errors, ({ componentId, flowFile }) => `${componentId} ${flowFile}`);
    return [...groups.values()].map((group) => ({ ...group[0]!, count: group.length }));
  }

  /** A new inlet takes a swap, which empties every queue. So the flow first finishes what it has, and the taps are read. */
  async #settle(componentId: string): Promise<void> {
    const { flow, ids } = this.#input;
    const target = flow.resolved.graph.components.find(({ id }) => id === componentId)!;
    const refusal = (reason: string): TestkitError =>
      new TestkitError(
        'UNSUPPORTED',
        `To send to "${target.name}" with these attribute names, MiNiFi C++ must reload the flow, but ${reason}.`,
      );
    const { sources, queues, taps } = this.#layout;
    const rare = sources.find(
      (node) => node.schedule?.strategy === 'timer' && parseDurationMs(node.schedule.period)! > FREQUENT_MS,
    );
    if (rare) throw refusal(`"${rare.name}" would then run again before its time. Deploy the flow \`without\` it`);

    for (const { id } of sources) await this.observer.agent.stop(ids.of(id));
    const flowing = new Set(queues.flatMap(({ id, destinationId }) => [id, destinationId]));
    try {
      await this.observer.until(
        (reading) => reading.isStill((id) => flowing.has(id)) && reading.holders.length === 0,
        'finish',
      );
    } catch (error) {
      if (codeOf(error) !== 'TIMEOUT') throw error;
      for (const { id } of sources) await this.observer.agent.start(ids.of(id));
      throw refusal('FlowFiles that are still queued would be lost. Send all in one call');
    }
    await this.snapshot();
    const reading = await this.observer.reading();
    for (const tap of taps) if (reading.queued(tap.queueId) + reading.taken(tap.valveId) > 0) await this.#drain(tap);
    this.#counters.carryOver(taps, (_, count) => count);
  }

  /** An inlet that has yet to make its first run, or is still looking for one file more, would take the next call's. */
  async #awaitInlets(inlet: Inlet, total: number): Promise<void> {
    const inlets = [...this.#inlets.values()];
    const delivering = new Set(this.#layout.queues.map(({ id }) => id));
    const isDone = (reading: Reading): boolean =>
      inlets.every(({ id }) => reading.finished(id) > 0) &&
      reading.isStill((id) => id.includes('~inlet') && !delivering.has(id));
    const sent = (reading: Reading): number => reading.taken(inlet.lastId);
    await this.observer.until((reading) => sent(reading) >= total && isDone(reading), 'take the FlowFiles', sent);
  }

  async #drain(tap: Tap): Promise<Copy[]> {
    const first = await this.observer.until((reading) => reading.busy(tap.valveId) === 0, 'copy FlowFiles');
    const waiting = first.queued(tap.queueId);
    if (waiting > 0) await this.observer.agent.runOnce(this.#input.ids.of(tap.valveId));
    const isCopied = (reading: Reading): boolean =>
      (waiting === 0 || reading.finished(tap.valveId) > first.finished(tap.valveId)) &&
      this.observer.copies.of(tap) !== undefined;
    if (!isCopied(first)) await this.observer.until(isCopied, 'copy FlowFiles', () => this.observer.copies.progress);
    return this.observer.copies.of(tap)!;
  }
}
