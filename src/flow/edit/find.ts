import { TestkitError } from '../../common/errors';
import { checkKind, TEXT } from '../../common/options';
import { didYouMean } from '../../common/suggest';
import type { ComponentNode, FlowGraph, GroupNode, ServiceNode } from '../graph';
import { groupBy } from '../../common/collections';

const MAX_LISTED = 30;

export type NamedNode = ComponentNode | ServiceNode | GroupNode;

/** The processor, port or funnel with this name, path (`Group/Sub/Name`, or any tail of it) or id. */
export function findComponent(graph: FlowGraph, nameOrPath: string): ComponentNode {
  return findNode(graph, graph.components, nameOrPath, 'component');
}

/** The same search among any nodes of the graph. `noun` says what they are, for the error. */
export function findNode<T extends NamedNode>(graph: FlowGraph, nodes: readonly T[], wanted: string, noun: string): T {
  checkKind(`The name of a ${noun}`, wanted, TEXT);
  const pathOf = pathsIn(graph);
  const rootName = graph.groups[0]?.name ?? '';
  // A name may itself hold a slash, so paths are compared as text and never split.
  const searches: ((node: T) => boolean)[] = [
    (node) => node.id === wanted,
    (node) => `/${pathOf(node)}` === wanted,
    (node) => node.name === wanted || pathOf(node) === wanted,
    (node) => wanted.includes('/') && `/${rootName}/${pathOf(node)}`.endsWith(`/${wanted}`),
  ];
  const matches = searches.map((search) => nodes.filter(search)).find((found) => found.length > 0) ?? [];
  const [only, ...others] = matches;
  if (only !== undefined && others.length === 0) return only;

  if (only !== undefined) {
    const handles = [...groupBy(matches, pathOf)].flatMap(([path, twins]) => {
      if (twins.length > 1) return twins.map(({ id }) => `"${id}" (${path})`);
      return JSON.stringify(path === wanted ? `/${path}` : path);
    });
    const message = `${JSON.stringify(wanted)} fits more than one ${noun}. Use one of: ${listed(handles)}.`;
    throw new TestkitError('BAD_ARGUMENT', message);
  }
  const paths = [...new Set(nodes.map(pathOf))];
  const hint = didYouMean(wanted, [...nodes.map(({ name }) => name), ...paths]);
  const held = paths.length === 0 ? 'none' : listed(paths.map((path) => JSON.stringify(path)));
  throw new TestkitError('BAD_ARGUMENT', `The flow has no ${noun} ${JSON.stringify(wanted)}.${hint} It has: ${held}.`);
}

function listed(items: readonly string[]): string {
  const rest = items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : '';
  return items.slice(0, MAX_LISTED).join(', ') + rest;
}

/** Gives `Group/Sub/Name` for a node of the graph. The root group is not part of a path. */
export function pathsIn(graph: FlowGraph): (node: NamedNode) => string {
  const prefixes = new Map<string | undefined, string>();
  for (const { id, name, parentId } of graph.groups) {
    prefixes.set(id, parentId === undefined ? '' : `${prefixes.get(parentId) ?? ''}${name}/`);
  }
  return (node) => (prefixes.get('groupId' in node ? node.groupId : node.parentId) ?? '') + node.name;
}
