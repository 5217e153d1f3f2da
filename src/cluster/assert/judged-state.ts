import { codeOf } from '../../common/errors';
import { ClusterState, type OpenSandbox } from '../state/cluster-state';
import { historyOf } from '../state/history';
import { announce } from './events';
import { reportIgnoredResults, takeLastLook } from './last-look';

/** The state of a cluster that keeps a history of the test's calls, and takes a last look before it is disposed. */
export class JudgedState extends ClusterState {
  #disposal: Promise<void> | undefined;

  override run<T>(call: string, work: (open: OpenSandbox) => Promise<T>, caller = new Error()): Promise<T> {
    if (this.#disposal) return this.#disposal.then(() => super.run(call, work, caller));
    const history = historyOf(this);
    const running = super.run(call, work, caller).catch((error: unknown) => {
      if (this.death && codeOf(error) === 'ENGINE_FAILED') history.shown.add(this.damage!);
      throw error;
    });
    return history.follow(call, running);
  }

  override dispose(): Promise<void> {
    let isPostponed = false;
    if (!this.#disposal) announce({ kind: 'ending', state: this, postpone: () => (isPostponed = true) });
    if (isPostponed) return Promise.resolve();
    if (!this.#disposal) reportIgnoredResults(this);
    return (this.#disposal ??= needsLastLook(this) ? takeLastLook(this).then(() => super.dispose()) : super.dispose());
  }
}

function needsLastLook(state: ClusterState): boolean {
  const { lastCheck, isAsChecked, hasSideDoor, hasFault, checks, calls } = historyOf(state);
  const isProven = lastCheck?.outcome === 'exact pass' && isAsChecked && !hasSideDoor && state.damage === undefined;
  // A test that ends in the middle of a call has failed already, and one that killed an engine knows that it is dead.
  const isCutShort = checks > 0 || (calls > 0 && state.isBusy) || (state.death !== undefined && hasFault);
  return !isProven && !isCutShort && state.deployments.some(({ isRunning }) => isRunning);
}
