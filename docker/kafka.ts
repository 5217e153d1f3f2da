import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { BASE_INPUTS } from './debian';
import { copyJdk, maven } from './java';
import { inScratch } from './shell';
import { digest, dockerBuild, imageStep } from './step';

const TAG = 'nifi-testkit/kafka';

export function buildKafka(base: Promise<void>): Promise<void> {
  const source = join(__dirname, 'kafka');
  return imageStep(TAG, digest([BASE_INPUTS], source), (label) =>
    inScratch('kafka', async (folder) => {
      cpSync(source, folder, { recursive: true });
      const context = join(folder, 'image');
      const goal = 'org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies';
      const libs = maven('--file', folder, goal, `-DoutputDirectory=${join(context, 'libs')}`);
      await Promise.all([libs, copyJdk(join(context, 'jdk')), base]);
      await dockerBuild(TAG, label, context);
    }),
  );
}
