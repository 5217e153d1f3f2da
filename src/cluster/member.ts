import type { Engine, EngineName, LoadedFlow } from '../engines/engine';
import type { FlowGraph } from '../flow/graph';
import type { Snapshot } from '../flow/runtime';
import type { Box, EngineParts, Faults } from '../sites/site';
import { FlowIndex } from './observation';

/** A loaded flow, as its cluster keeps it. Users get a `Deployment`. */
export class Member {
  readonly name: string;
  readonly engineName: EngineName;
  readonly engine: Engine;
  readonly box: Box;
  readonly faults: Faults | undefined;
  readonly flow: LoadedFlow;
  /** The flow before the edits of this deployment. */
  readonly written: FlowGraph;
  readonly index: FlowIndex;
  /** Its site-to-site uses TLS. */
  readonly isSecured: boolean;
  /** Set once it has been told to start. Until then it waits for a site-to-site port. */
  starting: Promise<void> | undefined;
  isRunning = false;
  lastSnapshot: Snapshot | undefined;

  constructor(
    name: string,
    engineName: EngineName,
    parts: EngineParts,
    flow: LoadedFlow,
    isSecured: boolean,
    written: FlowGraph,
  ) {
    this.name = name;
    this.engineName = engineName;
    this.engine = parts.engine;
    this.box = parts.box;
    this.faults = parts.faults;
    this.flow = flow;
    this.written = written;
    this.isSecured = isSecured;
    this.index = new FlowIndex(flow.graph);
  }
}
