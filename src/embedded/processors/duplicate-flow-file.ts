import { StandardValidators as is } from '../api/standard-validators';
import { builtIn } from './built-in';

export const DuplicateFlowFile = builtIn({
  name: 'org.apache.nifi.processors.standard.DuplicateFlowFile',
  properties: { 'Number of Copies': { required: true, validators: [is.nonNegativeInteger] } },
  onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    const copies = context.property('Number of Copies').asInteger(flowFile);
    for (let index = 1; index <= copies; index++) {
      const copy = session.clone(flowFile);
      session.putAttribute(copy, 'copy.index', `${index}`);
      session.transfer(copy, 'success');
    }
    session.putAttribute(flowFile, 'copy.index', '0');
    session.transfer(flowFile, 'success');
  },
});
