import { tmpdir } from 'node:os';
import { TestkitError } from '../common/errors';
import { checkOptions, COUNT } from '../common/options';
import { didYouMean, quoted } from '../common/suggest';
import { isProcessor, type FlowSource, type ProcessorNode } from '../flow/graph';
import { durationMs, momentMs, zoneNamed, type ClockOptions, type Duration } from '../flow/moments';
import { invalidFlow, type FlowProblem } from '../flow/problems';
import type { LogLine, ProvenanceEvent } from '../flow/runtime';
import type { Flow } from '../flow/flow';
import { nativeHost } from './native-host';
import { Clock } from './runtime/clock';
import type { FlowRuntime } from './runtime/flow-runtime';
import type { BoundFlow } from './runtime/bind';
import type { Worker } from './runtime/worker';

/** A FlowFile that a processor transferred. */
export interface TransferredFlowFile {
  /** All its attributes, by name. */
  readonly attributes: Readonly<Record<string, string>>;
  /** The content as bytes. */
  readonly content: Buffer;
  /** The content as UTF-8. */
  readonly text: string;
  /** Whether the processor penalized it. */
  readonly penalized: boolean;
}

/**
 * Tests one processor alone, in this process and with the machine's own files and sockets.
 *
 * @example
 * await using runner = new TestRunner(UpdateAttribute({ region: 'eu' }));
 * await runner.enqueue('an order').run();
 * const [tagged] = await runner.flowFiles('success');
 * @see node_modules/nifi-testkit/docs/custom-processors.md
 */
export class TestRunner<Relationship extends string = string> implements AsyncDisposable {
  readonly #source: FlowSource;
  readonly #node: ProcessorNode;
  readonly #host = nativeHost(tmpdir());
  readonly #clock: Clock;
  readonly #properties: Record<string, string | null> = {};
  #inputs: { readonly content: Uint8Array; readonly attributes: Readonly<Record<string, string>> }[] = [];
  #started: { readonly runtime: FlowRuntime; readonly worker: Worker } | undefined;

  constructor(processor: Flow<Relationship>, options: ClockOptions = {}) {
    checkOptions('TestRunner', options, ['now', 'timeZone']);
    const [node, ...others] = processor?.toGraph?.().components ?? [];
    if (!node || !isProcessor(node) || others.length > 0) {
      throw new TestkitError(
        'BAD_ARGUMENT',
        'TestRunner takes one processor, such as MyProcessor({ ... }), and no flow.',
      );
    }
    this.#source = processor;
    this.#node = node;
    const { now, timeZone } = options;
    this.#clock = new Clock(this.#host, {
      nowMs: now === undefined ? undefined : momentMs(now, 'The option "now"'),
      timeZone: timeZone === undefined ? undefined : zoneNamed(timeZone),
    });
  }

  /** Moves the processor's clock forward, as past a penalty or a bin's age. Nothing runs until the next `run`. */
  advance(duration: Duration): this {
    this.#clock.jumpTo(this.#clock.now() + durationMs(duration, 'The time to advance'));
    return this;
  }

  /** Sets a property by its name, before the first run. Null clears it. */
  setProperty(name: string, value: string | number | boolean | null): this {
    if (this.#started) throw new TestkitError('BAD_ARGUMENT', `"${name}" cannot be set after the processor has run.`);
    this.#properties[name] = value === null ? null : String(value);
    return this;
  }

  /** Why the processor or its services are not valid; empty if they are. */
  validate(): readonly FlowProblem[] {
    return this.#bind().problems;
  }

  /** Adds a FlowFile to the processor's input. */
  enqueue(content: string | Uint8Array = '', attributes: Readonly<Record<string, string>> = {}): this {
    const texts = Object.entries(attributes).map(([name, value]) => [name, `${value}`] as const);
    this.#inputs.push({ content: Buffer.from(content), attributes: Object.fromEntries(texts) });
    return this;
  }

  /** Triggers the processor. Rejects if it is not valid, and with what `onTrigger` throws, after the rollback. */
  async run(
    options: {
      /** How often. By default it runs once, and then for as long as its queue shrinks. */
      readonly times?: number;
    } = {},
  ): Promise<void> {
    checkOptions('run', options, { times: COUNT });
    const { times } = options;
    const { runtime, worker } = (this.#started ??= await this.#start());
    await runtime.send(this.#node.id, this.#inputs.splice(0));
    const waiting = (): number => this.queued - worker.slot.inFlight;
    for (let runs = 1, isDone = times === 0; !isDone; runs++) {
      const before = waiting();
      const failure = await worker.trigger();
      if (failure) throw failure.error;
      isDone = times === undefined ? waiting() === 0 || waiting() >= before : runs >= times;
    }
  }

  /** What went to the relationship in all runs so far, oldest first. */
  async flowFiles(relationship: Relationship): Promise<TransferredFlowFile[]> {
    const { runtime, worker } = this.#running;
    const exit = worker.slot.exits.get(relationship);
    if (!exit) {
      const names = worker.slot.settings.relationships;
      const hint = didYouMean(relationship, names) || ` It has ${quoted(names)}.`;
      throw new TestkitError('BAD_ARGUMENT', `${this.#node.name} has no relationship "${relationship}".${hint}`);
    }
    const flowFiles = await runtime.flowFiles({ componentId: this.#node.id, relationship }, 0);
    const records = exit.history.from();
    return flowFiles.map(({ attributes, content }, index) => ({
      attributes,
      content,
      text: content.toString(),
      penalized: records[index]!.penalizedUntil > 0,
    }));
  }

  /** How many of the enqueued FlowFiles the processor has not finished with. */
  get queued(): number {
    return this.#inputs.length + (this.#started?.runtime.snapshot().queues[0]?.count ?? 0);
  }

  /** The provenance events of all runs so far. */
  get provenance(): ProvenanceEvent[] {
    // Nothing is connected here, and the drop that follows from that says nothing about the processor.
    return this.#running.runtime.provenance().filter(({ terminatedOn }) => terminatedOn === undefined);
  }

  /** What the processor has logged. */
  get logs(): readonly LogLine[] {
    return this.#running.runtime.resources.logs.from();
  }

  /** What the processor has stored in its state. */
  get state(): Readonly<Record<string, string>> {
    return this.#running.worker.context.state.get();
  }

  /** Calls `onStopped` and `onDisabled`, and removes any large content. */
  async dispose(): Promise<void> {
    await this.#started?.runtime.stop();
  }

  /** What `await using` calls at the end of the block. It is the same as `dispose`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  get #running(): { readonly runtime: FlowRuntime; readonly worker: Worker } {
    if (!this.#started) throw new TestkitError('BAD_ARGUMENT', 'The processor has not run yet. Await run() first.');
    return this.#started;
  }

  #bind(): BoundFlow {
    const { bindFlow } = require('./runtime/bind') as typeof import('./runtime/bind');
    const node = { ...this.#node, properties: { ...this.#node.properties, ...this.#properties } };
    return bindFlow({ ...this.#source.toGraph(), components: [node], connections: [] }, this.#host, this.#clock);
  }

  async #start(): Promise<{ runtime: FlowRuntime; worker: Worker }> {
    const flow = this.#bind();
    if (flow.problems.length > 0) throw invalidFlow(flow.problems, 'The processor is not valid');
    const { FlowRuntime } = require('./runtime/flow-runtime') as typeof import('./runtime/flow-runtime');
    const runtime = new FlowRuntime(flow, this.#host, { fed: this.#inputs.length > 0 ? [this.#node.id] : [] });
    try {
      await runtime.open();
    } catch (error) {
      await runtime.stop();
      throw error;
    }
    return { runtime, worker: runtime.lifecycle.workers.get(this.#node.id)! };
  }
}
