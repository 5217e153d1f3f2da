import type { Drawing } from './drawing';
import type { FlowProblem } from './problems';

/**
 * A flow as plain data. The DSL and every file format produce it; every engine consumes it.
 * Nodes refer to each other by `id`. An optional setting that is absent takes the engine's default.
 */
export interface FlowGraph {
  /** The root group comes first, and a parent before its children. */
  readonly groups: readonly GroupNode[];
  readonly components: readonly ComponentNode[];
  readonly connections: readonly ConnectionNode[];
  readonly services: readonly ServiceNode[];
  readonly remoteGroups: readonly RemoteGroupNode[];
  readonly parameterContexts: readonly ParameterContextNode[];
  /** Absent for a flow written in the DSL. */
  readonly origin?: FlowOrigin;
}

export interface FlowOrigin {
  /** Whose names the types, properties and relationships carry. The DSL's are NiFi's. */
  readonly dialect: 'nifi' | 'minifi-cpp';
  readonly file?: string;
  /** The version of NiFi that exported the flow. */
  readonly version?: string;
  /** Services of a parent group, which the flow uses but does not hold: names by id. */
  readonly externalServices?: Readonly<Record<string, string>>;
  /** Why its own engine would refuse the file, for reasons that the graph no longer shows, such as a bad id. */
  readonly problems?: readonly FlowProblem[];
  /** @internal */
  readonly drawing?: Drawing;
}

export interface GroupNode {
  readonly id: string;
  readonly name: string;
  readonly parentId?: string;
  readonly parameterContext?: string;
  /** NiFi 1's variable registry. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Further fields of NiFi's process group that affect behaviour, such as `flowFileConcurrency`. */
  readonly settings?: Readonly<Record<string, string | number>>;
}

interface DeployedFlow {
  readonly id: string;
  readonly name: string;
  readonly groupId: string;
}

export interface Bundle {
  readonly group: string;
  readonly artifact: string;
  readonly version: string;
}

/** What processors and controller services share. */
export interface Extension extends DeployedFlow {
  /** A full class name; a simple one until the flow is resolved against a catalog. */
  readonly type: string;
  readonly bundle?: Bundle;
  /** A service is referred to by its `id`. Null clears a property. */
  readonly properties: Readonly<Record<string, string | null>>;
  /** The properties that are known to refer to a service, or to be secret, without asking a catalog. */
  readonly serviceProperties?: readonly string[];
  readonly sensitiveProperties?: readonly string[];
  /** Set on a component that was read from a file, and not on one that a test's edit brought in. */
  readonly fromFile?: boolean;
  /** The properties that the file says are the type's own, and not dynamic. */
  readonly builtInProperties?: readonly string[];
  /** The properties that a test's edit has set. */
  readonly editedProperties?: readonly string[];
  readonly annotationData?: string;
  readonly bulletinLevel?: string;
  readonly disabled?: boolean;
  /** Set on a component written in TypeScript. */
  readonly implementation?: Implementation;
}

/** How the embedded engine finds a definition: by `key` in its own process, or in the `module` that made it. */
export interface Implementation {
  readonly key: string;
  readonly module: string;
}

export interface ServiceNode extends Extension {
  readonly kind: 'service';
}

export interface ProcessorNode extends Extension {
  readonly kind: 'processor';
  readonly schedule?: Schedule;
  readonly concurrentTasks?: number;
  readonly runDurationMs?: number;
  readonly penaltyDuration?: string;
  readonly yieldDuration?: string;
  readonly primaryNodeOnly?: boolean;
  readonly retry?: Retry;
  /** As exported. Resolving a flow sets it to every relationship that has no connection. */
  readonly autoTerminated?: readonly string[];
  /** Relationships on which the test itself expects FlowFiles to end. */
  readonly excused?: readonly string[];
  /** A test put this processor in another's place, so its connections may name relationships that it lacks. */
  readonly standIn?: boolean;
  /** Set on a file processor whose folder is one of the engine's image or of a volume, and so is not shared. */
  readonly usesEngineFiles?: boolean;
  /** The type of the processor that a mock stands for. */
  readonly formerType?: string;
  /** On a mock: the main relationship of that processor. */
  readonly main?: string;
  /** Set by resolving, from the catalog. */
  readonly input?: 'required' | 'allowed' | 'forbidden';
  /** Set by resolving: the relationships that the flow's author named, through dynamic properties. */
  readonly routes?: readonly string[];
}

export type Schedule =
  | { readonly strategy: 'timer'; readonly period: string }
  | { readonly strategy: 'cron'; readonly expression: string }
  | { readonly strategy: 'event' };

export interface Retry {
  readonly relationships: readonly string[];
  readonly count: number;
  readonly backoff: 'PENALIZE_FLOWFILE' | 'YIELD_PROCESSOR';
  readonly maxBackoffPeriod: string;
}

export interface FunnelNode extends DeployedFlow {
  readonly kind: 'funnel';
  /** Put in place of a component that a test removed. It takes FlowFiles even if it has no way out. */
  readonly standIn?: boolean;
  /** The type of the processor that the test removed. */
  readonly formerType?: string;
}

export interface PortNode extends DeployedFlow {
  readonly kind: 'input-port' | 'output-port';
  /** Open to site-to-site. */
  readonly public?: boolean;
  /** In a stateless group, a FlowFile that reaches this port fails the whole transaction. */
  readonly failure?: boolean;
  /** Left in the place of a port that the test removed. */
  readonly standIn?: boolean;
  readonly concurrentTasks?: number;
  readonly disabled?: boolean;
}

/** Another engine's public port, as its client sees it. */
export interface RemotePortNode extends DeployedFlow {
  readonly kind: 'remote-input-port' | 'remote-output-port';
  readonly remoteGroupId: string;
  /** The port's id on the other engine. The cluster fills it in. */
  readonly targetId?: string;
  readonly compressed?: boolean;
  readonly concurrentTasks?: number;
  readonly batch?: { readonly count?: number; readonly size?: string; readonly duration?: string };
  /** MiNiFi C++ alone gives a remote port properties. */
  readonly properties?: Readonly<Record<string, string | null>>;
  readonly disabled?: boolean;
}

export type ComponentNode = ProcessorNode | FunnelNode | PortNode | RemotePortNode;

export interface RemoteGroupNode extends DeployedFlow {
  /** One URL, or several with commas between them. */
  readonly url: string;
  readonly transport: 'RAW' | 'HTTP';
  readonly timeout?: string;
  readonly yieldDuration?: string;
  /** Further fields of NiFi's remote group, such as `proxyHost`. */
  readonly settings?: Readonly<Record<string, string | number>>;
}

export interface ConnectionSettings {
  readonly name?: string;
  readonly backPressureObjectThreshold?: number;
  readonly backPressureDataSizeThreshold?: string;
  readonly flowFileExpiration?: string;
  /** Class names; a simple one is taken from `org.apache.nifi.prioritizer`. */
  readonly prioritizers?: readonly string[];
}

export interface ConnectionNode extends ConnectionSettings {
  readonly id: string;
  readonly groupId: string;
  readonly sourceId: string;
  readonly destinationId: string;
  /** Empty from a port or funnel. From a processor, empty means its main relationship, until the flow is resolved. */
  readonly relationships: readonly string[];
  /** Further fields of NiFi's connection, such as `loadBalanceStrategy`. */
  readonly settings?: Readonly<Record<string, string | number>>;
}

export interface ParameterContextNode {
  readonly name: string;
  /** Names of other contexts; an earlier one wins. */
  readonly inherits: readonly string[];
  readonly parameters: readonly ParameterNode[];
}

export interface ParameterNode {
  readonly name: string;
  /** Absent where an export left it out. */
  readonly value?: string;
  readonly sensitive: boolean;
  /** A parameter provider gives the value, so an export may leave the value out. */
  readonly provided?: boolean;
}

/** Anything that can be deployed: a DSL flow or a loaded one. */
export interface FlowSource {
  toGraph(): FlowGraph;
}

export function isProcessor(component: ComponentNode): component is ProcessorNode {
  return component.kind === 'processor';
}

export function isRemotePort(component: ComponentNode): component is RemotePortNode {
  return component.kind === 'remote-input-port' || component.kind === 'remote-output-port';
}

/** Whether FlowFiles that reach the component go to another engine. */
export function leavesEngine(component: ComponentNode): boolean {
  return component.kind === 'remote-input-port' || (component.kind === 'output-port' && component.public === true);
}

/** `GetFile` for `org.apache.nifi.processors.standard.GetFile`. */
export function simpleName(type: string): string {
  return type.slice(type.lastIndexOf('.') + 1);
}
