import type { Bundle } from '../flow/graph';

/** NiFi's flow-definition JSON: what "Download flow definition" saves and "Upload" takes. */
export interface FlowDefinition {
  flowEncodingVersion: string;
  flowContents: VersionedGroup;
  parameterContexts: Record<string, VersionedParameterContext>;
  externalControllerServices: Record<string, { identifier: string; name: string }>;
}

export interface Position {
  x: number;
  y: number;
}

/** Further fields, such as a group's `flowFileConcurrency`, stand beside the ones that are typed here. */
export interface VersionedComponent {
  identifier: string;
  name: string;
  componentType: string;
  groupIdentifier?: string;
  position?: Position;
  [field: string]: unknown;
}

export interface VersionedGroup extends VersionedComponent {
  processGroups: VersionedGroup[];
  processors: VersionedExtension[];
  controllerServices: VersionedExtension[];
  inputPorts: VersionedComponent[];
  outputPorts: VersionedComponent[];
  funnels: VersionedComponent[];
  remoteProcessGroups: VersionedRemoteGroup[];
  connections: VersionedConnection[];
  parameterContextName?: string;
}

export interface VersionedExtension extends VersionedComponent {
  type: string;
  bundle: Bundle;
  properties: Record<string, string | null>;
  propertyDescriptors: Record<
    string,
    { name: string; identifiesControllerService: boolean; sensitive: boolean; dynamic?: boolean }
  >;
  scheduledState: 'ENABLED' | 'DISABLED';
}

export interface VersionedRemoteGroup extends VersionedComponent {
  inputPorts: VersionedComponent[];
  outputPorts: VersionedComponent[];
}

export interface VersionedConnection extends VersionedComponent {
  source: ConnectionEnd;
  destination: ConnectionEnd;
  selectedRelationships: string[];
}

export interface ConnectionEnd {
  id: string;
  type: string;
  groupId: string;
  name: string;
}

export interface VersionedParameterContext {
  name: string;
  componentType: string;
  inheritedParameterContexts: string[];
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
