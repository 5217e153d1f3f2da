import { TestkitError } from '../common/errors';

/** One reason why a flow cannot run, in the terms of NiFi's validation results. */
export interface FlowProblem {
  /** The component's name. */
  readonly component: string;
  /** The property or setting that is wrong. */
  readonly subject?: string;
  /** The subject's value; absent if it is unset or secret. */
  readonly input?: string;
  readonly explanation: string;
}

export function describeProblem({ component, subject, input, explanation }: FlowProblem): string {
  const value = input === undefined ? '' : ` = ${JSON.stringify(input)}`;
  return `${component}: ${subject === undefined ? '' : `"${subject}"${value}: `}${explanation}`;
}

/** The error of `deployFlow`. Its `details` are the problems. */
export function invalidFlow(problems: readonly FlowProblem[], heading = 'The flow is not valid'): TestkitError {
  const lines = problems.map((problem) => `  - ${describeProblem(problem)}`);
  return new TestkitError('INVALID_FLOW', [`${heading}:`, ...lines].join('\n'), { details: problems });
}
