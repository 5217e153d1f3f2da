import { TestkitError } from '../../common/errors';
import { checkOptions } from '../../common/options';
import type { Faults } from '../../sandbox/sandbox';
import { counted } from '../../common/text';
import type { DeployedFlow } from '../state/deployed-flow';
import type { ClusterState } from '../state/cluster-state';
import { historyOf } from '../state/history';

/** The options of `stop`, `kill` and `restart`. */
export interface StopOptions {
  /** Without `durable`, queued FlowFiles are lost with the engine, and later checks fail unless this is set. */
  readonly allowLoss?: boolean;
}

/** What a test can do to a deployment's container. `Deployment` describes each call. */
export class FaultControls {
  readonly #state: ClusterState;
  readonly #deployed: DeployedFlow;
  #isKilled = false;

  constructor(state: ClusterState, deployed: DeployedFlow) {
    this.#state = state;
    this.#deployed = deployed;
  }

  stop(options: StopOptions): Promise<void> {
    return this.#fault('stop', (faults) => this.#stop(faults, options));
  }

  kill(options: StopOptions): Promise<void> {
    const { faults, container } = this.#deployed;
    historyOf(this.#state).hasFault = true;
    if (!faults) return this.#state.run('kill', () => container.kill());
    return this.#fault('kill', async () => {
      await this.#end(() => faults.kill(), 'killed', options);
      this.#isKilled = true;
    });
  }

  start(): Promise<void> {
    return this.#fault('start', (faults) => {
      this.#forgiveKill();
      return faults.start();
    });
  }

  restart(options: StopOptions): Promise<void> {
    return this.#fault('restart', (faults) => this.#stop(faults, options).then(() => faults.start()));
  }

  pause(): Promise<void> {
    return this.#fault('pause', (faults) => faults.pause());
  }

  unpause(): Promise<void> {
    return this.#fault('unpause', (faults) => faults.unpause());
  }

  disconnect(): Promise<void> {
    return this.#fault('disconnect', (faults) => faults.disconnect());
  }

  reconnect(): Promise<void> {
    return this.#fault('reconnect', (faults) => faults.reconnect());
  }

  async #stop(faults: Faults, options: StopOptions): Promise<void> {
    await this.#end(() => faults.stop(), 'stopped', options);
    this.#forgiveKill();
  }

  async #end(end: () => Promise<number>, outcome: string, options: StopOptions): Promise<void> {
    checkOptions('A stop or a kill', options, ['allowLoss']);
    const lost = await end();
    if (lost === 0 || options.allowLoss) return;
    this.#state.reportProblem(
      `"${this.#deployed.name}" had ${counted(lost, 'FlowFile')} queued when it was ${outcome}, and keeps no queues ` +
        'across a restart. Deploy it with { durable: true }, or pass { allowLoss: true }',
    );
  }

  #forgiveKill(): void {
    if (this.#isKilled) this.#state.revive(this.#deployed.name);
    this.#isKilled = false;
  }

  /** A fault counts as input, so that no check finds the cluster quiet meanwhile. */
  #fault(call: string, work: (faults: Faults) => Promise<void>): Promise<void> {
    return this.#state.run(call, () => {
      const { faults } = this.#deployed;
      if (!faults) throw new TestkitError('UNSUPPORTED', `${call} needs a container. Use a DockerTestCluster.`);
      historyOf(this.#state).hasFault = true;
      return this.#state.input(() => work(faults));
    });
  }
}
