import { TestkitError } from '../../../common/errors';

/** Why the agent cannot be given one value. Whoever knows the component and property makes a `FlowProblem` of it. */
export function refuse(explanation: string): never {
  throw new TestkitError('UNSUPPORTED', explanation);
}
