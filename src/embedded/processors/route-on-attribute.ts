import { StandardValidators as is } from '../api/standard-validators';
import { builtIn } from './built-in';
import { routeToEach } from './routes';

const BY_NAME = 'Route to Property name';

export const RouteOnAttribute = builtIn({
  name: 'org.apache.nifi.processors.standard.RouteOnAttribute',
  properties: { 'Routing Strategy': { required: true } },
  dynamicProperties: { expressions: 'attributes', validators: [is.booleanExpression] },
  dynamicRelationships: (context) =>
    context.property('Routing Strategy').value === BY_NAME
      ? context.dynamicProperties.map(({ name }) => name)
      : ['matched'],
  onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    const rules = context.dynamicProperties;
    const matched = rules.filter((rule) => rule.asBoolean(flowFile)).map(({ name }) => name);
    const strategy = context.property('Routing Strategy').value;
    const isMatch = strategy.endsWith('all match') ? matched.length === rules.length : matched.length > 0;
    const routes = isMatch ? (strategy === BY_NAME ? matched : ['matched']) : ['unmatched'];
    routeToEach(session, flowFile, 'RouteOnAttribute.Route', routes);
  },
});
