import type { ProcessContext } from '../api/definition';
import type { PropertyContext } from '../api/properties';
import { StandardValidators as is } from '../api/standard-validators';
import { INT_MAX } from '../java/numbers';
import { compileJavaRegex, type JavaRegex } from '../java/regex';
import { builtIn } from './built-in';
import { headOf, patternWithGroups } from './patterns';

const properties = {
  'Character Set': { required: true, validators: [is.characterSet] },
  'Maximum Buffer Size': { required: true, validators: [is.dataSizeBetween(0, INT_MAX)] },
  'Maximum Capture Group Length': { required: true, validators: [is.positiveInteger] },
  'Enable Case-insensitive Matching': { required: true },
  'Permit Whitespace and Comments in Pattern': { required: true },
  'Enable DOTALL Mode': { required: true },
  'Enable Literal Parsing of the Pattern': { required: true },
  'Enable Multiline Mode': { required: true },
  'Enable Unicode-aware Case Folding': { required: true },
  'Enable Unicode Predefined Character Classes': { required: true },
  'Enable Unix Lines Mode': { required: true },
  'Include Capture Group 0': { required: true },
  'Enable repeating capture group': { required: true },
  'Enable named group support': { required: true },
} as const;

export const ExtractText = builtIn({
  name: 'org.apache.nifi.processors.standard.ExtractText',
  properties,
  dynamicProperties: { validators: [patternWithGroups(0, 40)] },
  validate: (context) =>
    context.dynamicProperties.flatMap(({ name: subject, value: input }) => {
      const { groupCount, groupNames } = compileJavaRegex(input);
      if (groupCount === 0 && !context.property('Include Capture Group 0').asBoolean()) {
        return { subject, input, explanation: 'needs a capturing group, unless group 0 is included' };
      }
      const lacksNames = context.property('Enable named group support').asBoolean() && groupNames.size < groupCount;
      return lacksNames ? { subject, input, explanation: 'must name all of its groups' } : [];
    }),
  onScheduled: (context) =>
    context.dynamicProperties.map(({ name, value }) => ({ name, regex: regexOf(context, value) })),
  async onTrigger(context, session, rules) {
    const flowFile = session.get();
    if (!flowFile) return;
    const maxBytes = context.property('Maximum Buffer Size').asBytes();
    const text = await headOf(session, flowFile, maxBytes, context.property('Character Set').value);
    const found = rules.flatMap(({ name, regex }) => [...extract(context, name, regex, text)]);
    if (found.length === 0) return session.transfer(flowFile, 'unmatched');
    session.putAttributes(flowFile, Object.fromEntries(found));
    session.provenance.modifyAttributes(flowFile);
    session.transfer(flowFile, 'matched');
  },
});

function regexOf(context: PropertyContext<typeof properties>, pattern: string): JavaRegex {
  const isOn = (key: keyof typeof properties): boolean => context.property(key).asBoolean();
  return compileJavaRegex(pattern, {
    caseInsensitive: isOn('Enable Case-insensitive Matching'),
    comments: isOn('Permit Whitespace and Comments in Pattern'),
    dotAll: isOn('Enable DOTALL Mode'),
    literal: isOn('Enable Literal Parsing of the Pattern'),
    multiline: isOn('Enable Multiline Mode'),
    unicodeCase: isOn('Enable Unicode-aware Case Folding'),
    unicodeCharacterClass: isOn('Enable Unicode Predefined Character Classes'),
    unixLines: isOn('Enable Unix Lines Mode'),
  });
}

function* extract(
  context: ProcessContext<typeof properties>,
  name: string,
  regex: JavaRegex,
  text: string,
): Generator<[string, string]> {
  const maxLength = context.property('Maximum Capture Group Length').asInteger();
  const includesWhole = context.property('Include Capture Group 0').asBoolean();
  const usesNames = context.property('Enable named group support').asBoolean();
  const repeats = context.property('Enable repeating capture group').asBoolean();
  let earlier = 0;
  for (const match of regex.findAll(text)) {
    if (usesNames) {
      for (const group of regex.groupNames.keys()) {
        const value = match.group(group)?.slice(0, maxLength);
        if (value) yield [earlier === 0 ? `${name}.${group}` : `${name}.${group}.${earlier}`, value];
      }
      if (includesWhole && earlier === 0) yield [name, match.group(0)!];
    } else {
      for (let group = includesWhole && earlier === 0 ? 0 : 1; group <= regex.groupCount; group++) {
        const value = match.group(group)?.slice(0, maxLength);
        if (value) yield [`${name}.${earlier + group}`, value];
        if (value && group === 1 && earlier === 0) yield [name, value];
      }
    }
    if (!repeats) return;
    earlier += usesNames ? 1 : regex.groupCount;
  }
}
