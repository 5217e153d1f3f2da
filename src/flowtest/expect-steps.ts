import { allFlowFilesGoal, type SeenFlowFile } from '../cluster/assert/all-flow-files';
import { assertGoal } from '../cluster/assert/assert-goal';
import { logGoal, outputGoal } from '../cluster/assert/goals';
import { GoldenCheck } from '../cluster/assert/golden';
import type { Goal } from '../cluster/check/goal';
import type { StubRequest } from '../cluster/network/stubs';
import type { OpenSandbox } from '../cluster/state/cluster-state';
import { internalsOf, type Internals } from '../cluster/state/internals';
import type { CheckLimits } from '../cluster/state/options';
import { TestkitError } from '../common/errors';
import { quoted } from '../common/suggest';
import { outletKey } from '../flow/runtime';
import type { OutputValidator } from '../validators/validator';
import { checkExpects, files, headerTraits, ITEM_CHECK, itemList, itemsMismatch, trait, type Item } from './items';
import { about, byName, choice, convert, fields, oneOrMore, text, type FieldsOf } from './shapes';
import { step, type Scene, type StepKind } from './step';
import { targetOf } from './stubs';
import { LIMITS, limitsOf, path, textOrPattern } from './values';

type Request = Item & Pick<StubRequest, 'method' | 'url' | 'headers'>;

const GOLDEN = {
  golden: about('A folder that holds them. The option --update rewrites it.', path),
  mask: about(
    'With golden: regular expressions for text that changes on each run.',
    oneOrMore(convert(text, (each) => new RegExp(each))),
  ),
};

const flowFiles = itemList(
  { attributes: about('Other attributes may be there too.', byName(textOrPattern)) },
  ({ attributes = {} }) =>
    Object.entries(attributes).flatMap(([name, wanted]) =>
      trait<SeenFlowFile>(`attribute ${name}`, wanted, (item) =>
        Object.hasOwn(item.attributes, name) ? item.attributes[name] : undefined,
      ),
    ),
);

const requests = itemList(
  { method: text, path: textOrPattern, headers: byName(textOrPattern) },
  ({ method, path, headers }) => [
    ...trait<Request>('method', method?.toUpperCase(), (item) => item.method),
    ...trait<Request>('path', path, ({ url }) => targetOf(url, path!)),
    ...headerTraits<Request>(headers, (item) => item.headers),
  ],
);

/** The steps that say what is right. Each is one check of the library. */
export const EXPECT_STEPS = [
  step(
    'expect',
    'The FlowFiles that have left this component since the last such step.',
    { expect: text, relationship: about('Default: its main relationship.', text), flowFiles, ...GOLDEN, ...ITEM_CHECK },
    (values) => {
      checkExpects(values, 'flowFiles', 'records', 'count', 'golden');
      return async (scene) => {
        const { deployed } = insideOf(scene);
        const outlet = insideOf(scene).outletOf(values.expect, values.relationship);
        const offset = deployed.received.get(outletKey(outlet)) ?? 0;
        const golden = goldenOf(scene, values);
        let count = 0;
        const judge = (seen: readonly SeenFlowFile[]): ReturnType<typeof itemsMismatch> => {
          count = seen.length;
          return itemsMismatch('FlowFile', values.flowFiles, seen, values) ?? golden?.judge(seen);
        };
        await check(scene, 'expect', values, () => allFlowFilesGoal(deployed, outlet, judge, offset));
        deployed.received.set(outletKey(outlet), offset + count);
        golden?.save();
      };
    },
  ),
  step(
    'expectOutput',
    'All files that the flow has written.',
    { expectOutput: fields({ files, ...GOLDEN, ...ITEM_CHECK }) },
    ({ expectOutput: values }) => {
      checkExpects(values, 'files', 'records', 'count', 'golden');
      return async (scene) => {
        const golden = goldenOf(scene, values);
        const validate: OutputValidator['validate'] = async (all) => {
          const needsContent = values.files !== undefined || values.records !== undefined;
          const items: Item[] = [];
          for (const each of all)
            items.push({ name: each.name, content: needsContent ? await each.bytes() : Buffer.alloc(0) });
          return itemsMismatch('file', values.files, items, values, 'any') ?? golden?.validator.validate(all);
        };
        await check(scene, 'expectOutput', values, (open) => outputGoal(open, { atLeast: false, validate }));
        golden?.save();
      };
    },
  ),
  step(
    'expectRequests',
    'The requests that the stub of this host, or host:port, has had since the last such step.',
    { expectRequests: text, requests, ...ITEM_CHECK },
    (values) => {
      checkExpects(values, 'requests', 'records', 'count');
      return async (scene) => {
        const heard = stubOf(scene, values.expectRequests);
        let seen: Request[] = [];
        const judge: Goal['judge'] = async () => {
          seen = heard.stub.requests.slice(heard.checked).map(({ method, url, headers, content }) => ({
            name: `${method} ${url.pathname}`,
            method,
            url,
            headers,
            content,
          }));
          return { mismatch: itemsMismatch('request', values.requests, seen, values), isEmpty: seen.length === 0 };
        };
        await check(scene, 'expectRequests', values, () => ({ atLeast: false, judge }));
        heard.checked += seen.length;
      };
    },
  ),
  logStep('expectLog', 'A log line has this text.', false),
  logStep('expectNoLog', 'No log line has this text.', true),
];

function logStep(verb: 'expectLog' | 'expectNoLog', description: string, isNot: boolean): StepKind {
  const options = {
    level: about('This level or a graver one.', choice('info', 'warn', 'error')),
    component: text,
    ...LIMITS,
  };
  const keys = { [verb]: textOrPattern, ...options } as Record<typeof verb, typeof textOrPattern> & typeof options;
  return step(verb, description, keys, (values) => {
    if (values[verb] === '') throw new Error('empty text is in every line. Give a part of the message');
    return (scene) => {
      const { state, deployed } = insideOf(scene);
      return check(scene, verb, values, () => logGoal(state, [deployed], values[verb], values, isNot));
    };
  });
}

/** Runs a goal as a check of the library, under the step's name. */
export function check(
  scene: Scene,
  verb: string,
  limits: CheckLimits,
  goalOf: (open: OpenSandbox) => Goal,
): Promise<void> {
  const { state } = insideOf(scene);
  return state.run(verb, (open) => assertGoal(state, open, verb, goalOf(open), limitsOf(limits)));
}

function insideOf({ flow }: Scene): Internals & { kind: 'deployment' } {
  return internalsOf(flow) as Internals & { kind: 'deployment' };
}

function goldenOf(
  scene: Scene,
  { golden, mask, ignore }: FieldsOf<typeof GOLDEN & typeof ITEM_CHECK>,
): GoldenCheck | undefined {
  return golden === undefined
    ? undefined
    : new GoldenCheck(insideOf(scene).state, golden, { mask, ignore, update: scene.update });
}

function stubOf({ stubs }: Scene, name: string): NonNullable<ReturnType<Scene['stubs']['get']>> {
  const [found, other] = [...stubs].filter(([address]) => `${address}:`.startsWith(`${name.toLowerCase()}:`));
  if (found && !other) return found[1];
  const known = quoted(stubs.keys()) || 'none';
  throw new TestkitError('BAD_ARGUMENT', `"${name}" must name one stub. Under "stubs" there are ${known}.`);
}
