import { poll } from '../../common/poll';
import type { Entity } from './entities';
import { STEP_TIMEOUT_MS, type ImportedFlow } from './imported-flow';
import { disarmRemoteGroup } from './remote-groups';
import { refusal, type Rest } from './rest';

/**
 * A flow is hung once NiFi has refused a step this often, which takes about 4 s on an idle machine. A loaded machine
 * slows NiFi's answers as much as its processors, so a limit in seconds would take a healthy flow for a hung one.
 */
const MOST_REFUSALS = 80;

/** Stops a flow and deletes it, with its queues and parameter contexts. `unblock` frees threads that wait. Rejects if one will not end. */
export async function removeFlow(flow: ImportedFlow, wasStarted: boolean, unblock: () => Promise<void>): Promise<void> {
  const { rest, id, graph } = flow;
  // NiFi answers 409 until the step before has taken effect.
  const insist = (step: () => Promise<unknown>): Promise<boolean> => {
    let refusals = 0;
    const isFinal = (error: unknown): boolean => refusal(error, 409) === undefined || ++refusals > MOST_REFUSALS;
    const attempt = (): Promise<boolean> =>
      step().then(
        () => true,
        (error: unknown) => (isFinal(error) ? Promise.reject(error) : unblock().then(() => false)),
      );
    return poll(attempt, STEP_TIMEOUT_MS, () => 'The flow did not stop.');
  };

  if (wasStarted) await flow.setRunning(false);
  await Promise.all(graph.remoteGroups.map((group) => insist(() => disarmRemoteGroup(flow, flow.nifiId(group.id)))));
  if (graph.services.length > 0) {
    const path = `/flow/process-groups/${id}/controller-services`;
    await insist(() => rest.call('PUT', path, { id, state: 'DISABLED' }));
  }
  // A thread that ends late may queue one more FlowFile, so each attempt empties the queues anew.
  await insist(async () => {
    if (wasStarted) await emptyQueues(rest, id);
    await flow.delete();
  });
  if (graph.parameterContexts.length > 0) await removeParameterContexts(rest);
}

/** NiFi deletes the request together with the queues, so we need not. */
async function emptyQueues(rest: Rest, groupId: string): Promise<void> {
  await rest.call('POST', `/process-groups/${groupId}/empty-all-connections-requests`);
}

/** Parameter contexts are global, and on the next import of the same name the old values would win. */
async function removeParameterContexts(rest: Rest): Promise<void> {
  type Context = Entity<{ readonly inheritedParameterContexts?: readonly { readonly id: string }[] }>;
  let { parameterContexts } = await rest.get<{ parameterContexts: Context[] }>('/flow/parameter-contexts');
  while (parameterContexts.length > 0) {
    const inherited = new Set(
      parameterContexts.flatMap(({ component }) => component.inheritedParameterContexts ?? []).map(({ id }) => id),
    );
    for (const { id, revision } of parameterContexts.filter((context) => !inherited.has(context.id))) {
      await rest.call('DELETE', `/parameter-contexts/${id}?version=${revision.version}`);
    }
    parameterContexts = parameterContexts.filter((context) => inherited.has(context.id));
  }
}
