import { TestkitError } from '../../common/errors';
import { didYouMean, quoted } from '../../common/suggest';
import type { FlowGraph, GroupNode, ParameterNode } from '../graph';
import { parametersIn, parametersOf } from '../parameters';
import { parameterOf, type ParameterValue } from '../parts';
import { enableUsedServices, parameterUses } from './usage';
import { extensionsOf } from '../extensions';

export const ADDED_CONTEXT = 'Test parameters';

/** Sets each parameter or variable wherever the flow has it, and adds those that the flow only refers to. */
export function withParameters(graph: FlowGraph, values: Readonly<Record<string, ParameterValue>>): FlowGraph {
  const given = new Map(Object.entries(values).map(([name, value]) => [name, parameterOf(name, value)]));
  const references = extensionsOf(graph).flatMap((node) =>
    parameterUses(node).map(({ name, subject }) => ({
      name,
      groupId: node.groupId,
      sensitive: node.sensitiveProperties?.includes(subject),
    })),
  );
  checkNames(
    graph,
    [...given.keys()],
    references.map(({ name }) => name),
  );

  const contexts = new Map(
    graph.parameterContexts.map((context) => [
      context.name,
      {
        ...context,
        parameters: context.parameters.map((old) => {
          const next = given.get(old.name);
          return next ? { ...next, sensitive: next.sensitive || old.sensitive } : old;
        }),
      },
    ]),
  );
  const groups = new Map(graph.groups.map((group) => [group.id, withVariables(group, given)]));
  for (const { groupId, name, sensitive = false } of references) {
    const parameter = given.get(name);
    if (!parameter || parametersOf(graph, groupId).has(name)) continue;
    const group = groups.get(groupId)!;
    const contextName = group.parameterContext ?? ADDED_CONTEXT;
    const context = contexts.get(contextName) ?? { name: contextName, inherits: [], parameters: [] };
    if (!context.parameters.some((each) => each.name === name)) {
      context.parameters.push({ ...parameter, sensitive: parameter.sensitive || sensitive });
    }
    contexts.set(contextName, context);
    groups.set(groupId, { ...group, parameterContext: contextName });
  }
  return enableUsedServices({ ...graph, groups: [...groups.values()], parameterContexts: [...contexts.values()] });
}

/** Sets parameters in one context. One that the context only inherits is overridden there, and stays as it is elsewhere. */
export function withContextParameters(
  graph: FlowGraph,
  contextName: string,
  values: Readonly<Record<string, ParameterValue>>,
): FlowGraph {
  const context = graph.parameterContexts.find(({ name }) => name === contextName);
  if (!context) {
    const names = graph.parameterContexts.map(({ name }) => name);
    const hint = didYouMean(contextName, names) || ` It has ${quoted(names) || 'none'}.`;
    throw new TestkitError('BAD_ARGUMENT', `The flow has no parameter context "${contextName}".${hint}`);
  }
  const visible = parametersIn(graph, contextName);
  const parameters = new Map(context.parameters.map((each) => [each.name, each]));
  for (const [name, value] of Object.entries(values)) {
    const old = visible.get(name);
    if (!old) {
      const hint = didYouMean(name, [...visible.keys()]) || ` It has ${quoted(visible.keys()) || 'none'}.`;
      throw new TestkitError('BAD_ARGUMENT', `The context "${contextName}" has no parameter "${name}".${hint}`);
    }
    const next = parameterOf(name, value);
    parameters.set(name, { ...next, sensitive: next.sensitive || old.sensitive });
  }
  const changed = { ...context, parameters: [...parameters.values()] };
  const parameterContexts = graph.parameterContexts.map((each) => (each === context ? changed : each));
  return enableUsedServices({ ...graph, parameterContexts });
}

function withVariables(group: GroupNode, given: ReadonlyMap<string, ParameterNode>): GroupNode {
  if (!group.variables) return group;
  const entries = Object.entries(group.variables).map(([name, value]) => {
    if (given.get(name)?.sensitive) {
      throw new TestkitError(
        'BAD_ARGUMENT',
        `"${name}" is a variable of this flow, and a variable cannot be a Secret.`,
      );
    }
    return [name, given.get(name)?.value ?? value] as const;
  });
  return { ...group, variables: Object.fromEntries(entries) };
}

/** A misspelled name would leave the exported value in force, and the test would not say what it seems to. */
function checkNames(graph: FlowGraph, names: readonly string[], referenced: readonly string[]): void {
  const known = new Set([
    ...graph.parameterContexts.flatMap(({ parameters }) => parameters.map(({ name }) => name)),
    ...graph.groups.flatMap(({ variables = {} }) => Object.keys(variables)),
    ...referenced,
  ]);
  const unknown = names.find((name) => !known.has(name));
  if (unknown === undefined) return;
  const hint = didYouMean(unknown, [...known]) || ` It has ${quoted(known) || 'none'}.`;
  throw new TestkitError('BAD_ARGUMENT', `The flow has no parameter "${unknown}".${hint}`);
}
