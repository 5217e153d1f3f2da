import { TestkitError } from '../common/errors';
import { seeManual } from '../common/manual';

/** What messages call a flow that was parsed from text, in place of its file. */
export const NO_FILE = 'the flow';

/** One reason why a flow cannot run, in the terms of NiFi's validation results. */
export interface FlowProblem {
  /** The component's name, or its path where several have that name. */
  readonly component: string;
  /** The property or setting that is wrong. */
  readonly subject?: string;
  /** The subject's value; absent if it is unset or secret. */
  readonly input?: string;
  /** What is wrong. */
  readonly explanation: string;
}

export function describeProblem({ component, subject, input, explanation }: FlowProblem): string {
  const value = input === undefined ? '' : ` = ${JSON.stringify(input)}`;
  return `${component}: ${subject === undefined ? '' : `"${subject}"${value}: `}${explanation}`;
}

/** The error of `deployFlow`. Its `details` are the problems. */
export function invalidFlow(problems: readonly FlowProblem[], heading = 'The flow is not valid'): TestkitError {
  const lines = problems.map((problem) => `  - ${describeProblem(problem)}`);
  if (problems.some(({ explanation }) => / has no such (processor|service)/.test(explanation)))
    lines.push(seeManual('missingType'));
  return new TestkitError('INVALID_FLOW', [`${heading}:`, ...lines].join('\n'), { details: problems });
}
