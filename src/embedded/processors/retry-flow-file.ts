import { randomUUID } from 'node:crypto';
import { StandardValidators as is } from '../api/standard-validators';
import { catching } from '../java/errors';
import { parseInteger } from '../java/numbers';
import { trim } from '../java/strings';
import { builtIn } from './built-in';
import { routeToFailure } from './routes';

function integerIn(text: string): number | undefined {
  return catching<number | undefined>(
    () => parseInteger(trim(text)),
    () => undefined,
  );
}

export const RetryFlowFile = builtIn({
  name: 'org.apache.nifi.processors.standard.RetryFlowFile',
  properties: {
    'retry-attribute': { required: true, validators: [is.nonEmpty] },
    'maximum-retries': { required: true, validators: [is.positiveInteger] },
    'penalize-retries': { required: true },
    'Fail on Non-numerical Overwrite': { required: true },
    'reuse-mode': { required: true },
  },
  dynamicProperties: { expressions: 'attributes', validators: [is.nonEmpty] },
  onScheduled: (context) => ({ self: randomUUID(), counter: context.property('retry-attribute').evaluate() }),
  onTrigger(context, session, { self, counter }) {
    const flowFile = session.get();
    if (!flowFile) return;
    const fail = (reason: string): void => routeToFailure(context, session, flowFile, reason);
    const owner = `${counter}.uuid`;
    let retries = integerIn(flowFile.attributes[counter] ?? '0');
    if (retries === undefined && context.property('Fail on Non-numerical Overwrite').asBoolean()) {
      return fail(`${counter} is not a whole number`);
    }
    const lastOwner = flowFile.attributes[owner] ?? '';
    if (lastOwner.trim() !== '' && lastOwner !== self) {
      const mode = context.property('reuse-mode').value;
      if (mode === 'fail') return fail(`another processor counts its retries in ${counter}`);
      context.log[mode === 'warn' ? 'warn' : 'debug'](`Resetting ${counter}, which another processor has counted in`);
      retries = 0;
    }
    const maximum = integerIn(context.property('maximum-retries').evaluate(flowFile));
    if (maximum === undefined) return fail('Maximum Retries is not a whole number');

    // Java's 32-bit count wraps around.
    const next = ((retries ?? 0) + 1) | 0;
    if (next <= maximum) {
      if (context.property('penalize-retries').asBoolean()) session.penalize(flowFile);
      session.putAttributes(flowFile, { [counter]: `${next}`, [owner]: self });
      return session.transfer(flowFile, 'retry');
    }
    for (const property of context.dynamicProperties) {
      const value = property.evaluate(flowFile);
      if (value.trim() !== '') session.putAttribute(flowFile, property.name, value);
    }
    session.removeAttributes(flowFile, [counter, owner]);
    session.transfer(flowFile, 'retries_exceeded');
  },
});
