import type { EngineSpec } from '../engine';
import type { EmbeddedEngine } from './engine';

/** What the driver and the program in the container agree on. */

export const CONTROL_PORT = 46_211;
export const READY_LINE = 'The embedded engine is ready';

export interface EmbeddedProgram {
  /** Gives the engine that it gave last time, with its flow, unless the spec has changed. */
  engine(spec: EngineSpec): Promise<EmbeddedEngine>;
}
