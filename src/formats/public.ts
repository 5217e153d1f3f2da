export type { FlowEdits } from '../flow/edit/edits';
export type { FlowDefinition } from './flow-definition';
export { loadFlow, parseFlow, type ExportedFlow, type LoadOptions } from './load';
export { toMinifiJavaConfig } from './minifi-java-config';
export { toFlowDefinition } from './to-flow-definition';
export { toDslSource } from './dsl/to-dsl-source';
