import { hasText } from '../cluster/state/expected';
import type { MockAnswer, MockHandler } from '../cluster/state/mock';
import {
  about,
  byName,
  checkOneOf,
  convert,
  count,
  either,
  fields,
  flag,
  list,
  nothing,
  oneOrMore,
  text,
  type FieldsOf,
  type ValueOf,
} from './shapes';
import { CONTENT, contentOf, textOrPattern } from './values';

const ANSWER = {
  to: about('A relationship of the real processor. Default: its main one.', text),
  attributes: about('Attributes to set. Null removes one.', byName(either(nothing, text))),
  ...CONTENT,
  penalize: about('Default: whether the relationship is a failure.', flag),
};

const rule = convert(
  fields({
    when: about(
      'The rule is only for FlowFiles with these attributes and this content.',
      fields({ attributes: byName(textOrPattern), content: textOrPattern }),
    ),
    times: about('The rule is used up after this many FlowFiles.', count),
    ...ANSWER,
    flowFiles: about('Several FlowFiles for each one that comes.', list(convert(fields(ANSWER), answerOf))),
  }),
  ({ when = {}, times = Infinity, ...value }) => {
    for (const key of Object.keys(ANSWER)) checkOneOf(value, [key, 'flowFiles']);
    return { when, times, answers: value.flowFiles ?? [answerOf(value)] };
  },
);

/** The first rule that fits a FlowFile gives the answer. */
export const mockRules = oneOrMore(rule);

function answerOf(value: FieldsOf<typeof ANSWER>): () => MockAnswer {
  const { to, attributes, penalize } = value;
  const content = 'content' in value || 'file' in value ? contentOf(value) : undefined;
  return () => ({ to, attributes, penalize, content: content?.() });
}

/** Each test needs handlers of its own, since they count. */
export function mockHandlerOf(rules: ValueOf<typeof mockRules>): MockHandler {
  const left = rules.map(({ times }) => times);
  const fits = (found: string | undefined, wanted: string | RegExp): boolean =>
    typeof wanted === 'string' ? found === wanted : found !== undefined && hasText(found, wanted);
  return (flowFile) => {
    const index = rules.findIndex(
      ({ when: { attributes = {}, content } }, at) =>
        left[at]! > 0 &&
        (content === undefined || fits(flowFile.text, content)) &&
        Object.entries(attributes).every(([name, wanted]) => fits(flowFile.attributes[name], wanted)),
    );
    if (index < 0) throw new Error('None of its rules fits this FlowFile. End the list with a rule for all others.');
    left[index]!--;
    return rules[index]!.answers.map((answer) => answer());
  };
}
