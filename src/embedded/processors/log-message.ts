import type { ComponentLog } from '../api/definition';
import { literal, StandardValidators as is } from '../api/standard-validators';
import { excerpt, JavaException } from '../java/errors';
import { builtIn } from './built-in';
import { isSince } from '../java/versions';

const isLevel = literal(
  (_, input, context) =>
    !isSince(context, '2.7.0') ||
    /^(trace|debug|info|warn|error)$/i.test(input) ||
    'must be trace, debug, info, warn or error',
);

export const LogMessage = builtIn({
  name: 'org.apache.nifi.processors.standard.LogMessage',
  properties: {
    'log-level': { required: true, validators: [is.nonEmpty, isLevel] },
    'log-prefix': { validators: [is.nonEmpty] },
    'log-message': { validators: [is.nonEmpty] },
  },
  onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    const level = context.property('log-level').evaluate(flowFile).toLowerCase();
    if (!Object.hasOwn(context.log, level)) throw new JavaException(`${excerpt(level)} is not a log level`);
    const prefix = context.property('log-prefix').evaluate(flowFile) ?? '';
    const message = context.property('log-message').evaluate(flowFile) ?? 'null';
    context.log[level as keyof ComponentLog](prefix.trim() === '' ? message : prefix + message);
    session.transfer(flowFile, 'success');
  },
});
