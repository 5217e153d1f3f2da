export { Funnel, InputPort, merge, OutputPort, ProcessGroup, RemoteProcessGroup } from './components';
export type { Selector } from './edit/find';
export type { AnyFlow, Flow, ProcessorSettings, ScheduleOptions } from './flow';
export type { ConnectionSettings, FlowGraph, FlowSource } from './graph';
export { Secret, type FlowService, type ParameterValue, type PropertyValue, type SecretValue } from './parts';
export type { FlowProblem } from './problems';
export type { LogLine, ProvenanceEvent, TlsIdentity } from './runtime';
