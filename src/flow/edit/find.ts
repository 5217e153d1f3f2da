import { types } from 'node:util';
import { groupBy } from '../../common/collections';
import { messageOf, TestkitError } from '../../common/errors';
import { checkKind, checkOptions, RECORD, TEXT, type Kind } from '../../common/options';
import { didYouMean } from '../../common/suggest';
import { simpleName, type ComponentNode, type FlowGraph, type GroupNode, type ServiceNode } from '../graph';

const MAX_LISTED = 30;

export type NamedNode = ComponentNode | ServiceNode | GroupNode;

/**
 * A name, a path or an id; or a type, by its simple name, its full name or a pattern for either.
 * Where only text fits, as in a key, a type is written `type:PutS3Object` or `type:/Kafka/`.
 */
export type Selector = string | { readonly type: string | RegExp };

const TYPE = {
  noun: 'text or a regular expression',
  fits: (value: unknown) => TEXT.fits(value) || types.isRegExp(value),
};

export const SELECTOR: Kind = {
  noun: 'text, or { type }',
  fits: (value) => TEXT.fits(value) || (RECORD.fits(value) && 'type' in (value as object)),
};

export const SELECTORS = {
  noun: 'an array of names',
  fits: (value: unknown): boolean => Array.isArray(value) && value.every(SELECTOR.fits),
};

type PathOf = (node: NamedNode) => string;

/** The processor, port or funnel with this name, path (`Group/Sub/Name`, or any tail of it) or id. */
export function findComponent(graph: FlowGraph, nameOrPath: Selector): ComponentNode {
  return finderOf(graph, graph.components, 'component')(nameOrPath);
}

/** Finds any nodes by name, path or id, indexed for many searches. `noun` says what the nodes are, for the error. */
export function finderOf<T extends NamedNode>(
  graph: FlowGraph,
  nodes: readonly T[],
  noun: string,
): (wanted: Selector) => T {
  const select = selectorOf(graph, nodes, noun);
  return (wanted) => {
    const matches = select(wanted);
    if (matches.length === 1) return matches[0]!;
    throw ambiguous(matches, pathsIn(graph), typeof wanted === 'string' ? wanted : `type:${String(wanted.type)}`, noun);
  };
}

/** As `finderOf`, where a type may stand for several nodes. A name still stands for one. */
export function selectorOf<T extends NamedNode>(
  graph: FlowGraph,
  nodes: readonly T[],
  noun: string,
): (wanted: Selector) => T[] {
  const pathOf = pathsIn(graph);
  const rootName = graph.groups[0]?.name ?? '';
  const ids = groupBy(nodes, ({ id }) => id);
  const fullPaths = groupBy(nodes, (node) => `/${pathOf(node)}`);
  const aliases = nodes.flatMap((node) => [...new Set([node.name, pathOf(node)])].map((name) => ({ name, node })));
  const names = groupBy(aliases, ({ name }) => name);
  return (wanted) => {
    if (!SELECTOR.fits(wanted)) checkKind(`The name of a ${noun}`, wanted, TEXT);
    if (typeof wanted !== 'string') return ofType(nodes, wanted, noun);
    if (isByType(wanted) && !names.has(wanted)) return ofType(nodes, parseType(wanted), noun);
    // A name may itself hold a slash, so paths are compared as text and never split.
    const matches =
      ids.get(wanted) ??
      fullPaths.get(wanted) ??
      names.get(wanted)?.map(({ node }) => node) ??
      ids.get(/ \(([^()]+)\)$/.exec(wanted)?.[1] ?? '') ??
      nodes.filter((node) => wanted.includes('/') && `/${rootName}/${pathOf(node)}`.endsWith(`/${wanted}`));
    if (matches.length === 1) return matches;
    throw matches.length > 1 ? ambiguous(matches, pathOf, wanted, noun) : unknown(nodes, pathOf, wanted, noun);
  };
}

export function isByType(wanted: Selector): boolean {
  return typeof wanted !== 'string' || wanted.startsWith('type:');
}

function parseType(text: string): { type: string | RegExp } {
  const type = text.slice('type:'.length).trim();
  const [, source, flags] = /^\/(.*)\/(i?)$/.exec(type) ?? [];
  try {
    return { type: source === undefined ? type : new RegExp(source, flags) };
  } catch (cause) {
    throw new TestkitError('BAD_ARGUMENT', `"${text}" has no valid pattern: ${messageOf(cause)}`, { cause });
  }
}

/** A mock, and the funnel in the place of a processor, are found by the type that they stand for. */
function ofType<T extends NamedNode>(nodes: readonly T[], wanted: Exclude<Selector, string>, noun: string): T[] {
  checkOptions('A choice by type', wanted, ['type']);
  const { type } = wanted;
  checkKind('A type', type, TYPE);
  const namesOf = (node: { readonly id: string; readonly type?: string; readonly formerType?: string }): string[] => {
    const full = node.formerType ?? node.type;
    return full === undefined ? [] : [simpleName(full), full];
  };
  const fits = (name: string): boolean => (typeof type === 'string' ? name === type : name.search(type) >= 0);
  const matches = nodes.filter((node) => namesOf(node).some(fits));
  if (matches.length > 0) return matches;
  const held = [...new Set(nodes.flatMap((node) => namesOf(node).slice(0, 1)))];
  const hint = `${didYouMean(String(type), held)} Its types are: ${listed(held) || 'none'}.`;
  throw new TestkitError('BAD_ARGUMENT', `The flow has no ${noun} of the type ${String(type)}.${hint}`);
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
