import { TestkitError } from '../../common/errors';
import { poll } from '../../common/poll';
import { STEP_TIMEOUT_MS, type ImportedFlow } from './imported-flow';
import { removeParameterContexts } from './parameter-contexts';
import { refusal } from './rest';

/**
 * A flow is hung once NiFi has refused a step this often, which takes about 4 s on an idle machine. A loaded machine
 * slows NiFi's answers as much as its processors, so a limit in seconds would take a healthy flow for a hung one.
 */
const MOST_REFUSALS = 100;
const REFUSALS_TO_UNBLOCK = 5;

/** Frees the threads of a stopping flow that wait for something. */
type Unblock = () => Promise<void>;

/** Asks NiFi to stop a flow, and to disable its services. */
export async function stopFlow(flow: ImportedFlow, wasStarted: boolean, unblock: Unblock): Promise<void> {
  const { rest, id, graph } = flow;
  if (wasStarted) await flow.setRunning(false);
  if (graph.services.length === 0) return;
  // NiFi answers 409 until the processors have stopped.
  const disable = (): Promise<boolean> =>
    rest.call('PUT', `/flow/process-groups/${id}/controller-services`, { id, state: 'DISABLED' }).then(
      () => true,
      (error: unknown) => (refusal(error, 409) === undefined ? Promise.reject(error) : false),
    );
  await insist(disable, unblock);
}

/** Deletes a flow that was asked to stop, with its queues and parameter contexts. */
export async function removeFlow({ agent, rest, id, graph }: ImportedFlow, unblock: Unblock): Promise<void> {
  await insist(() => agent.ask<boolean>('Remove', id), unblock);
  if (graph.parameterContexts.length > 0) await removeParameterContexts(rest);
}

/** Repeats a step until NiFi is ready for it. Rejects if a thread will not end. */
export async function insist(isDone: () => Promise<boolean>, unblock: Unblock): Promise<void> {
  const stuck = (): string => 'The flow did not stop.';
  let refusals = 0;
  const attempt = async (): Promise<boolean> => {
    if (await isDone()) return true;
    if (++refusals > MOST_REFUSALS) throw new TestkitError('TIMEOUT', stuck());
    if (refusals % REFUSALS_TO_UNBLOCK === 0) await unblock();
    return false;
  };
  await poll(attempt, STEP_TIMEOUT_MS, stuck);
}
