export { flowMatchers } from './matchers';
export { explainFailures } from './explain-failures';
export type {
  ExpectedOutput,
  FlowFileExpectation,
  FlowMatchers,
  LogExpectation,
  MatcherOptions,
  RecordsExpectation,
} from './types';
export type { ReporterOptions } from './reporter-options';
