import type { Drawing } from './drawing';
import type { FlowProblem } from './problems';

/**
 * A flow as plain data. The DSL and every file format produce it; every engine consumes it.
 * Nodes refer to each other by `id`. An optional setting that is absent takes the engine's default.
 */
export interface FlowGraph {
  /** The root group comes first, and a parent before its children. */
  readonly groups: readonly GroupNode[];
  /** The processors, funnels and ports of all groups. */
  readonly components: readonly ComponentNode[];
  /** The connections of all groups. */
  readonly connections: readonly ConnectionNode[];
  /** The controller services of all groups. */
  readonly services: readonly ServiceNode[];
  /** The remote process groups of all groups. */
  readonly remoteGroups: readonly RemoteGroupNode[];
  /** The parameter contexts that the groups use. */
  readonly parameterContexts: readonly ParameterContextNode[];
  /** Where the flow was read from. It is absent for a flow written in the DSL. */
  readonly origin?: FlowOrigin;
}

/** What is known of the file that a flow was read from. */
export interface FlowOrigin {
  /** Whose names the types, properties and relationships carry. The DSL's are NiFi's. */
  readonly dialect: 'nifi' | 'minifi-cpp';
  /** What messages call the file. */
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

/** A process group. */
export interface GroupNode {
  /** The id by which other nodes refer to it. */
  readonly id: string;
  /** Its name on the canvas. */
  readonly name: string;
  /** The id of the group that holds it. The root group has none. */
  readonly parentId?: string;
  /** The name of its parameter context. */
  readonly parameterContext?: string;
  /** NiFi 1's variable registry. */
  readonly variables?: Readonly<Record<string, string>>;
  /** Further fields of NiFi's process group that affect behaviour, such as `flowFileConcurrency`. */
  readonly settings?: Readonly<Record<string, string | number>>;
}

interface GroupMember {
  /** The id by which other nodes refer to it. */
  readonly id: string;
  /** Its name on the canvas. */
  readonly name: string;
  /** The id of the process group that holds it. */
  readonly groupId: string;
}

/** The NAR that holds a type, by its Maven coordinates. */
export interface Bundle {
  /** The group id, such as `org.apache.nifi`. */
  readonly group: string;
  /** The artifact id, such as `nifi-standard-nar`. */
  readonly artifact: string;
  /** The version, such as `2.3.0`. */
  readonly version: string;
}

/** What processors and controller services share. */
export interface Extension extends GroupMember {
  /** A full class name; a simple one until the flow is resolved against a catalog. */
  readonly type: string;
  /** The NAR that holds the type. */
  readonly bundle?: Bundle;
  /** A service is referred to by its `id`. Null clears a property. */
  readonly properties: Readonly<Record<string, string | null>>;
  /** The properties that are known to refer to a service, without asking a catalog. */
  readonly serviceProperties?: readonly string[];
  /** The properties that are known to be secret, without asking a catalog. */
  readonly sensitiveProperties?: readonly string[];
  /** Set on a component that was read from a file, and not on one that a test's edit brought in. */
  readonly fromFile?: boolean;
  /** The properties that the file says are the type's own, and not dynamic. */
  readonly builtInProperties?: readonly string[];
  /** The properties that a test's edit has set. */
  readonly editedProperties?: readonly string[];
  /** The advanced settings, such as the rules of UpdateAttribute, which NiFi stores as one text. */
  readonly annotationData?: string;
  /** The lowest level of log line that becomes a bulletin. Default `WARN`. */
  readonly bulletinLevel?: string;
  /** A disabled component is not started. */
  readonly disabled?: boolean;
  /** Set on a component written in TypeScript. */
  readonly implementation?: Implementation;
}

/** How the embedded engine finds a definition: by `key` in its own process, or in the `module` that made it. */
export interface Implementation {
  /** What the definition is registered as in the process that made it. */
  readonly key: string;
  /** The path of the file that made the definition. */
  readonly module: string;
}

/** A controller service. */
export interface ServiceNode extends Extension {
  /** Tells it from other nodes. */
  readonly kind: 'service';
}

/** A processor. */
export interface ProcessorNode extends Extension {
  /** Tells it from other nodes. */
  readonly kind: 'processor';
  /** When it runs. */
  readonly schedule?: Schedule;
  /** How many threads may run it at once. Default 1. */
  readonly concurrentTasks?: number;
  /** How long NiFi may batch its runs into one commit. Default 0. */
  readonly runDurationMs?: number;
  /** How long a FlowFile that it penalizes must wait. Default `30 sec`. */
  readonly penaltyDuration?: string;
  /** How long it rests after it yields. Default `1 sec`. */
  readonly yieldDuration?: string;
  /** It runs only on the primary node of a NiFi cluster. */
  readonly primaryNodeOnly?: boolean;
  /** The relationships that it retries, and how. */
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

/** When a processor runs: by a timer, by a cron expression, or on events. */
export type Schedule =
  | { readonly strategy: 'timer'; readonly period: string }
  | { readonly strategy: 'cron'; readonly expression: string }
  | { readonly strategy: 'event' };

/** How NiFi runs a FlowFile again before it lets it take a relationship. */
export interface Retry {
  /** The relationships that are retried. */
  readonly relationships: readonly string[];
  /** How many retries there are. Default 10. */
  readonly count: number;
  /** Whether the FlowFile or the whole processor waits between tries. By default the FlowFile does. */
  readonly backoff: 'PENALIZE_FLOWFILE' | 'YIELD_PROCESSOR';
  /** The longest wait between tries. Default `10 mins`. */
  readonly maxBackoffPeriod: string;
}

/** A funnel. */
export interface FunnelNode extends GroupMember {
  /** Tells it from other nodes. */
  readonly kind: 'funnel';
  /** Put in place of a component that a test removed. It takes FlowFiles even if it has no way out. */
  readonly standIn?: boolean;
  /** Its engine drops what reaches a funnel with no way out, as MiNiFi C++ does. */
  readonly discards?: boolean;
  /** The type of the processor that the test removed. */
  readonly formerType?: string;
}

/** An input port or an output port of a process group. */
export interface PortNode extends GroupMember {
  /** Tells it from other nodes, and gives its direction. */
  readonly kind: 'input-port' | 'output-port';
  /** Open to site-to-site. */
  readonly public?: boolean;
  /** In a stateless group, a FlowFile that reaches this port fails the whole transaction. */
  readonly failure?: boolean;
  /** Left in the place of a port that the test removed. */
  readonly standIn?: boolean;
  /** How many threads may run it at once. */
  readonly concurrentTasks?: number;
  /** A disabled port is not started. */
  readonly disabled?: boolean;
}

/** Another engine's public port, as its client sees it. */
export interface RemotePortNode extends GroupMember {
  /** Tells it from other nodes, and gives its direction. */
  readonly kind: 'remote-input-port' | 'remote-output-port';
  /** The id of the remote process group that holds it. */
  readonly remoteGroupId: string;
  /** The port's id on the other engine. The cluster fills it in. */
  readonly targetId?: string;
  /** Whether site-to-site compresses the data. Default `false`. */
  readonly compressed?: boolean;
  /** How many transfers may run at once. */
  readonly concurrentTasks?: number;
  /** The `count` of FlowFiles, the `size` or the `duration` that ends one transfer. Default: the engine's. */
  readonly batch?: { readonly count?: number; readonly size?: string; readonly duration?: string };
  /** MiNiFi C++ alone gives a remote port properties. */
  readonly properties?: Readonly<Record<string, string | null>>;
  /** A disabled port transfers nothing. */
  readonly disabled?: boolean;
}

/** Anything that a connection can join. */
export type ComponentNode = ProcessorNode | FunnelNode | PortNode | RemotePortNode;

/** A remote process group: another engine, reached by site-to-site. */
export interface RemoteGroupNode extends GroupMember {
  /** One URL, or several with commas between them. */
  readonly url: string;
  /** Raw sockets or HTTP. In the DSL, the default is `RAW`. */
  readonly transport: 'RAW' | 'HTTP';
  /** How long it waits for the other engine. Default `30 sec`. */
  readonly timeout?: string;
  /** The rest after an empty pull or a failure. In the DSL, the default is 20 ms, in place of NiFi's 10 s. */
  readonly yieldDuration?: string;
  /** Further fields of NiFi's remote group, such as `proxyHost`. */
  readonly settings?: Readonly<Record<string, string | number>>;
}

/** The settings of a connection and its queue. */
export interface ConnectionSettings {
  /** Its name on the canvas. */
  readonly name?: string;
  /** The number of queued FlowFiles at which the source stops running. Default 10,000. */
  readonly backPressureObjectThreshold?: number;
  /** The size of queued content at which the source stops running. Default `1 GB`. */
  readonly backPressureDataSizeThreshold?: string;
  /** The age at which a queued FlowFile is dropped. Default `0 sec`, which means never. */
  readonly flowFileExpiration?: string;
  /** The class names of the queue's prioritizers. A simple name is taken from `org.apache.nifi.prioritizer`. */
  readonly prioritizers?: readonly string[];
}

/** A connection between two components. */
export interface ConnectionNode extends ConnectionSettings {
  /** The id by which it is referred to. */
  readonly id: string;
  /** The id of the process group that holds it. */
  readonly groupId: string;
  /** The id of the component that feeds it. */
  readonly sourceId: string;
  /** The id of the component that it feeds. */
  readonly destinationId: string;
  /** Empty from a port or funnel. From a processor, empty means its main relationship, until the flow is resolved. */
  readonly relationships: readonly string[];
  /** Further fields of NiFi's connection, such as `loadBalanceStrategy`. */
  readonly settings?: Readonly<Record<string, string | number>>;
}

/** A parameter context. */
export interface ParameterContextNode {
  /** The name by which groups refer to it. */
  readonly name: string;
  /** Names of other contexts; an earlier one wins. */
  readonly inherits: readonly string[];
  /** Its own parameters, without those that it inherits. */
  readonly parameters: readonly ParameterNode[];
}

/** A parameter. */
export interface ParameterNode {
  /** The name in `#{name}`. */
  readonly name: string;
  /** Its value. It is absent where an export left it out. */
  readonly value?: string;
  /** The value is a secret. */
  readonly sensitive: boolean;
  /** A parameter provider gives the value, so an export may leave the value out. */
  readonly provided?: boolean;
}

/** Anything that can be deployed: a DSL flow or a loaded one. */
export interface FlowSource {
  /** The flow as plain data. */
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
