// Types that public signatures name, though few users need to write them.
export type { PropertyType } from './catalog/types';
export type { Deployable } from './cluster/deploy/deploy';
export type { StrayError } from './cluster/check/errors';
export type { AllowedError } from './cluster/state/expected';
export type { TracedEnd } from './cluster/explain/failure';
export type { Listener } from './common/socket-like';
export type { DockerClient } from './docker/daemon';
export type { ContainerFile, ContainerPlan, ExecResult } from './docker/types';
export type { PropertyDescriptors, ServiceReference } from './embedded/api/properties';
export type { EngineSpec } from './engines/engine';
export type { Branch, Chain } from './flow/flow';
export type {
  Bundle,
  ComponentNode,
  ConnectionNode,
  FlowOrigin,
  FunnelNode,
  GroupNode,
  Implementation,
  ParameterContextNode,
  ParameterNode,
  PortNode,
  ProcessorNode,
  RemoteGroupNode,
  RemotePortNode,
  Retry,
  Schedule,
  ServiceNode,
} from './flow/graph';
export type { ExtensionSpec, PortOptions, ProcessorSetting, RemoteGroup, ServicePart, Settings } from './flow/parts';
export type {
  ConnectionEnd,
  Position,
  VersionedConnection,
  VersionedExtension,
  VersionedGroup,
  VersionedParameterContext,
  VersionedRemoteGroup,
} from './formats/flow-definition';
export type { CoverageThreshold } from './report/coverage-text';
