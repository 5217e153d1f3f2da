import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { TestkitError } from '../src/common/errors';
import { BASE_INPUTS } from './debian';
import { hasTool, inScratch, installFromCondaForge } from './shell';
import { digest, dockerBuild, imageStep } from './step';

const TAG = 'nifi-testkit/s3';
const PACKAGE = 'seaweedfs=4.09';

export function buildS3(base: Promise<void>): Promise<void> {
  const source = join(__dirname, 's3');
  return imageStep(TAG, digest([BASE_INPUTS, PACKAGE], source), (label) =>
    inScratch('s3', async (folder) => {
      if (!hasTool('micromamba'))
        throw new TestkitError('NO_IMAGE', `${TAG} is made of conda-forge's SeaweedFS. Put micromamba on the PATH.`);
      const [context, prefix] = [join(folder, 'image'), join(folder, 'conda')];
      await Promise.all([installFromCondaForge(PACKAGE, prefix), base]);
      cpSync(source, context, { recursive: true });
      cpSync(join(prefix, 'bin/weed'), join(context, 'weed'), { dereference: true });
      await dockerBuild(TAG, label, context);
    }),
  );
}
