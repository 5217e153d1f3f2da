import type { Extension, FlowGraph, ParameterNode } from './graph';

/** A `#{name}`, with any number of `#` before it: each pair stands for one literal `#`. */
const REFERENCE = /(?<!#)(#+)\{([^{}]*)\}/g;

/** Replaces each reference by what `valueOf` gives for its name, and undoes the `##{` escapes. */
export function replaceParameterReferences(text: string, valueOf: (name: string) => string): string {
  return text.replace(REFERENCE, (_, hashes: string, inner: string) => {
    const literal = '#'.repeat(hashes.length >> 1);
    return literal + (hashes.length % 2 === 0 ? `{${inner}}` : valueOf(inner.replace(/^'(.*)'$/s, '$1')));
  });
}

export function parameterReferences(text: string): string[] {
  const names: string[] = [];
  replaceParameterReferences(text, (name) => String(names.push(name)));
  return names;
}

/** The parameters that a group's components see, inherited ones included. */
export function parametersOf(graph: FlowGraph, groupId: string): ReadonlyMap<string, ParameterNode> {
  const known = scopes.get(graph) ?? new Map<string, ReadonlyMap<string, ParameterNode>>();
  const parameters =
    known.get(groupId) ?? parametersIn(graph, graph.groups.find(({ id }) => id === groupId)?.parameterContext);
  scopes.set(graph, known.set(groupId, parameters));
  return parameters;
}

const scopes = new WeakMap<FlowGraph, Map<string, ReadonlyMap<string, ParameterNode>>>();

/** The parameters of a context, inherited ones included. */
export function parametersIn(graph: FlowGraph, contextName: string | undefined): Map<string, ParameterNode> {
  const parameters = new Map<string, ParameterNode>();
  const visited = new Set<string>();
  const visit = (name: string | undefined): void => {
    const context = graph.parameterContexts.find((each) => each.name === name);
    if (!context || visited.has(context.name)) return;
    visited.add(context.name);
    for (const parameter of context.parameters)
      if (!parameters.has(parameter.name)) parameters.set(parameter.name, parameter);
    context.inherits.forEach(visit);
  };
  visit(contextName);
  return parameters;
}

/** The text with the values that a group's parameters have. */
export function withParameterValues(text: string, graph: FlowGraph, groupId: string): string {
  return replaceParameterReferences(text, (name) => parametersOf(graph, groupId).get(name)?.value ?? '');
}

/** A property with its parameters filled in. Empty if it is not set. */
export function propertyText(node: Extension, graph: FlowGraph, property: string): string {
  return withParameterValues(node.properties[property] ?? '', graph, node.groupId);
}
