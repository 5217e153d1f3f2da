import { Check } from '../cluster/check/check';
import { Closing } from '../cluster/check/closing';
import { describeEnd, endsOf, isLoss, type Observation } from '../cluster/state/observation';
import type { CheckLimits } from '../cluster/state/options';
import { TestkitError } from '../common/errors';
import { monotonicMs } from '../common/real-time';
import { listed } from '../common/text';
import type { Scene } from '../flowtest/step';
import { insideOf } from './recording';

/** As a last look, it passes over damage that it has shown. But it holds back no source, and never stops early. */
class Resting extends Closing {
  isLate = false;
  deadline = Infinity;

  override async holdGenerators(observations: readonly Observation[]): Promise<Observation[]> {
    return [...observations];
  }

  override isEndless(): boolean {
    return (this.isLate ||= monotonicMs() > this.deadline);
  }
}

/** Waits until the flow is quiet. A loss or a logged error does not end the wait, since the other side may have it too. */
export async function comeToRest(scene: Scene, limits: CheckLimits & { readonly timeoutMs: number }): Promise<void> {
  const { state, deployed } = insideOf(scene);
  const closing = new Resting(state, limits.timeoutMs);
  closing.deadline = monotonicMs() + limits.timeoutMs;
  const goal = { atLeast: false, closing, judge: async () => ({}) };
  for (const { id } of deployed.index.graph.components) deployed.named(id);
  await state.run('compare', async ({ files }) => {
    for (;;) {
      const { pass } = await Check.run(state, files, goal, limits);
      if (state.damage !== undefined) throw new TestkitError('ENGINE_FAILED', `${state.damage}.`);
      if (pass && !closing.isLate) return;
      if (!closing.isEndless()) continue;
      const ends = deployed.lastSnapshot ? endsOf({ deployed, snapshot: deployed.lastSnapshot }) : [];
      const queued = ends.filter((end) => !isLoss(end) && end.fate !== 'ended').map(describeEnd);
      const cause = queued.length > 0 ? listed(queued) : 'a source may never stop';
      throw new TestkitError('TIMEOUT', `The flow did not come to rest in ${limits.timeoutMs / 1000} s: ${cause}.`);
    }
  });
}
