import { posix } from 'node:path';
import { isFailure } from '../../catalog/failures';
import { readsFiles } from '../../catalog/file-processors';
import { flowPathsOf } from '../../catalog/flow-paths';
import { knownRelationships, knownTypes } from '../../catalog/known-types';
import { propertyValue } from '../../catalog/property-history';
import { mainRelationship } from '../../catalog/traits';
import { byId, groupBy } from '../../common/collections';
import { TestkitError } from '../../common/errors';
import { fedComponents } from '../../flow/flow-index';
import { isProcessor, simpleName, type ComponentNode, type FlowGraph } from '../../flow/graph';

export interface FirstSteps {
  /** Absent where a generator makes the input. */
  readonly input?: { readonly send: string } | { readonly put: string } | { readonly port: number };
  readonly expect: { readonly name: string; readonly relationship?: string };
}

/** Feeds the flow's longest way that takes no failure, and looks at its end. */
export function firstStepsOf(graph: FlowGraph, nameOf: (id: string) => string): FirstSteps {
  const running = graph.components.filter((node) => !('disabled' in node && node.disabled));
  const components = byId(running);
  const fed = fedComponents(graph.connections);
  const outgoing = groupBy(graph.connections, ({ sourceId }) => sourceId);
  const mainOf = (node: ComponentNode): string | undefined =>
    isProcessor(node) ? mainRelationship(node, knownRelationships(node, graph)) : undefined;
  const wayFrom = (start: ComponentNode): ComponentNode[] => {
    const way = new Set([start]);
    for (const node of way) {
      const main = mainOf(node);
      const onward = (outgoing.get(node.id) ?? []).filter(
        ({ destinationId, relationships }) =>
          components.has(destinationId) &&
          !way.has(components.get(destinationId)!) &&
          (!isProcessor(node) || relationships.some((name) => !isFailure(node, name))),
      );
      const next = main === undefined ? onward[0] : onward.find(({ relationships }) => relationships.includes(main));
      if (next) way.add(components.get(next.destinationId)!);
    }
    return [...way];
  };
  // The funnel that keeps a cut connection has no name that the user knows.
  const known = running.filter(
    ({ id, kind, name }) => kind !== 'funnel' || !name.startsWith('Input of ') || fed.has(id),
  );
  const starts = known.filter(({ id }) => !fed.has(id));
  const ways = (starts.length > 0 ? starts : known.slice(0, 1)).map(wayFrom).sort((a, b) => b.length - a.length);
  const [way = []] = ways;
  const [first, second] = way;
  const last = way.at(-1);
  if (!first || !last)
    throw new TestkitError('BAD_ARGUMENT', 'The flow has no component, so there is nothing to test.');

  const relationships = isProcessor(last) && mainOf(last) === undefined ? knownRelationships(last, graph) : [];
  const relationship = relationships.find((name) => isProcessor(last) && !isFailure(last, name));
  const expect = { name: nameOf(last.id), relationship };
  if (!isProcessor(first)) return { input: { send: nameOf(first.id) }, expect };
  if (simpleName(first.type).startsWith('Generate')) return { expect };
  // HandleHttpResponse can answer only a FlowFile that came from a real request.
  const port = simpleName(first.type) === 'HandleHttpRequest' && Number(propertyValue(first, graph, 'Listening Port'));
  if (port) return { input: { port }, expect };
  const path = readsFiles(first) ? flowPathsOf(graph).find(({ node }) => node.id === first.id) : undefined;
  if (path)
    return {
      input: {
        put:
          path.value === path.folder || /Director/i.test(path.property)
            ? posix.join(path.folder, 'sample')
            : path.value,
      },
      expect,
    };
  const target = knownTypes().processor(first)?.input === 'forbidden' ? second : first;
  return { input: target && { send: nameOf(target.id) }, expect };
}
