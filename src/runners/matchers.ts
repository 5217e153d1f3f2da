import { SELECTOR, type Selector } from '../flow/edit/find';
import type { Goal } from '../cluster/check/goal';
import { internalsOf, type Internals } from '../cluster/state/internals';
import { CHECK_LIMITS } from '../cluster/state/options';
import type { OpenSandbox } from '../cluster/state/cluster-state';
import { runCheck } from '../cluster/assert/assert-goal';
import { announce } from '../cluster/assert/events';
import { TestkitError } from '../common/errors';
import { checkKind, checkKinds, checkOptions } from '../common/options';
import { withoutOwnFrames } from '../common/stack';
import { MultiFileOutputValidator } from '../validators/files';
import { isValidator } from '../validators/validator';
import { flowFileGoal, logGoal, otherOutputGoal, outputGoal } from '../cluster/assert/goals';
import type { ExpectedOutput, FlowFileExpectation, LogExpectation, MatcherOptions, RecordsExpectation } from './types';
import { allFlowFilesGoal } from '../cluster/assert/all-flow-files';
import { GoldenCheck, type FlowFileGoldenOptions, type UpdateMode } from '../cluster/assert/golden';
import { checkRecords, type ExpectedRecord } from '../records/compare';
import { RECORD_OPTIONS, recordsMismatch, RecordsOutputValidator } from '../validators/records';

type MatcherContext = { readonly isNot?: boolean; readonly snapshotState?: unknown };

type MatcherResult = Promise<{ pass: boolean; message(): string }>;

/** Jest's preset and Vitest's plugin add these. Elsewhere, call `expect.extend(flowMatchers)`. */
export const flowMatchers = {
  /** The matcher that `FlowMatchers.toHaveOutput` describes. */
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

  /** The matcher that `FlowMatchers.toHaveFlowFile` describes. */
  toHaveFlowFile(
    this: MatcherContext,
    deployment: unknown,
    component: Selector,
    expected: FlowFileExpectation = {},
  ): MatcherResult {
    const internals = subjectOf('toHaveFlowFile', deployment, ['deployment']);
    if (!SELECTOR.fits(component) || typeof expected !== 'object')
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

  /** The matcher that `FlowMatchers.toHaveRecords` describes. */
  toHaveRecords(this: MatcherContext, subject: unknown, ...args: unknown[]): MatcherResult {
    const {
      internals,
      component,
      first: rows,
      options,
    } = placeOf<ExpectedRecord[], RecordsExpectation>(this, 'toHaveRecords', subject, args);
    checkRecords('toHaveRecords', rows);
    checkOptions('toHaveRecords', options, [
      ...Object.keys(RECORD_OPTIONS),
      ...outletOptions(internals),
      ...CHECK_LIMITS,
    ]);
    checkKinds('toHaveRecords', options, RECORD_OPTIONS);
    const { timeoutMs, waiting, maxSkip, relationship, ...how } = options;
    return match(this, 'toHaveRecords', internals, { timeoutMs, waiting, maxSkip }, (open) =>
      internals.kind === 'cluster'
        ? outputGoal(open, new RecordsOutputValidator(rows, how))
        : allFlowFilesGoal(internals.deployed, internals.outletOf(component, relationship), (flowFiles) =>
            recordsMismatch(rows, flowFiles, how),
          ),
    );
  },

  /** The matcher that `FlowMatchers.toMatchGolden` describes. */
  toMatchGolden(this: MatcherContext, subject: unknown, ...args: unknown[]): MatcherResult {
    const {
      internals,
      component,
      first: folder,
      options,
    } = placeOf<string, FlowFileGoldenOptions>(this, 'toMatchGolden', subject, args);
    // Jest and Vitest have no public way to tell a matcher of `-u` and `--ci`.
    const mode = (this.snapshotState as { _updateSnapshot?: UpdateMode } | undefined)?._updateSnapshot;
    let golden: GoldenCheck;
    const goalOf = (open: OpenSandbox): Goal => {
      golden = new GoldenCheck(internals.state, folder, options, outletOptions(internals), mode);
      return internals.kind === 'cluster'
        ? outputGoal(open, golden.validator)
        : allFlowFilesGoal(internals.deployed, internals.outletOf(component, options.relationship), golden.judge);
    };
    return match(this, 'toMatchGolden', internals, options, goalOf, () => golden.save());
  },

  /** The matcher that `FlowMatchers.toHaveLogged` describes. */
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

/** For a matcher that takes a cluster, or a deployment and then a component's name. */
function placeOf<First, Options>(
  { isNot }: MatcherContext,
  matcher: string,
  subject: unknown,
  args: readonly unknown[],
): { internals: Internals; component: Selector; first: First; options: Options } {
  const internals = subjectOf(matcher, subject, ['cluster', 'deployment']);
  if (isNot)
    throw new TestkitError('BAD_ARGUMENT', `not.${matcher} would pass on any wrong output. Say what is right.`);
  const [component, first, options = {}] = internals.kind === 'cluster' ? ['', ...args] : args;
  checkKind(`${matcher}: the component's name`, component, SELECTOR);
  return { internals, component: component as Selector, first: first as First, options: options as Options };
}

function outletOptions({ kind }: Internals): string[] {
  return kind === 'cluster' ? [] : ['relationship'];
}

function match(
  { isNot = false }: MatcherContext,
  matcher: string,
  { state }: Internals,
  options: MatcherOptions,
  goalOf: (open: OpenSandbox, isNot: boolean) => Goal,
  onPass?: () => void,
): MatcherResult {
  const call = isNot ? `not.${matcher}` : matcher;
  const result = state.run(call, async (open) => {
    const checked = await runCheck(state, open, call, goalOf(open, isNot), options);
    if (checked.pass) onPass?.();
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
