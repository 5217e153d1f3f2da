import { StandardValidators as is } from '../api/standard-validators';
import { compileJavaRegex } from '../java/regex';
import { builtIn } from './built-in';
import { headOf, isPattern, quoteValue } from './patterns';
import { routeToEach } from './routes';

export const RouteOnContent = builtIn({
  name: 'org.apache.nifi.processors.standard.RouteOnContent',
  properties: {
    'Match Requirement': { required: true },
    'Character Set': { required: true, validators: [is.characterSet] },
    'Content Buffer Size': { required: true, validators: [is.dataSize] },
  },
  dynamicProperties: { expressions: 'attributes', validators: [isPattern] },
  dynamicRelationships: (context) => context.dynamicProperties.map(({ name }) => name),
  async onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    const maxBytes = context.property('Content Buffer Size').asBytes();
    const text = await headOf(session, flowFile, maxBytes, context.property('Character Set').value);
    const isExact = context.property('Match Requirement').value === 'content must match exactly';
    const matched = context.dynamicProperties.filter((rule) => {
      const regex = compileJavaRegex(rule.evaluate(flowFile, { decorate: quoteValue }));
      return isExact ? regex.matches(text) : regex.find(text) !== undefined;
    });
    routeToEach(
      session,
      flowFile,
      'RouteOnContent.Route',
      matched.length > 0 ? matched.map(({ name }) => name) : ['unmatched'],
    );
  },
});
