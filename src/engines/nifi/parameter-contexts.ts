import { isDeepStrictEqual } from 'node:util';
import type { FlowGraph } from '../../flow/graph';
import type { Entity } from './entities';
import type { Rest } from './rest';

type Context = Entity<{ readonly inheritedParameterContexts?: readonly { readonly id: string }[] }>;

/** Whether `setParameters` can make the one flow of the other. NiFi reads a parameter in a setting, such as a schedule, only on import. */
export function differOnlyInValues(first: FlowGraph, second: FlowGraph): boolean {
  const withoutValues = (graph: FlowGraph): object => ({
    ...graph,
    parameterContexts: graph.parameterContexts.map((context) => ({
      ...context,
      parameters: context.parameters.map((each) => ({ ...each, value: Boolean(each.value) || each.value })),
    })),
  });
  const settings = (): string =>
    JSON.stringify(first, (key, value: unknown) => (key === 'properties' ? undefined : value));
  return isDeepStrictEqual(withoutValues(first), withoutValues(second)) && !settings().includes('#{');
}

/** For a flow that is stopped, with its services disabled. */
export async function setParameters(rest: Rest, from: FlowGraph, to: FlowGraph): Promise<void> {
  for (const [at, { name, parameters }] of to.parameterContexts.entries()) {
    const changed = parameters.filter(
      ({ value }, index) => value !== from.parameterContexts[at]!.parameters[index]!.value,
    );
    // NiFi makes no context that no group uses.
    const context = changed.length > 0 && (await contextsIn(rest)).find(({ component }) => component.name === name);
    if (!context) continue;
    const { id, revision } = context;
    const { inheritedParameterContexts } = context.component;
    const entities = changed.map(({ name, value, sensitive }) => ({ parameter: { name, value, sensitive } }));
    const component = { id, inheritedParameterContexts, parameters: entities };
    await rest.call('PUT', `/parameter-contexts/${id}`, { id, revision, component });
  }
}

/** Parameter contexts are global, and on the next import of the same name the old values would win. */
export async function removeParameterContexts(rest: Rest): Promise<void> {
  let parameterContexts = await contextsIn(rest);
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

async function contextsIn(rest: Rest): Promise<Context[]> {
  return (await rest.get<{ parameterContexts: Context[] }>('/flow/parameter-contexts')).parameterContexts;
}
