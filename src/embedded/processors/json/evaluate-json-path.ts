import { UTF_8 } from '../../java/charsets';
import { isJsonScalar } from '../../java/json';
import { StandardValidators as is } from '../../api/standard-validators';
import { builtIn } from '../built-in';
import { routeToFailure } from '../routes';
import { documentOf, isJsonPath, JSON_PROPERTIES, readPath, resultText } from './document';
import { isSince } from '../../java/versions';

export const EvaluateJsonPath = builtIn({
  name: 'org.apache.nifi.processors.standard.EvaluateJsonPath',
  properties: {
    Destination: { required: true },
    'Return Type': { required: true },
    'Path Not Found Behavior': { required: true },
    ...JSON_PROPERTIES,
  },
  dynamicProperties: { validators: [is.nonBlank, isJsonPath] },
  validate: (context) =>
    context.property('Destination').value === 'flowfile-content' && context.dynamicProperties.length !== 1
      ? [{ subject: 'JsonPaths', explanation: 'the destination flowfile-content takes exactly one JSONPath' }]
      : [],
  async onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    const document = await documentOf(context, session, flowFile);
    if (document === undefined) return;
    const toContent = context.property('Destination').value === 'flowfile-content';
    const returnType = context.property('Return Type').value;
    const wantsScalar = returnType === 'auto-detect' ? !toContent : returnType === 'scalar';
    const ifAbsent =
      toContent && isSince(context, '2.4.0') ? 'ignore' : context.property('Path Not Found Behavior').value;

    const results = new Map<string, string>();
    for (const { name, value: path } of context.dynamicProperties) {
      const result = readPath(document, path);
      if (result === undefined) {
        if (ifAbsent === 'warn') context.log.warn(`${String(flowFile)} has nothing at ${path}, for ${name}`);
        if (toContent) return session.transfer(flowFile, 'unmatched');
        if (ifAbsent !== 'skip') results.set(name, '');
      } else if (wantsScalar && !isJsonScalar(result)) {
        return routeToFailure(
          context,
          session,
          flowFile,
          `${path} is an object or array, and the Return Type is scalar`,
        );
      } else if (toContent) {
        await session.write(flowFile, UTF_8.encode(resultText(context, result)));
        session.provenance.modifyContent(flowFile, `Replaced content with result of expression ${path}`);
      } else {
        results.set(name, resultText(context, result));
      }
    }
    if (results.size > 0) session.putAttributes(flowFile, Object.fromEntries(results));
    session.transfer(flowFile, 'matched');
  },
});
