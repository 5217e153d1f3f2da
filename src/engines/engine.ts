import type { NifiRelease } from '../catalog/releases';
import type { FlowGraph } from '../flow/graph';
import type { FlowFileData, LogLine, Outlet, ProvenanceEvent, Snapshot, TlsIdentity } from '../flow/runtime';
import type { Agenda, ClockSetting, Jump } from '../flow/time';

export const ENGINE_NAMES = ['nifi', 'minifi-cpp', 'embedded'] as const;
/**
 * What runs a flow: Apache NiFi, Apache MiNiFi C++, or the kit's own engine, which needs no download.
 *
 * @see node_modules/nifi-testkit/docs/engines.md
 */
export type EngineName = (typeof ENGINE_NAMES)[number];

/** What is fixed when an engine boots. Two deployments can share a warm engine only if their specs are equal. */
export interface EngineSpec {
  /** The engine that runs the flow. Default: the cluster's. */
  readonly engine: EngineName;
  /**
   * The engine's Docker image. Default: `NIFI_TESTKIT_NIFI_IMAGE` or `NIFI_TESTKIT_MINIFI_CPP_IMAGE`, else the official
   * one.
   */
  readonly image?: string;
  /**
   * The version of the official image, such as `2.6.0`. For NiFi, the default is the project's, else the export's, else
   * 2.3.0.
   */
  readonly version?: string;
  /** The engine's environment variables. */
  readonly env?: Readonly<Record<string, string>>;
  /** Entries of `nifi.properties` or `minifi.properties`. */
  readonly properties?: Readonly<Record<string, string>>;
  /** Named volumes by the path at which they are mounted. */
  readonly volumes?: Readonly<Record<string, string>>;
  /** Secures site-to-site, as server and as client. */
  readonly tls?: TlsIdentity;
  /** With `true`, queued FlowFiles survive a stop, a kill or a restart. */
  readonly durable?: boolean;
  /** It can load Python processors. */
  readonly python?: boolean;
}

/** Code that a flow brings along: a NAR, a file of Python processors, or a bundled module of TypeScript components. */
export interface Attachment {
  readonly kind: 'nar' | 'python' | 'module';
  readonly name: string;
  /** The path by which messages call the file. */
  readonly origin?: string;
  readonly content: Uint8Array;
}

export interface LoadRequest {
  /** As the user gave it: the engine resolves it against its own catalog. */
  readonly graph: FlowGraph;
  /** The deployment's DNS name. */
  readonly name: string;
  readonly attachments: readonly Attachment[];
  /** Absent where the flow runs on real time, and no jump will be asked for. */
  readonly clock?: ClockSetting;
  /** The release of NiFi whose behaviour the flow should get; by default the oldest. A real NiFi goes by its own manifest. */
  readonly nifiVersion?: NifiRelease;
}

export interface LoadedFlow {
  /** The graph with full type names and every relationship spelled out, in the names that the user wrote. */
  readonly graph: FlowGraph;
  /** Every outlet of the flow, whether or not anything is connected to it. */
  readonly outlets: readonly Outlet[];
  /** The id on the wire of each public port, by component id. */
  readonly publicPortIds: Readonly<Record<string, string>>;
  /** The version of the engine, if that is a real NiFi. */
  readonly nifiVersion?: string;
}

/**
 * One engine with one flow. It may live in another process, so every method is asynchronous and takes plain data.
 * The order is `load`, `start`, then anything else, and last `unload`.
 */
export interface Engine extends Partial<TimedEngine> {
  /** Validates the flow and makes it ready. Rejects with `INVALID_FLOW`, whose details are `FlowProblem`s. */
  load(request: LoadRequest): Promise<LoadedFlow>;
  /**
   * Resolves once every component runs and every listener accepts; rejects with `INVALID_FLOW` if one fails to start.
   * `targetIds` has the wire id of each remote port, by component id.
   */
  start(targetIds: Readonly<Record<string, string>>): Promise<void>;
  snapshot(): Promise<Snapshot>;
  /**
   * Queues FlowFiles for a processor, funnel or port. When it resolves, a snapshot counts them. Those for a dead-end
   * funnel pass no other outlet, so they count as having left by the funnel's own.
   */
  send(componentId: string, flowFiles: readonly FlowFileData[]): Promise<void>;
  /** For an engine with no clock, which cannot put off a run. Resolves once the source's runs have ended. */
  stopSource?(componentId: string): Promise<void>;
  /** Copies of the FlowFiles that have left by an outlet, oldest first, from the `offset`th on. */
  flowFiles(outlet: Outlet, offset: number): Promise<FlowFileData[]>;
  /** What the engine has logged since `load`. */
  logs(): Promise<LogLine[]>;
  /** Oldest first. */
  provenance(): Promise<ProvenanceEvent[]>;
  /** The configuration that the engine was given, as text. */
  config(): Promise<string>;
  /**
   * Removes the flow. Gives the reasons why the engine may serve no other test, such as `it loaded a NAR`; none if no
   * trace of the flow is left.
   */
  unload(): Promise<string[]>;
}

/** What an engine with a clock of its own can do besides. Its clock is set by `LoadRequest.clock`. */
export interface TimedEngine {
  /**
   * Resolves with the agenda once nothing runs or can run now, and each source that is due has had a whole run, begun
   * after this call, that gave nothing. Resolves with nothing if that takes over `limitMs`, or sooner if FlowFiles move.
   */
  settle(limitMs: number): Promise<Agenda | undefined>;
  /** Moves the clock forward, at any time after `load`. What has become due starts to run. A flow in real time can have runs put off. */
  jump(jump: Jump): Promise<void>;
  /** Copies of the FlowFiles in the queues before a component, with those that it holds, as in a bin. */
  queued(componentId: string): Promise<FlowFileData[]>;
  /** Has a source run now, whatever its schedule, yield or polling interval. Resolves when that run has ended. */
  runOnce(componentId: string): Promise<void>;
}
