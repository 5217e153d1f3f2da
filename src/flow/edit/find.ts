import { groupBy } from '../../common/collections';
import { TestkitError } from '../../common/errors';
import { checkKind, TEXT } from '../../common/options';
import { didYouMean } from '../../common/suggest';
import type { ComponentNode, FlowGraph, GroupNode, ServiceNode } from '../graph';

const MAX_LISTED = 30;

export type NamedNode = ComponentNode | ServiceNode | GroupNode;
type PathOf = (node: NamedNode) => string;

/** The processor, port or funnel with this name, path (`Group/Sub/Name`, or any tail of it) or id. */
export function findComponent(graph: FlowGraph, nameOrPath: string): ComponentNode {
  return finderOf(graph, graph.components, 'component')(nameOrPath);
}

/** Finds any nodes by name, path or id, indexed for many searches. `noun` says what the nodes are, for the error. */
export function finderOf<T extends NamedNode>(
  graph: FlowGraph,
  nodes: readonly T[],
  noun: string,
): (wanted: string) => T {
  const pathOf = pathsIn(graph);
  const rootName = graph.groups[0]?.name ?? '';
  const ids = groupBy(nodes, ({ id }) => id);
  const fullPaths = groupBy(nodes, (node) => `/${pathOf(node)}`);
  const aliases = nodes.flatMap((node) => [...new Set([node.name, pathOf(node)])].map((name) => ({ name, node })));
  const names = groupBy(aliases, ({ name }) => name);
  return (wanted) => {
    checkKind(`The name of a ${noun}`, wanted, TEXT);
    // A name may itself hold a slash, so paths are compared as text and never split.
    const matches =
      ids.get(wanted) ??
      fullPaths.get(wanted) ??
      names.get(wanted)?.map(({ node }) => node) ??
      ids.get(/ \(([^()]+)\)$/.exec(wanted)?.[1] ?? '') ??
      nodes.filter((node) => wanted.includes('/') && `/${rootName}/${pathOf(node)}`.endsWith(`/${wanted}`));
    if (matches.length === 1) return matches[0]!;
    throw matches.length > 1 ? ambiguous(matches, pathOf, wanted, noun) : unknown(nodes, pathOf, wanted, noun);
  };
}

function ambiguous(matches: readonly NamedNode[], pathOf: PathOf, wanted: string, noun: string): TestkitError {
  const handles = [...groupBy(matches, pathOf)].flatMap(([path, twins]) => {
    if (twins.length > 1) return twins.map(({ id }) => `"${id}" (${path})`);
    return JSON.stringify(path === wanted ? `/${path}` : path);
  });
  const message = `${JSON.stringify(wanted)} fits more than one ${noun}. Use one of: ${listed(handles)}.`;
  return new TestkitError('BAD_ARGUMENT', message);
}

function unknown(nodes: readonly NamedNode[], pathOf: PathOf, wanted: string, noun: string): TestkitError {
  const paths = [...new Set(nodes.map(pathOf))];
  const hint = didYouMean(wanted, [...nodes.map(({ name }) => name), ...paths]);
  const held = paths.length === 0 ? 'none' : listed(paths.map((path) => JSON.stringify(path)));
  return new TestkitError('BAD_ARGUMENT', `The flow has no ${noun} ${JSON.stringify(wanted)}.${hint} It has: ${held}.`);
}

function listed(items: readonly string[]): string {
  const rest = items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : '';
  return items.slice(0, MAX_LISTED).join(', ') + rest;
}

/** Gives `Group/Sub/Name` for a node of the graph. The root group is not part of a path. */
export function pathsIn(graph: FlowGraph): PathOf {
  const prefixes = new Map<string | undefined, string>();
  for (const { id, name, parentId } of graph.groups) {
    prefixes.set(id, parentId === undefined ? '' : `${prefixes.get(parentId) ?? ''}${name}/`);
  }
  return (node) => (prefixes.get('groupId' in node ? node.groupId : node.parentId) ?? '') + node.name;
}
