import { outletKey } from '../../flow/runtime';
import type { ClusterState } from '../state/cluster-state';
import { historyOf } from '../state/history';
import { describeEnd, endsOf, isLoss, lossKey, type FlowFileEnd, type Observation } from '../state/observation';
import { errorKey, ErrorWatch, type StrayError } from './errors';
import type { Goal } from './goal';
import type { Findings } from './verdict';

/** How the agent in NiFi logs that a stateless group has rolled back. */
const ROLLBACK = /^Rolled back (a|the) transaction\b.*, because /;

/** Finds, for one check, what fails it whatever the output is: deaths, losses and stray errors. */
export class DamageWatch {
  /** Those of the last look at the errors. */
  errors: readonly StrayError[] = [];
  readonly #state: ClusterState;
  readonly #goal: Goal;
  readonly #errorWatch: ErrorWatch;

  constructor(state: ClusterState, goal: Goal) {
    this.#state = state;
    this.#goal = goal;
    this.#errorWatch = new ErrorWatch(historyOf(state));
  }

  /** A death, a problem that was reported, or a loss. */
  find(observations: readonly Observation[]): string | undefined {
    const { damage } = this.#state;
    if (damage !== undefined && this.#counts(damage)) return damage;
    const loss = lossesIn(observations).find(
      (end) => !isReceivedBy(this.#goal, end) && this.#counts(lossKey(end)) && !this.#wasReceived(end),
    );
    return loss && describeEnd(loss);
  }

  /** `mayEnd` says that a verdict is near, so that a log is worth a query. */
  async findErrors(
    observations: readonly Observation[],
    mayEnd: boolean,
  ): Promise<Pick<Findings, 'damage' | 'openError'>> {
    const found = await this.#errorWatch.find(observations, mayEnd);
    const counts = (error: StrayError): boolean => this.#counts(errorKey(error));
    const [certain, open] = [found.certain.filter(counts).sort(rollbacksFirst), found.open.filter(counts)];
    this.errors = [...certain, ...open];
    return { damage: certain[0] && describeError(certain[0]), openError: open[0] && describeError(open[0]) };
  }

  /** Notes what the test knows once the check has ended, so that disposal does not raise it again. */
  noteShown(observations: readonly Observation[], hasFailed: boolean): void {
    const { shown, received } = historyOf(this.#state);
    const { receives, atLeast } = this.#goal;
    const losses = [
      ...lossesIn(observations),
      ...(receives ? [{ deployment: receives.deployed.name, ...receives.outlet }] : []),
    ];
    if (hasFailed) {
      for (const key of [...losses.map(lossKey), ...this.errors.map(errorKey), this.#state.damage ?? []].flat())
        shown.add(key);
      return;
    }
    // An at-least check leaves FlowFiles on their way, and stands for all that comes of the input so far.
    const inputVersion = atLeast ? this.#state.inputVersion : undefined;
    for (const loss of losses) received.set(lossKey(loss), { count: this.#countAt(loss), inputVersion });
  }

  #wasReceived(loss: FlowFileEnd): boolean {
    const seen = this.#goal.closing && historyOf(this.#state).received.get(lossKey(loss));
    return !!seen && (seen.inputVersion === this.#state.inputVersion || this.#countAt(loss) <= seen.count);
  }

  #countAt({ deployment, componentId, relationship = '' }: Parameters<typeof lossKey>[0]): number {
    return this.#state.deployments.find(({ name }) => name === deployment)!.countAt({ componentId, relationship });
  }

  /** Every check of the test's fails on old damage too. Only the last look passes over it. */
  #counts(key: string): boolean {
    return this.#goal.closing === undefined || !historyOf(this.#state).shown.has(key);
  }
}

function lossesIn(observations: readonly Observation[]): FlowFileEnd[] {
  return observations.flatMap(endsOf).filter(isLoss);
}

function rollbacksFirst(first: StrayError, second: StrayError): number {
  return Number(ROLLBACK.test(second.message)) - Number(ROLLBACK.test(first.message));
}

function describeError({ component, deployment, message }: StrayError): string {
  if (ROLLBACK.test(message)) return `the stateless group ${component} rolled back a transaction`;
  return `${component ?? `"${deployment}"`} logged an error that no failed FlowFile accounts for`;
}

function isReceivedBy(
  { receives }: Goal,
  { deployment, componentId, relationship = '', afterwards }: FlowFileEnd,
): boolean {
  const outlets = afterwards?.passed ?? [{ componentId, relationship }];
  return deployment === receives?.deployed.name && outlets.map(outletKey).includes(outletKey(receives.outlet));
}
