export { flowMatchers } from './matchers';
export { explainFailures } from './other-runners';
export type { ExpectedOutput, FlowFileExpectation, FlowMatchers, LogExpectation, MatcherOptions } from './types';
