import type { EngineSpec } from '../engine';
import type { EmbeddedEngine } from './engine';

/** What the driver and the program in the container agree on. */

export const CONTROL_PORT = 46_211;
export const READY_LINE = 'The embedded engine is ready';

export interface AgentProgram {
  /** The same engine, with its flow, for as long as the spec is the same. */
  engine(spec: EngineSpec): Promise<EmbeddedEngine>;
}
