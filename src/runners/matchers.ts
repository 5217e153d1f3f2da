import type { Goal } from '../cluster/check/goal';
import { internalsOf, type Internals } from '../cluster/state/internals';
import { CHECK_LIMITS } from '../cluster/state/options';
import type { OpenSandbox } from '../cluster/state/cluster-state';
import { runCheck } from '../cluster/assert/assert-goal';
import { announce } from '../cluster/assert/events';
import { TestkitError } from '../common/errors';
import { checkOptions } from '../common/options';
import { withoutOwnFrames } from '../common/stack';
import { MultiFileOutputValidator } from '../validators/files';
import { isValidator } from '../validators/validator';
import { flowFileGoal, logGoal, otherOutputGoal, outputGoal } from '../cluster/assert/goals';
import type { ExpectedOutput, FlowFileExpectation, LogExpectation, MatcherOptions } from './types';

type MatcherContext = { readonly isNot?: boolean };

type MatcherResult = Promise<{ pass: boolean; message(): string }>;

/** Jest's preset and Vitest's plugin add these. Elsewhere, call `expect.extend(flowMatchers)`. */
export const flowMatchers = {
  toHaveOutput(
    this: MatcherContext,
    cluster: unknown,
    expected?: ExpectedOutput,
    options: MatcherOptions = {},
  ): MatcherResult {
    const internals = subjectOf('toHaveOutput', cluster, ['cluster']);
    checkOptions('toHaveOutput', options, CHECK_LIMITS);
    const validator =
      expected === undefined
        ? internals.validator
        : isValidator(expected)
          ? expected
          : new MultiFileOutputValidator([expected].flat());
    if (!validator)
      throw new TestkitError(
        'BAD_ARGUMENT',
        'toHaveOutput needs the expected output, as the cluster has no validator.',
      );
    return match(this, 'toHaveOutput', internals, options, (open, isNot) =>
      (isNot ? otherOutputGoal : outputGoal)(open, validator),
    );
  },

  toHaveFlowFile(
    this: MatcherContext,
    deployment: unknown,
    component: string,
    expected: FlowFileExpectation = {},
  ): MatcherResult {
    const internals = subjectOf('toHaveFlowFile', deployment, ['deployment']);
    if (typeof component !== 'string' || typeof expected !== 'object')
      throw new TestkitError(
        'BAD_ARGUMENT',
        "toHaveFlowFile takes a component's name, and then { content, attributes }.",
      );
    checkOptions('toHaveFlowFile', expected, ['relationship', 'content', 'attributes', 'count', ...CHECK_LIMITS]);
    return match(this, 'toHaveFlowFile', internals, expected, (_, isNot) =>
      flowFileGoal(
        internals.state,
        internals.deployed,
        internals.outletOf(component, expected.relationship),
        expected,
        isNot,
      ),
    );
  },

  toHaveLogged(
    this: MatcherContext,
    subject: unknown,
    pattern: string | RegExp,
    options: LogExpectation = {},
  ): MatcherResult {
    const internals = subjectOf('toHaveLogged', subject, ['cluster', 'deployment']);
    checkOptions('toHaveLogged', options, ['level', 'component', ...CHECK_LIMITS]);
    const deployments = internals.kind === 'cluster' ? internals.state.deployments : [internals.deployed];
    return match(this, 'toHaveLogged', internals, options, (_, isNot) =>
      logGoal(internals.state, deployments, pattern, options, isNot),
    );
  },
};

function subjectOf<Kind extends Internals['kind']>(
  matcher: string,
  subject: unknown,
  kinds: readonly Kind[],
): Internals & { kind: Kind } {
  const internals = internalsOf(subject);
  if (internals && kinds.includes(internals.kind as Kind)) return internals as Internals & { kind: Kind };
  const isPromise = typeof (subject as Partial<Promise<unknown>> | undefined)?.then === 'function';
  const hint = isPromise ? ' This is a promise: await it first.' : '';
  throw new TestkitError('BAD_ARGUMENT', `${matcher} needs expect() to be given a ${kinds.join(' or a ')}.${hint}`);
}

function match(
  { isNot = false }: MatcherContext,
  matcher: string,
  { state }: Internals,
  options: MatcherOptions,
  goalOf: (open: OpenSandbox, isNot: boolean) => Goal,
): MatcherResult {
  const call = isNot ? `not.${matcher}` : matcher;
  const result = state.run(call, async (open) => {
    const checked = await runCheck(state, open, call, goalOf(open, isNot), options);
    // The goal is already negated, and the runner negates `pass` once more.
    return { pass: checked.pass !== isNot, message: () => (checked.pass ? '' : checked.error.message) };
  });
  const unawaited = new TestkitError(
    'BAD_ARGUMENT',
    `The test ended before ${call} did. Put \`await\` before expect().`,
  );
  announce({ kind: 'matching', state, result, unawaited: atUsersLine(unawaited) });
  return result.catch((error: unknown) => Promise.reject(error instanceof TestkitError ? atUsersLine(error) : error));
}

function atUsersLine(error: TestkitError): TestkitError {
  error.stack = withoutOwnFrames(error.stack!);
  return error;
}
