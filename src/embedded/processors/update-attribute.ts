import type { ProcessContext } from '../api/definition';
import type { Property } from '../api/properties';
import type { FlowFile, ProcessSession } from '../api/session';
import { StandardValidators as is } from '../api/standard-validators';
import { compileJavaRegex } from '../java/regex';
import { builtIn } from './built-in';
import { readRules, type Rule } from './update-attribute-rules';
import { isSince } from '../java/versions';

const STATELESS = 'Do not store state';
const INITIAL_VALUE = 'Stateful Variables Initial Value';
const DELETE = 'Delete Attributes Expression';

const properties = {
  [DELETE]: { validators: [is.regularExpression] },
  'Store State': { required: true },
  [INITIAL_VALUE]: {},
  'canonical-value-lookup-cache-size': { validators: [is.nonNegativeInteger] },
} as const;
type Context = ProcessContext<typeof properties>;

export const UpdateAttribute = builtIn({
  name: 'org.apache.nifi.processors.attributes.UpdateAttribute',
  properties,
  dynamicProperties: { expressions: 'attributes', validators: [is.attributeName, is.expression] },
  dynamicRelationships: (context) => (context.property('Store State').value === STATELESS ? [] : ['set state fail']),
  validate(context) {
    readRules(context);
    const unset = context.dynamicProperties.filter(({ value }) => value === undefined);
    if (unset.length > 0 && isSince(context, '2.7.0')) {
      return unset.map(({ name }) => ({ subject: name, explanation: 'refers to a parameter that has no value' }));
    }
    return context.property('Store State').value === STATELESS || context.property(INITIAL_VALUE).value !== undefined
      ? []
      : [{ subject: INITIAL_VALUE, explanation: 'must be set if the processor stores state' }];
  },
  onScheduled(context) {
    const criteria = readRules(context);
    const actions = [
      ...context.dynamicProperties.map(({ name }) => name),
      ...criteria.rules.flatMap((rule) => [...rule.actions.keys()]),
    ];
    context.state.set(Object.fromEntries(actions.map((name) => [name, context.property(INITIAL_VALUE).value ?? ''])));
    return criteria;
  },
  onTrigger(context, session, { rules, clones }) {
    const flowFile = session.get();
    if (!flowFile) return;
    const state = context.property('Store State').value === STATELESS ? undefined : context.state.get();
    const holds = (condition: Property<never>): boolean =>
      /^\s*true\s*$/i.test(condition.evaluate(flowFile, { state }));
    const matched = rules.filter(({ conditions }) => conditions.every(holds));
    const groups = clones && matched.length > 1 ? matched.map((rule) => [rule]) : [matched];
    const copies = groups.map((group, index) => ({ group, copy: index === 0 ? flowFile : session.clone(flowFile) }));
    const updates = copies.map(({ group, copy }) => update(context, session, copy, group, state));
    if (state) context.state.set(Object.assign({}, state, ...updates) as Record<string, string>);
  },
});

/** Every value is worked out from the attributes as they were. Returns the values, for the state. */
function update(
  context: Context,
  session: ProcessSession,
  flowFile: FlowFile,
  rules: readonly Rule[],
  state: Readonly<Record<string, string>> | undefined,
): Record<string, string> {
  const actions = new Map(context.dynamicProperties.map((property) => [property.name, property]));
  for (const rule of rules) for (const [name, action] of rule.actions) actions.set(name, action);
  const pattern = (actions.get(DELETE) ?? context.property(DELETE)).evaluate(flowFile);
  actions.delete(DELETE);
  const regex = pattern === undefined ? undefined : compileJavaRegex(pattern);
  const doomed = regex ? Object.keys(flowFile.attributes).filter((name) => regex.matches(name)) : [];
  const values = Object.fromEntries([...actions].map(([name, action]) => [name, action.evaluate(flowFile, { state })]));

  session.putAttributes(flowFile, {
    ...values,
    ...(rules.length > 0 && { 'UpdateAttribute.matchedRule': rules.at(-1)!.name }),
  });
  if (doomed.length > 0) session.removeAttributes(flowFile, doomed);
  session.provenance.modifyAttributes(flowFile);
  session.transfer(flowFile, 'success');
  return values;
}
