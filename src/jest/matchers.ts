import { DEFAULT_TIMEOUT_MS, type Goal } from '../cluster/check';
import { insideOf, type Inside } from '../cluster/inside';
import { milliseconds } from '../cluster/options';
import type { OpenSite } from '../cluster/session';
import { failureOf, outputGoal } from '../cluster/verdict';
import { announce } from '../cluster/watch';
import { TestkitError } from '../common/errors';
import { checkOptions } from '../common/options';
import { MultiFileOutputValidator } from '../validators/files';
import { isValidator } from '../validators/validator';
import { flowFileGoal, logGoal, otherOutputGoal } from './goals';
import type { ExpectedOutput, FlowFileExpectation, LogExpectation, MatcherOptions } from './types';

interface MatcherContext {
  readonly isNot?: boolean;
}

type MatcherResult = Promise<{ pass: boolean; message(): string }>;

/** The preset adds these. Elsewhere, call `expect.extend(flowMatchers)`. */
export const flowMatchers = {
  toHaveOutput(
    this: MatcherContext,
    cluster: unknown,
    expected?: ExpectedOutput,
    options: MatcherOptions = {},
  ): MatcherResult {
    const inside = subjectOf('toHaveOutput', cluster, ['cluster']);
    checkOptions('toHaveOutput', options, ['timeoutMs']);
    const validator =
      expected === undefined
        ? inside.validator
        : isValidator(expected)
          ? expected
          : new MultiFileOutputValidator([expected].flat());
    if (!validator)
      throw new TestkitError(
        'BAD_ARGUMENT',
        'toHaveOutput needs the expected output, as the cluster has no validator.',
      );
    return match(this, 'toHaveOutput', inside, options, (open, isNot) =>
      (isNot ? otherOutputGoal : outputGoal)(open, validator),
    );
  },

  toHaveFlowFile(
    this: MatcherContext,
    deployment: unknown,
    component: string,
    expected: FlowFileExpectation = {},
  ): MatcherResult {
    const inside = subjectOf('toHaveFlowFile', deployment, ['deployment']);
    if (typeof component !== 'string' || typeof expected !== 'object')
      throw new TestkitError(
        'BAD_ARGUMENT',
        "toHaveFlowFile takes a component's name, and then { content, attributes }.",
      );
    checkOptions('toHaveFlowFile', expected, ['relationship', 'content', 'attributes', 'count', 'timeoutMs']);
    return match(this, 'toHaveFlowFile', inside, expected, (_, isNot) =>
      flowFileGoal(inside.session, inside.member, inside.outletOf(component, expected.relationship), expected, isNot),
    );
  },

  toHaveLogged(
    this: MatcherContext,
    subject: unknown,
    pattern: string | RegExp,
    options: LogExpectation = {},
  ): MatcherResult {
    const inside = subjectOf('toHaveLogged', subject, ['cluster', 'deployment']);
    checkOptions('toHaveLogged', options, ['level', 'component', 'timeoutMs']);
    const members = inside.kind === 'cluster' ? inside.session.members : [inside.member];
    return match(this, 'toHaveLogged', inside, options, (_, isNot) =>
      logGoal(inside.session, members, pattern, options, isNot),
    );
  },
};

function subjectOf<Kind extends Inside['kind']>(
  matcher: string,
  subject: unknown,
  kinds: readonly Kind[],
): Inside & { kind: Kind } {
  const inside = insideOf(subject);
  if (inside && kinds.includes(inside.kind as Kind)) return inside as Inside & { kind: Kind };
  const isPromise = typeof (subject as Partial<Promise<unknown>> | undefined)?.then === 'function';
  const hint = isPromise ? ' This is a promise: await it first.' : '';
  throw new TestkitError('BAD_ARGUMENT', `${matcher} needs expect() to be given a ${kinds.join(' or a ')}.${hint}`);
}

function match(
  { isNot = false }: MatcherContext,
  matcher: string,
  { session }: Inside,
  { timeoutMs = DEFAULT_TIMEOUT_MS }: MatcherOptions,
  goalOf: (open: OpenSite, isNot: boolean) => Goal,
): MatcherResult {
  const call = isNot ? `not.${matcher}` : matcher;
  const result = session.run(call, async (open) => {
    const failure = await failureOf(session, open, call, goalOf(open, isNot), milliseconds(timeoutMs, 'timeoutMs'));
    // The goal is already negated, and the runner negates `pass` once more.
    return { pass: (failure === undefined) !== isNot, message: () => failure?.message ?? '' };
  });
  const unawaited = new TestkitError(
    'BAD_ARGUMENT',
    `The test ended before ${call} did. Put \`await\` before expect().`,
  );
  announce({ kind: 'matching', session, result, unawaited: atUsersLine(unawaited) });
  return result.catch((error: unknown) => Promise.reject(error instanceof TestkitError ? atUsersLine(error) : error));
}

function atUsersLine(error: TestkitError): TestkitError {
  error.stack = error
    .stack!.split('\n')
    .filter((line) => !line.includes(__filename))
    .join('\n');
  return error;
}
