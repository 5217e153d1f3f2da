import { messageOf } from '../../common/errors';
import type { ProcessContext, ProcessorDefinition } from '../api/definition';
import { Session } from './session';
import type { ComponentSlot } from './component-slot';

/** What a funnel or a group's port does. */
export const PASS_THROUGH: ProcessorDefinition = {
  name: 'Funnel',
  relationships: { '': 'Everything' },
  input: 'required',
  onTrigger: (_, session) => session.transfer(session.getBatch(100), ''),
};

/** Takes one component through its definition's hooks. */
export class Worker {
  readonly definition: ProcessorDefinition;
  readonly context: ProcessContext;
  readonly slot: ComponentSlot;
  #scheduled: { readonly value: unknown } | undefined;

  constructor(definition: ProcessorDefinition, context: ProcessContext, slot: ComponentSlot) {
    this.definition = definition;
    this.context = context;
    this.slot = slot;
  }

  get isSource(): boolean {
    return !this.context.hasInput && this.definition.input !== 'required';
  }

  async schedule(): Promise<void> {
    this.#scheduled = { value: await this.definition.onScheduled?.(this.context) };
  }

  /** One run of the processor. What the run throws is logged and returned, after a rollback. */
  async trigger(isRunOnce = false): Promise<{ readonly error: unknown } | undefined> {
    const session = new Session(this.slot);
    const { takes } = this.slot;
    this.slot.isRunOnce = isRunOnce;
    this.slot.awaited.clear();
    const { runs } = this.slot.resources;
    const run = runs.begin(this.slot.id);
    const { log } = this.context;
    const logError = (message: string): void => runs.within(run, () => log.error(message));
    try {
      const context = { ...this.context, log: { ...log, error: logError } };
      await this.definition.onTrigger(context, session, this.#scheduled?.value);
      runs.within(run, () => session.commit());
      return undefined;
    } catch (error) {
      session.rollback({ penalize: true });
      if (!this.context.signal.aborted) logError(`Processing failed: ${messageOf(error)}`);
      // With no FlowFile to penalize, the processor would fail again at once.
      if (this.slot.takes === takes) this.slot.yield();
      return { error };
    } finally {
      session.close();
      runs.end(this.slot.id, run);
    }
  }

  async stop(): Promise<void> {
    const scheduled = this.#scheduled;
    this.#scheduled = undefined;
    if (scheduled) await this.definition.onStopped?.(this.context, scheduled.value);
  }
}
