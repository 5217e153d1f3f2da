import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { types } from 'node:util';
import type { Goal, Judgement } from '../check/goal';
import { outputFiles } from '../state/cluster-files';
import { digest } from '../explain/log-digest';
import type { DeployedFlow } from '../state/deployed-flow';
import { describeOutlet } from '../state/observation';
import type { OpenSandbox, ClusterState } from '../state/cluster-state';
import { TestkitError } from '../../common/errors';
import { checkKinds, COUNT, defined, RECORD } from '../../common/options';
import { didYouMean, quoted } from '../../common/suggest';
import { findComponent } from '../../flow/edit/find';
import type { FlowFileData, LogLine, Outlet } from '../../flow/runtime';
import { contentMatcher } from '../../validators/content';
import { counted, listed } from '../../common/text';
import { describeBytes, describeFiles } from '../../validators/describe';
import { mismatchOf, type OutputFile, type OutputValidator } from '../../validators/validator';
import type { FlowFileExpectation, LogExpectation } from './expectations';
import { hasText } from '../state/expected';
import { withRecords } from '../../records/read';

/**
 * A negation is never the failure of the plain check, which a dead or busy cluster would give too. It is an exact goal
 * that is met by an absence, so it passes only on a quiet cluster that has read its input and lost nothing.
 */
const ABSENT: Judgement = { isEmpty: true };

const LEVELS: readonly LogLine['level'][] = ['info', 'warn', 'error'];

export function outputGoal(open: OpenSandbox, validator: OutputValidator): Goal {
  return {
    atLeast: validator.atLeast,
    judge: async ({ isQuiet }) => {
      // PutFile writes under a hidden name first. Once all is quiet, a hidden file is output like any other.
      const files = (await outputFiles(open)).filter(({ name }) => isQuiet || !posix.basename(name).startsWith('.'));
      return { mismatch: await mismatchOf(validator, files), isEmpty: files.length === 0 };
    },
  };
}

export function otherOutputGoal(open: OpenSandbox, validator: OutputValidator): Goal {
  const forbidden = outputGoal(open, validator);
  return {
    atLeast: false,
    async judge(moment) {
      if ((await forbidden.judge(moment)).mismatch) return ABSENT;
      return {
        mismatch: { expected: 'any other output', received: await describeFiles(await outputFiles(open)) },
      };
    },
  };
}

export function flowFileGoal(
  { secrets }: ClusterState,
  deployed: DeployedFlow,
  outlet: Outlet,
  wanted: FlowFileExpectation,
  isNot: boolean,
): Goal {
  const { count } = wanted;
  checkKinds('toHaveFlowFile', wanted, { count: COUNT, attributes: RECORD });
  const content = wanted.content === undefined ? undefined : contentMatcher(wanted.content);
  const attributes = Object.entries(wanted.attributes ?? {}).map(([name, value]) => {
    checkPattern(value, `The attribute "${name}"`);
    return { name, value };
  });
  const fits = async (flowFile: FlowFileData): Promise<boolean> =>
    attributes.every(({ name, value }) => {
      const found = flowFile.attributes[name];
      return typeof found === 'string' && (typeof value === 'string' ? found === value : found.search(value) >= 0);
    }) && (await content?.matches(asFile(flowFile))) !== false;
  const describe = (flowFile: FlowFileData): string =>
    [
      describeBytes(flowFile.content),
      ...attributes.map(({ name }) => `${name} = ${JSON.stringify(flowFile.attributes[name]) ?? 'unset'}`),
    ].join(' and ');

  const place = describeOutlet(deployed.index.label(outlet.componentId), outlet.relationship);
  const traits = [content?.description ?? [], attributes.map((each) => `${each.name} = ${show(each.value)}`)].flat();
  const amount =
    count === undefined
      ? `${isNot ? 'no' : 'a'} FlowFile`
      : `${isNot ? 'not ' : ''}exactly ${counted(count, 'FlowFile')}`;
  const expected = `${amount} from ${place}${traits.length > 0 ? ` with ${traits.join(' and ')}` : ''}`;
  const seen: FlowFileData[] = [];
  let fitting = 0;

  return {
    atLeast: !isNot && count === undefined,
    receives: isNot ? undefined : { deployed, outlet },
    async judge() {
      const left = deployed.countAt(outlet);
      for (const flowFile of left > seen.length ? await deployed.engine.flowFiles(outlet, seen.length) : []) {
        seen.push(flowFile);
        if (await fits(flowFile)) fitting++;
      }
      const unseen = left - seen.length;
      const isMet = (count === undefined ? fitting > 0 : fitting === count) !== isNot;
      // A FlowFile that the engine has not given out might be the very one.
      if (isMet && (unseen <= 0 || (!isNot && count === undefined))) return isNot || fitting === 0 ? ABSENT : {};
      const shown = listed(secrets.mask(seen.slice(0, 5)).map(describe), seen.length);
      const received =
        counted(left, 'FlowFile') +
        (seen.length > 0 ? `, ${fitting} matching: ${shown}` : '') +
        (unseen > 0 ? `; ${unseen} cannot be read yet, and may be penalized` : '');
      const isLone = !isNot && seen.length === 1 && (await content?.matches(asFile(seen[0]!))) === false;
      return {
        mismatch: { expected, received, contents: isLone ? await content!.difference(asFile(seen[0]!)) : undefined },
      };
    },
  };
}

export function logGoal(
  { secrets }: ClusterState,
  deployments: readonly DeployedFlow[],
  pattern: string | RegExp,
  wanted: LogExpectation,
  isNot: boolean,
): Goal {
  checkPattern(pattern, 'What is logged');
  if (pattern === '')
    throw new TestkitError('BAD_ARGUMENT', 'Empty text is in every log line. Give a part of the message.');
  const { level = 'info', component } = wanted;
  if (!LEVELS.includes(level)) {
    const hint = didYouMean(String(level), LEVELS) || ` The levels are ${quoted(LEVELS)}.`;
    throw new TestkitError('BAD_ARGUMENT', `There is no level ${JSON.stringify(level)}.${hint}`);
  }
  if (component !== undefined && deployments.length !== 1)
    throw new TestkitError('BAD_ARGUMENT', 'The option "component" needs one flow, so give expect() its deployment.');
  const componentId = component === undefined ? undefined : findComponent(deployments[0]!.flow.graph, component).id;
  // A line that its engine ties to no component might be this one's, so it counts against a negation.
  const isFrom = (line: LogLine): boolean =>
    componentId === undefined || line.componentId === componentId || (isNot && line.componentId === undefined);
  const scope = Object.entries(defined({ 'at or above': wanted.level, from: component })).map(
    (pair) => ` ${pair.join(' ')}`,
  );
  const expected = `${isNot ? 'no' : 'a'} log line${scope.join('')} with ${show(pattern)}`;
  // An error that the test waits for is expected, and a component that fails once often fails again.
  if (!isNot) for (const { allowedErrors } of deployments) allowedErrors.push({ componentId, message: pattern });

  return {
    atLeast: !isNot,
    async judge() {
      const lines = (await Promise.all(deployments.map(({ engine }) => engine.logs())))
        .flat()
        .filter((line) => LEVELS.indexOf(line.level) >= LEVELS.indexOf(level) && isFrom(line));
      const found = lines.filter(({ message }) => hasText(message, pattern));
      if (found.length > 0 !== isNot) return isNot ? ABSENT : {};
      const shown = isNot ? found : lines;
      const last = digest(secrets.mask(shown.slice(-3))).map((line) => `\n  ${line}`);
      const received = `${counted(shown.length, isNot ? 'such line' : 'other line')}${last.length > 0 ? ', last:' : ''}`;
      return { mismatch: { expected, received: received + last.join('') } };
    },
  };
}

/** Any other value would match nothing, and so pass every negation. */
function checkPattern(value: unknown, subject: string): void {
  if (typeof value !== 'string' && !types.isRegExp(value))
    throw new TestkitError('BAD_ARGUMENT', `${subject} must be given as text or a regular expression.`);
}

function show(pattern: string | RegExp): string {
  return typeof pattern === 'string' ? JSON.stringify(pattern) : String(pattern);
}

function asFile({ attributes, content }: FlowFileData): OutputFile {
  const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
  const file = {
    name: attributes['filename'] ?? 'the FlowFile',
    size: bytes.length,
    bytes: async () => bytes,
    text: async () => bytes.toString(),
    async *stream() {
      yield bytes;
    },
    sha256: async () => createHash('sha256').update(bytes).digest('hex'),
  };
  return withRecords(file, file.name, file.bytes);
}
