import type { Bundle } from '../flow/graph';

/** NiFi's flow-definition JSON: what "Download flow definition" saves and "Upload" takes. */
export interface FlowDefinition {
  /** The version of the file's format. */
  flowEncodingVersion: string;
  /** The root process group. */
  flowContents: VersionedGroup;
  /** The parameter contexts, by name. */
  parameterContexts: Record<string, VersionedParameterContext>;
  /** The services of a parent group that the flow refers to, by id. */
  externalControllerServices: Record<string, { identifier: string; name: string }>;
}

/** A place on the canvas. */
export interface Position {
  /** Pixels to the right. */
  x: number;
  /** Pixels down. */
  y: number;
}

/** Further fields, such as a group's `flowFileConcurrency`, stand beside the ones that are typed here. */
export interface VersionedComponent {
  /** The id by which other components refer to it. */
  identifier: string;
  /** Its name on the canvas. */
  name: string;
  /** Its kind, such as `PROCESSOR` or `INPUT_PORT`. */
  componentType: string;
  /** The id of the process group that holds it. */
  groupIdentifier?: string;
  /** Its place on the canvas. */
  position?: Position;
  [field: string]: unknown;
}

/** A process group in a flow definition. */
export interface VersionedGroup extends VersionedComponent {
  /** The groups inside it. */
  processGroups: VersionedGroup[];
  /** Its own processors. */
  processors: VersionedExtension[];
  /** Its own controller services. */
  controllerServices: VersionedExtension[];
  /** Its input ports. */
  inputPorts: VersionedComponent[];
  /** Its output ports. */
  outputPorts: VersionedComponent[];
  /** Its own funnels. */
  funnels: VersionedComponent[];
  /** Its own remote process groups. */
  remoteProcessGroups: VersionedRemoteGroup[];
  /** Its own connections. */
  connections: VersionedConnection[];
  /** The name of its parameter context. */
  parameterContextName?: string;
}

/** A processor or a controller service in a flow definition. */
export interface VersionedExtension extends VersionedComponent {
  /** Its full class name. */
  type: string;
  /** The NAR that holds the type. */
  bundle: Bundle;
  /** The values of its properties, by name. */
  properties: Record<string, string | null>;
  /** What NiFi needs to know of each property, by name. */
  propertyDescriptors: Record<
    string,
    { name: string; identifiesControllerService: boolean; sensitive: boolean; dynamic?: boolean }
  >;
  /** Whether it may be started. */
  scheduledState: 'ENABLED' | 'DISABLED';
}

/** A remote process group in a flow definition. */
export interface VersionedRemoteGroup extends VersionedComponent {
  /** The other engine's ports that the flow sends to. */
  inputPorts: VersionedComponent[];
  /** The other engine's ports that the flow pulls from. */
  outputPorts: VersionedComponent[];
}

/** A connection in a flow definition. */
export interface VersionedConnection extends VersionedComponent {
  /** The component that feeds it. */
  source: ConnectionEnd;
  /** The component that it feeds. */
  destination: ConnectionEnd;
  /** The relationships of the source that it takes. */
  selectedRelationships: string[];
}

/** The component at one end of a connection. */
export interface ConnectionEnd {
  /** The component's id. */
  id: string;
  /** Its kind, such as `PROCESSOR` or `INPUT_PORT`. */
  type: string;
  /** The id of the group that holds it. */
  groupId: string;
  /** Its name on the canvas. */
  name: string;
}

/** A parameter context in a flow definition. */
export interface VersionedParameterContext {
  /** The name by which groups refer to it. */
  name: string;
  /** Always `PARAMETER_CONTEXT`. */
  componentType: string;
  /** The names of the contexts that it inherits from. */
  inheritedParameterContexts: string[];
  /** Its own parameters. */
  parameters: { name: string; sensitive: boolean; value?: string }[];
}

/** What NiFi takes for a setting that a file leaves out. */
export const NIFI_DEFAULTS = {
  period: '0 sec',
  penaltyDuration: '30 sec',
  yieldDuration: '1 sec',
  bulletinLevel: 'WARN',
  retryCount: 10,
  backoff: 'PENALIZE_FLOWFILE',
  maxBackoffPeriod: '10 mins',
  backPressureObjectThreshold: 10_000,
  backPressureDataSizeThreshold: '1 GB',
  flowFileExpiration: '0 sec',
  remoteTimeout: '30 sec',
  remoteYieldDuration: '10 sec',
} as const;

export const STRATEGIES = { timer: 'TIMER_DRIVEN', cron: 'CRON_DRIVEN', event: 'EVENT_DRIVEN' } as const;

/** NiFi's import demands a bundle. No engine has this one, so NiFi finds the real bundle by the type's name. */
export const UNKNOWN_BUNDLE: Bundle = { group: 'default', artifact: 'unknown', version: 'unversioned' };

/** The group of every bundle of MiNiFi C++. */
export const MINIFI_CPP_BUNDLE_GROUP = 'org.apache.nifi.minifi';

/** `INPUT_PORT` for `input-port`. */
export function componentTypeOf(kind: string): string {
  return kind.toUpperCase().replaceAll('-', '_');
}
