import { createHash } from 'node:crypto';
import { messageDigest } from '../java/digests';
import { builtIn } from './built-in';

const SHA = ['1', '224', '256', '384', '512', '512/224', '512/256'].map((size) => `SHA-${size}`);
const SHA3 = ['224', '256', '384', '512'].map((size) => `SHA3-${size}`);

export const CryptographicHashContent = builtIn({
  name: 'org.apache.nifi.processors.standard.CryptographicHashContent',
  properties: {
    fail_when_empty: { required: true },
    hash_algorithm: { required: true, only: ['MD5', ...SHA, ...SHA3, 'BLAKE2-512'] },
  },
  async onTrigger(context, session) {
    const flowFile = session.get();
    if (!flowFile) return;
    if (flowFile.size === 0 && context.property('fail_when_empty').asBoolean()) {
      context.log.info(`Routing ${String(flowFile)} to failure: it is empty`);
      return session.transfer(flowFile, 'failure');
    }
    const algorithm = context.property('hash_algorithm').value;
    const hash = algorithm === 'BLAKE2-512' ? createHash('blake2b512') : messageDigest(algorithm);
    for await (const chunk of session.read(flowFile)) hash.update(chunk);
    session.putAttribute(flowFile, `content_${algorithm}`, hash.digest('hex'));
    session.provenance.modifyAttributes(flowFile);
    session.transfer(flowFile, 'success');
  },
});
