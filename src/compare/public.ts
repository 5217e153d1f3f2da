import type { CompareOptions } from './options';
import type { Comparison } from './result';

export type { CompareOptions };
export type * from './result';

/**
 * Runs two revisions of a flow, or one flow on two engines, on the same input and clock, and tells what differs.
 *
 * @example const { status } = await compareFlows({ flows: ['old.json', 'new.json'], input: 'samples' });
 */
export function compareFlows(options: CompareOptions): Promise<Comparison> {
  // It is loaded on first use, to keep the package quick to import.
  return (require('./compare') as typeof import('./compare')).compare(options);
}
