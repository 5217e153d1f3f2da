import { graphOf } from '../../flow/flow';
import type { FlowSource } from '../../flow/graph';

/**
 * The text of a `config.yml` for MiNiFi C++. A flow that was loaded from such a file is written as it is. Any other is
 * translated for version 0.99.2, as one group with its parameters filled in, or refused with `INVALID_FLOW`.
 */
export function toMinifiCppConfig(flow: FlowSource): string {
  return (require('./export') as typeof import('./export')).exportConfig(graphOf(flow, 'toMinifiCppConfig'));
}
