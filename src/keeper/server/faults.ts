import { withDeadline } from '../../common/deadline';
import { TestkitError } from '../../common/errors';
import { byReference } from '../../rpc/peer';
import type { Faults } from '../../sandbox/sandbox';
import { Turns } from '../../common/turns';
import type { LeasedEngine } from './leased-engine';
import type { WarmEngine, DockerSandbox } from './docker-sandbox';

const PERSIST_TIMEOUT_MS = 20_000;

/** Injects a test's faults into one engine's container, one at a time. */
export class EngineFaults implements Faults {
  /** Once set, the engine serves no other test. */
  wasUsed = false;
  readonly #name: string;
  readonly #sandbox: DockerSandbox;
  readonly #warm: WarmEngine;
  readonly #leasedEngine: LeasedEngine;
  readonly #turns = new Turns();
  #state: 'running' | 'paused' | 'stopped' | 'killed' = 'running';
  #isCutOff = false;

  constructor(name: string, sandbox: DockerSandbox, warm: WarmEngine, leasedEngine: LeasedEngine) {
    this.#name = name;
    this.#sandbox = sandbox;
    this.#warm = warm;
    this.#leasedEngine = leasedEngine;
    byReference(this);
  }

  /** The exit of an engine that the test stopped does not fail its checks. */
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
      const { running, engine, container, spec } = this.#warm;
      await running.startAgain();
      this.#state = 'running';
      await running.untilReady(`"${this.#name}"`, engine.resume(container, this.#leasedEngine.clock));
      await this.#leasedEngine.thawAfterRestart({ keptCounts: spec.durable === true, keptAll: engine.keepsEvidence });
    });
  }

  pause(): Promise<void> {
    return this.#inTurn('paused', async () => {
      if (this.#state === 'paused') return;
      this.#mustRun('paused');
      await this.#leasedEngine.freeze('paused');
      await this.#warm.running.container.pause();
      this.#state = 'paused';
    });
  }

  unpause(): Promise<void> {
    return this.#inTurn('unpaused', () => this.#unpause());
  }

  /** The helper keeps a separate network to the engine, so that checks still see what the flow does. */
  disconnect(): Promise<void> {
    return this.#inTurn('disconnected', async () => {
      if (this.#isCutOff) return;
      this.#mustRun('disconnected');
      const { running, engine, container } = this.#warm;
      if (container.address === running.container.address) {
        const address = await this.#sandbox.openControlNetwork(running);
        await this.#leasedEngine.freeze('being disconnected');
        container.address = address;
        container.closeSockets();
        await engine.redial?.();
        this.#leasedEngine.thaw();
      }
      await running.container.disconnect();
      this.#isCutOff = true;
    });
  }

  reconnect(): Promise<void> {
    return this.#inTurn('reconnected', async () => {
      if (!this.#isCutOff) return;
      this.#mustRun('reconnected');
      await this.#warm.running.container.connect();
      this.#isCutOff = false;
    });
  }

  get #isDown(): boolean {
    return this.#state === 'stopped' || this.#state === 'killed';
  }

  async #end(state: 'stopped' | 'killed'): Promise<number> {
    if (this.#isDown) return 0;
    const { running, engine, container, spec } = this.#warm;
    await this.#unpause();
    // An engine that has hung must still be stopped, so a time-out here is ignored.
    await withDeadline(engine.persist?.() ?? Promise.resolve(), PERSIST_TIMEOUT_MS, '').catch(() => {});
    const queued = await this.#leasedEngine.freeze(state, { dropsQueues: !spec.durable });
    this.#state = state;
    await (state === 'killed' ? running.container.kill() : running.container.stop());
    await running.ended();
    container.closeSockets();
    return spec.durable ? 0 : queued;
  }

  async #unpause(): Promise<void> {
    if (this.#state !== 'paused') return;
    await this.#warm.running.container.unpause();
    this.#state = 'running';
    this.#leasedEngine.thaw();
  }

  #mustRun(outcome: string): void {
    if (this.#state === 'running') return;
    throw new TestkitError('BAD_ARGUMENT', `"${this.#name}" cannot be ${outcome} while it is ${this.#state}.`);
  }

  #inTurn<T>(outcome: string, work: () => Promise<T>): Promise<T> {
    return this.#turns.take(() => {
      const { running } = this.#warm;
      const refusal = `"${this.#name}" cannot be ${outcome}`;
      if (this.#sandbox.isSwarm && outcome !== 'killed') {
        throw new TestkitError('UNSUPPORTED', `${refusal} on a Swarm. Run this test on one host.`);
      }
      // A restart must not hide a crash that the test did not cause.
      if (running.hasEnded && !this.#isDown) {
        const heading = `${refusal}: it ${running.endReason}.`;
        throw new TestkitError('ENGINE_FAILED', [heading, ...running.lastLines(20)].join('\n  '));
      }
      this.wasUsed = true;
      return work();
    });
  }
}
