import { types } from 'node:util';
import { TestkitError } from '../../common/errors';
import { SELECTOR, selectorOf, type Selector } from '../../flow/edit/find';
import type { FlowGraph } from '../../flow/graph';
import { statelessGroupsOf } from '../../flow/stateless';

/** The name of a processor, port, service or stateless group whose errors are expected, or a part of an expected error's message. */
export type AllowedError = Selector | { readonly message: string | RegExp };

/** An error fits if it fits each field that is there. */
export interface ErrorFilter {
  readonly componentId?: string;
  readonly message?: string | RegExp;
}

export function errorFilters(allowed: readonly AllowedError[] | AllowedError = [], graph: FlowGraph): ErrorFilter[] {
  return [allowed].flat().flatMap((each): ErrorFilter | ErrorFilter[] => {
    if (SELECTOR.fits(each)) {
      const stateless = statelessGroupsOf(graph);
      const named = [...graph.components, ...graph.services, ...new Set(stateless.values())];
      const nodes = selectorOf(graph, named, 'component')(each as Selector);
      const inside = graph.components.filter(({ groupId }) => nodes.includes(stateless.get(groupId)!));
      return [...nodes, ...inside].map(({ id }) => ({ componentId: id }));
    }
    const message = (each as ErrorFilter | null)?.message;
    if ((typeof message === 'string' && message !== '') || types.isRegExp(message)) return { message };
    throw new TestkitError(
      'BAD_ARGUMENT',
      'Each item of "allowErrors" is the name of a component, or { message } with text or a regular expression.',
    );
  });
}

export function hasText(message: string, pattern: string | RegExp): boolean {
  return typeof pattern === 'string' ? message.includes(pattern) : message.search(pattern) >= 0;
}
