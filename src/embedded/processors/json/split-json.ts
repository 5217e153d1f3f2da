import type { FlowFile } from '../../api/session';
import { StandardValidators as is } from '../../api/standard-validators';
import { UTF_8 } from '../../java/charsets';
import { builtIn } from '../built-in';
import { transferFragments } from '../fragments';
import { routeToFailure } from '../routes';
import { documentOf, isJsonPath, JSON_PROPERTIES, readPath, resultText } from './document';

export const SplitJson = builtIn({
  name: 'org.apache.nifi.processors.standard.SplitJson',
  properties: { 'JsonPath Expression': { required: true, validators: [is.nonBlank, isJsonPath] }, ...JSON_PROPERTIES },
  async onTrigger(context, session) {
    const original = session.get();
    if (!original) return;
    const document = await documentOf(context, session, original);
    if (document === undefined) return;
    const path = context.property('JsonPath Expression').value;
    const items = readPath(document, path);
    if (!Array.isArray(items)) return routeToFailure(context, session, original, `it has no array at ${path}`);
    const splits: FlowFile[] = [];
    for (const item of items) {
      const split = session.create(original);
      await session.write(split, UTF_8.encode(resultText(context, item)));
      splits.push(split);
    }
    transferFragments(session, original, splits, { relationship: 'split', firstIndex: 0 });
  },
});
