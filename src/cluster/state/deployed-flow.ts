import { CAPABILITIES, type Capabilities } from '../../engines/capabilities';
import type { Engine, EngineName, LoadedFlow } from '../../engines/engine';
import type { FlowGraph } from '../../flow/graph';
import type { FlowProblem } from '../../flow/problems';
import { outletKey, type Outlet, type Snapshot } from '../../flow/runtime';
import type { ContainerHandle, EngineParts, Faults } from '../../sandbox/sandbox';
import { FlowIndex } from '../../flow/flow-index';
import type { ErrorFilter } from './expected';

/** A flow that an engine would not run. */
export interface Refusal {
  readonly name: string;
  readonly engine: EngineName;
  readonly graph: FlowGraph;
  readonly problems: readonly FlowProblem[];
}

/** A loaded flow, as its cluster keeps it. Users get a `Deployment`. */
export class DeployedFlow {
  readonly name: string;
  readonly engineName: EngineName;
  readonly capabilities: Capabilities;
  readonly engine: Engine;
  readonly container: ContainerHandle;
  readonly faults: Faults | undefined;
  readonly flow: LoadedFlow;
  /** The flow before the edits of this deployment. */
  readonly written: FlowGraph;
  readonly index: FlowIndex;
  /** The flow's site-to-site uses TLS. */
  readonly isSecured: boolean;
  /** Set once the flow has been told to start. Until then it waits for a site-to-site port. */
  starting: Promise<void> | undefined;
  isRunning = false;
  /** Says that the engine is older than the NiFi that exported the flow, if it is. */
  versionNote: string | undefined;
  /** It follows the jumps of the cluster's clock. */
  isTimed = false;
  lastSnapshot: Snapshot | undefined;
  /** The errors that the test expects. */
  readonly allowedErrors: ErrorFilter[] = [];
  /** How many FlowFiles the test has received from each outlet, by its key. */
  readonly received = new Map<string, number>();
  /** The dead-end funnels that the test has looked at, or has let FlowFiles wait at. They are the flow's ends from then on. */
  readonly namedDeadEnds = new Set<string>();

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
    this.capabilities = CAPABILITIES[engineName];
    this.engine = parts.engine;
    this.container = parts.container;
    this.faults = parts.faults;
    this.flow = flow;
    this.written = written;
    this.isSecured = isSecured;
    this.index = new FlowIndex(flow.graph);
  }

  /** Notes that the test has named a component in a check. */
  named(componentId: string): void {
    if (this.index.isDeadEnd(componentId)) this.namedDeadEnds.add(componentId);
  }

  /** How many FlowFiles had left by an outlet at the last snapshot. */
  countAt(outlet: Outlet): number {
    return this.lastSnapshot?.outlets.find((each) => outletKey(each) === outletKey(outlet))?.count ?? 0;
  }
}
