import { historyOf } from '../cluster/state/history';
import { internalsOf } from '../cluster/state/internals';
import type { CheckLimits } from '../cluster/state/options';
import type { TestCluster } from '../cluster/test-cluster';
import { codeOf, messageOf } from '../common/errors';
import type { Outlet } from '../flow/runtime';
import type { Settings } from '../flowtest/keys';
import { clusterFor, deploy } from '../flowtest/run-test';
import type { Scene, Step } from '../flowtest/step';
import type { ExportedFlow } from '../formats/load';
import { fact, insideOf, record, type Item, type Recording } from './recording';
import { comeToRest } from './rest';

/** One side of one case. */
export interface Side {
  readonly flow: ExportedFlow;
  readonly settings: Settings;
  /** Runs before the flow is deployed. */
  readonly prepare?: (cluster: TestCluster) => Promise<void>;
  readonly steps: readonly Step[];
  /** For the wait after the last step, unless that step is an expectation. */
  readonly limits?: CheckLimits;
}

/** The engine refused the flow, or the test names what the flow lacks. */
export interface Refused {
  readonly refusal: string;
  readonly isInvalid: boolean;
}

/** What these steps look at is in every recording, so their expected values are not needed. */
const RECORDED = /^expect(Output|Requests)?$/;

/** Runs the steps. An expectation only waits for the flow to come to rest. It rejects if nothing is known of the flow. */
export async function runSide(side: Side, timeoutMs: number): Promise<Recording | Refused> {
  const cluster = clusterFor(side.settings);
  const { state } = internalsOf(cluster)!;
  try {
    await side.prepare?.(cluster);
    return await play(await deploy(cluster, side.flow, side.settings), side, timeoutMs);
  } catch (error) {
    const message = state.secrets.mask(messageOf(error));
    const isInvalid = codeOf(error) === 'INVALID_FLOW';
    if (isInvalid || codeOf(error) === 'BAD_ARGUMENT') return { refusal: message, isInvalid };
    throw new Error(message, { cause: error });
  } finally {
    // A cluster with a check under way takes no last look, which would fail the process for a loss that is evidence here.
    historyOf(state).checks++;
    await cluster.dispose();
  }
}

async function play(scene: Scene, { steps, limits: own }: Side, timeoutMs: number): Promise<Recording> {
  const watched: Outlet[] = [];
  const outcomes: Item[] = [];
  let limits = { ...own, timeoutMs };
  for (const step of steps) {
    if (!step.expects) {
      await step.run(scene);
      continue;
    }
    const values = (step.values['expectOutput'] ?? step.values) as CheckLimits & {
      expect?: string;
      relationship?: string;
    };
    const { waiting = own?.waiting, maxSkip = own?.maxSkip } = values;
    limits = { waiting, maxSkip, timeoutMs: Math.max(timeoutMs, values.timeoutMs ?? 0) };
    if (values.expect !== undefined) watched.push(insideOf(scene).outletOf(values.expect, values.relationship));
    if (step !== steps.at(-1) || !RECORDED.test(step.verb)) await comeToRest(scene, limits);
    if (!RECORDED.test(step.verb)) outcomes.push(await outcomeOf(step, scene));
  }
  await comeToRest(scene, limits);
  return insideOf(scene).state.run('compare', () => record(scene, watched, outcomes));
}

async function outcomeOf(step: Step, scene: Scene): Promise<Item> {
  const outcome = await step.run(scene).then(
    () => 'passes',
    (error: unknown) => (codeOf(error) === 'CHECK_FAILED' ? 'fails' : Promise.reject(error)),
  );
  return fact('step', `${step.verb} at ${step.place}`, { attributes: { outcome } });
}
