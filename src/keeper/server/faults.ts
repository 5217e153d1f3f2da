import { TestkitError } from '../../common/errors';
import { Turns } from '../../common/turns';
import { byReference } from '../../rpc/peer';
import type { Faults } from '../../sandbox/sandbox';
import type { RunningContainer } from './running-container';

export type DownState = 'stopped' | 'killed';

/** What the program in a container needs done around each fault. */
export interface FaultHooks {
  /** How long it has to exit after SIGTERM. */
  readonly graceMs?: number;
  /** Gives the number of queued FlowFiles that will be lost. */
  beforeEnd?(state: DownState): Promise<number>;
  afterEnd?(): Promise<void>;
  beforeStart?(): Promise<void>;
  afterStart?(): Promise<void>;
  beforePause?(): Promise<unknown>;
  afterUnpause?(): void;
  beforeDisconnect?(): Promise<void>;
}

/** Injects a test's faults into one container, one at a time. */
export class ContainerFaults implements Faults {
  /** Once set, the container serves no other test. */
  wasUsed = false;
  readonly #name: string;
  readonly #running: RunningContainer;
  readonly #isSwarm: boolean;
  readonly #hooks: FaultHooks;
  readonly #turns = new Turns();
  #state: 'running' | 'paused' | DownState = 'running';
  #isCutOff = false;

  constructor(name: string, running: RunningContainer, isSwarm: boolean, hooks: FaultHooks) {
    this.#name = name;
    this.#running = running;
    this.#isSwarm = isSwarm;
    this.#hooks = hooks;
    byReference(this);
  }

  /** The exit of a container that the test stopped does not fail its checks. */
  get isStopped(): boolean {
    return this.#state === 'stopped';
  }

  stop(): Promise<number> {
    return this.#inTurn('stopped', () => this.#end('stopped'));
  }

  kill(): Promise<number> {
    return this.#inTurn('killed', () => this.#end('killed'));
  }

  start(): Promise<void> {
    return this.#inTurn('started', async () => {
      if (!this.#isDown) return;
      await this.#hooks.beforeStart?.();
      await this.#running.startAgain();
      this.#state = 'running';
      await this.#hooks.afterStart?.();
    });
  }

  pause(): Promise<void> {
    return this.#inTurn('paused', async () => {
      if (this.#state === 'paused') return;
      this.#mustRun('paused');
      await this.#hooks.beforePause?.();
      await this.#running.container.pause();
      this.#state = 'paused';
    });
  }

  unpause(): Promise<void> {
    return this.#inTurn('unpaused', () => this.#unpause());
  }

  disconnect(): Promise<void> {
    return this.#inTurn('disconnected', async () => {
      if (this.#isCutOff) return;
      this.#mustRun('disconnected');
      await this.#hooks.beforeDisconnect?.();
      await this.#running.container.disconnect();
      this.#isCutOff = true;
    });
  }

  reconnect(): Promise<void> {
    return this.#inTurn('reconnected', async () => {
      if (!this.#isCutOff) return;
      this.#mustRun('reconnected');
      await this.#running.container.connect();
      this.#isCutOff = false;
    });
  }

  get #isDown(): boolean {
    return this.#state === 'stopped' || this.#state === 'killed';
  }

  async #end(state: DownState): Promise<number> {
    if (this.#isDown) return 0;
    const { container } = this.#running;
    await this.#unpause();
    const lost = (await this.#hooks.beforeEnd?.(state)) ?? 0;
    this.#state = state;
    await (state === 'killed' ? container.kill() : container.stop({ graceMs: this.#hooks.graceMs }));
    await this.#running.ended();
    await this.#hooks.afterEnd?.();
    return lost;
  }

  async #unpause(): Promise<void> {
    if (this.#state !== 'paused') return;
    await this.#running.container.unpause();
    this.#state = 'running';
    this.#hooks.afterUnpause?.();
  }

  #mustRun(outcome: string): void {
    if (this.#state === 'running') return;
    throw new TestkitError('BAD_ARGUMENT', `"${this.#name}" cannot be ${outcome} while it is ${this.#state}.`);
  }

  #inTurn<T>(outcome: string, work: () => Promise<T>): Promise<T> {
    return this.#turns.take(() => {
      const refusal = `"${this.#name}" cannot be ${outcome}`;
      if (this.#isSwarm && outcome !== 'killed') {
        throw new TestkitError('UNSUPPORTED', `${refusal} on a Swarm. Run this test on one host.`);
      }
      // A restart must not hide a crash that the test did not cause.
      if (this.#running.hasEnded && !this.#isDown) {
        const heading = `${refusal}: it ${this.#running.endReason}.`;
        throw new TestkitError('ENGINE_FAILED', [heading, ...this.#running.lastLines(20)].join('\n  '));
      }
      this.wasUsed = true;
      return work();
    });
  }
}
