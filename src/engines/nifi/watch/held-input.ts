import { simpleName, type ProcessorNode } from '../../../flow/graph';
import { HELD_INPUT, REQUEST_BEING_READ } from '../internals';

/** The paths, for the agent, to the places where a source keeps input of which it has not yet made FlowFiles. */
export function heldPaths({ type }: ProcessorNode): string[] {
  const paths = type.startsWith('org.apache.nifi.') ? HELD_INPUT[simpleName(type)] : undefined;
  return paths?.map((path) => `getProcessor()/${path}`) ?? [];
}

/** Each path led to the sizes of queues, or to descriptions of connections. One message can show in both. */
export function heldCount(found: readonly (readonly (number | string)[])[]): number {
  const countOf = (value: number | string): number =>
    typeof value === 'number' ? value : Number(REQUEST_BEING_READ.test(value));
  return Math.max(0, ...found.map((values) => values.reduce<number>((sum, value) => sum + countOf(value), 0)));
}
