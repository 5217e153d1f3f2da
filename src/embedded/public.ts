export { defineProcessor, defineService, type ProcessorFactory, type ServiceFactory } from './api/define';
export type {
  ComponentContext,
  ComponentLog,
  ProcessContext,
  ProcessorDefinition,
  ServiceDefinition,
  StateManager,
} from './api/definition';
export type {
  EvaluateOptions,
  Property,
  PropertyContext,
  PropertyDescriptor,
  PropertyValidator,
  ValidationContext,
  ValidationFailure,
} from './api/properties';
export type { ContentSource, FlowFile, ProcessSession, ProvenanceReporter } from './api/session';
export { StandardValidators } from './api/standard-validators';
export type { EngineHost } from './host';
export { TestRunner, type TransferredFlowFile } from './test-runner';
