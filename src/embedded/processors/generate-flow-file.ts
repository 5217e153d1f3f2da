import { randomBytes } from 'node:crypto';
import { charset } from '../api/charset';
import { StandardValidators as is } from '../api/standard-validators';
import { builtIn } from './built-in';

const CHUNK_BYTES = 64 * 1024;
const PRINTABLE = Buffer.from(
  '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz !"#$%&\'()*+,-./:;<=>?@^_\t\n',
);

export const GenerateFlowFile = builtIn({
  name: 'org.apache.nifi.processors.standard.GenerateFlowFile',
  properties: {
    'File Size': { required: true, validators: [is.dataSize] },
    'Batch Size': { required: true, validators: [is.positiveInteger] },
    'Data Format': { required: true },
    'Unique FlowFiles': { required: true },
    'generate-ff-custom-text': { validators: [is.nonEmpty] },
    'character-set': { required: true, validators: [is.characterSet] },
    'mime-type': { validators: [is.nonEmpty] },
  },
  dynamicProperties: { expressions: 'environment', validators: [is.attributeName, is.expression] },
  validate(context) {
    const isPlain =
      context.property('Data Format').value === 'Text' && !context.property('Unique FlowFiles').asBoolean();
    return isPlain || context.property('generate-ff-custom-text').value === undefined
      ? []
      : [{ subject: 'Custom Text', explanation: 'needs the Data Format "Text", and Unique FlowFiles off' }];
  },
  onScheduled: () => ({ shared: undefined as Uint8Array[] | undefined }),
  async onTrigger(context, session, memory) {
    const random = (): Iterable<Uint8Array> =>
      randomContent(context.property('File Size').asBytes(), context.property('Data Format').value === 'Text');
    const text = context.property('generate-ff-custom-text').evaluate();
    const custom = text === undefined ? undefined : charset(context.property('character-set').value).encode(text);
    const attributes = Object.fromEntries(context.dynamicProperties.map((each) => [each.name, each.evaluate()]));
    const isUnique = context.property('Unique FlowFiles').asBoolean();
    for (let left = context.property('Batch Size').asInteger(); left > 0; left--) {
      const flowFile = session.create();
      await session.write(flowFile, custom ?? (isUnique ? random() : (memory.shared ??= [...random()])));
      session.putAttributes(flowFile, attributes);
      session.putAttributes(flowFile, { 'mime.type': context.property('mime-type').value });
      session.provenance.create(flowFile);
      session.transfer(flowFile, 'success');
    }
  },
});

function* randomContent(size: number, isText: boolean): Iterable<Uint8Array> {
  for (let left = size; left > 0; left -= CHUNK_BYTES) {
    const bytes = randomBytes(Math.min(left, CHUNK_BYTES));
    yield isText ? bytes.map((byte) => PRINTABLE[byte % PRINTABLE.length]!) : bytes;
  }
}
